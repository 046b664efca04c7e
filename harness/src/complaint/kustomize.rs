//! The words of Kustomize, which is a part of kubectl.

use regex::regex;

use super::known::Complaint;

pub(super) fn parse(text: &str) -> Vec<Complaint> {
    let twice =
        regex!(r#"mapping key "[^"]*" already defined|resource with an already registered id"#);
    Vec::from_iter(twice.find(text).map(|_| Complaint::Duplicate))
}

pub fn has_fetched(output: &str) -> bool {
    regex!(r#"git fetch|git submodule|from 'http|Get "http"#).is_match(output)
}

/// It takes a file's URL for a Git repository whatever status its server answers, and tells only what Git said.
pub fn unexplained_url(output: &str) -> Option<&str> {
    let found = regex!(r"'([^']*)': URL is a git repository").captures(output)?;
    Some(found.get(1)?.as_str())
}
