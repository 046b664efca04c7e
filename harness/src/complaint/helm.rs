//! Helm's own words.

use regex::regex;

use super::groups::groups;
use super::known::{Complaint, Named};
use super::outage::Outage;
use super::template::TemplateError;
use crate::kube::{Id, Kind};

pub(super) fn parse(text: &str) -> Vec<Complaint> {
    let mut found = Vec::from_iter(TemplateError::find(text).map(Complaint::Template));
    // What it says of the cluster, such as a webhook that refuses connections, is no outage.
    if let Some(line) = regex!(r#".*(?:failing loading "|failed to fetch )http.*"#).find(text) {
        let outage = Outage::in_output(line.as_str(), "A server that the chart's values need");
        found.extend(outage.map(Complaint::Outage));
    }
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
    found
}

/// Without what Helm says when it is stopped, which tells nothing of the package.
pub fn without_cancellation(output: &str) -> String {
    let lines = output.split_inclusive('\n');
    String::from_iter(lines.filter(|line| !line.contains("context canceled")))
}
