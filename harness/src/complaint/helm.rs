//! Helm's own words.

use regex::regex;

use super::groups::groups;
use super::known::{ApiKind, Complaint, Named};
use super::outage::Outage;
use super::template::TemplateError;
use crate::kube::{Id, Kind};

pub(super) fn parse(text: &str) -> Vec<Complaint> {
    let mut found = Vec::from_iter(TemplateError::find(text).map(Complaint::Template));
    let too_large = regex!(
        r"sh\.helm\.release.*Too long|create: failed to create: .*(too large|larger than max)"
    );
    found.extend(too_large.find(text).map(|_| Complaint::ReleaseTooLarge));
    let not_owned = regex!(r#"(\w+) "([^"]+)" in namespace "[^"]*" exists and cannot be imported"#);
    for [kind, name] in groups(not_owned, text) {
        found.push(Complaint::NotOwned(Named { kind, name }));
    }
    let not_ready = regex!(r"resource (\w+)/([^/\s]*)/(\S+) not ready\. status: (\w+)");
    for [kind, namespace, name, status] in groups(not_ready, text) {
        let id = Id::new(&Kind::key_of("", &kind), Some(&namespace), &name);
        found.push(match &*status {
            "Failed" => Complaint::GaveUpOn(id),
            _ => Complaint::NotReady(id),
        });
    }
    if text.contains("pods have failed") {
        found.push(Complaint::PodsFailed);
    }
    let unknown =
        regex!(r#"(?:for name: "([^"]*)".*?)?no matches for kind "(\w+)" in version "([^"]+)""#);
    for it in unknown.captures_iter(text) {
        let name = it.get(1).map(|name| name.as_str().into());
        let (kind, version) = (it[2].into(), it[3].into());
        found.push(Complaint::UnknownKind(ApiKind { kind, version }, name));
    }
    found
}

/// Of a server that has values, or a part of their schema. What Helm says of the cluster, such as a
/// webhook that refuses connections, is no outage.
pub fn outage_in_helm(output: &str) -> Option<Outage> {
    let line = regex!(r#".*(?:failing loading "|failed to fetch )http.*"#).find(output)?;
    Outage::in_output(line.as_str(), "A server that the chart's values need")
}

/// Without what Helm says when it is stopped, which tells nothing of the package.
pub fn without_cancellation(output: &str) -> String {
    let lines = output.split_inclusive('\n');
    String::from_iter(lines.filter(|line| !line.contains("context canceled")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_helm_fetches_can_have_an_outage() {
        let schema = "app:\nfailing loading \"https://s.test/a.json\": HTTP request to https://s.test/a.json returned status 503 (Service Unavailable)";
        assert_eq!(outage_in_helm(schema).unwrap().server, "https://s.test");
        let webhook = "failed calling webhook: Post \"https://hook.default.svc:443\": dial tcp 10.0.0.1:443: connect: connection refused";
        assert_eq!(outage_in_helm(webhook), None);
    }
}
