//! The words of kubectl, and of Kustomize in it.

use regex::regex;

use super::groups::groups;
use super::known::{ApiKind, Complaint};

pub(super) fn parse(text: &str) -> Vec<Complaint> {
    let mut found = Vec::new();
    let unknown =
        regex!(r#"(?:for name: "([^"]*)".*?)?no matches for kind "(\w+)" in version "([^"]+)""#);
    for it in unknown.captures_iter(text) {
        let name = it.get(1).map(|name| name.as_str().into());
        let (kind, version) = (it[2].into(), it[3].into());
        found.push(Complaint::UnknownKind(ApiKind { kind, version }, name));
    }
    if regex!(r#"git fetch|git submodule|from 'http|Get "http"#).is_match(text) {
        found.push(Complaint::RemoteBase);
    }
    for [url] in groups(regex!(r"'([^']*)': URL is a git repository"), text) {
        found.push(Complaint::TakenForRepository(url));
    }
    found
}
