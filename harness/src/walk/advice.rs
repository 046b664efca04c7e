//! Names the likely cause of a failed action, from its output and from the cluster.

use super::session::Session;
use crate::model::{start_failures, why_terminating};

const MAX_OF_EACH: usize = 5;

/// What tools print, and what it means.
const KNOWN_MESSAGES: [(&str, &str); 4] = [
    (
        "metadata.annotations: Too long",
        "The object is too large for client-side apply, which keeps a copy of it in an annotation. Set `serverSide: true`.",
    ),
    (
        "field is immutable",
        "The new manifest changes a field that cannot change, such as a selector. Keep the old value, or give the object a new name.",
    ),
    (
        "failed calling webhook",
        "A webhook that fails closed did not answer, so the API server refused the request.",
    ),
    (
        "cannot be imported into the current release",
        "The object exists already, and is not this release's. Something earlier left it behind.",
    ),
];

/// Lines to add to the problem, each after a newline.
pub(super) fn on_failure(output: &str, session: &Session) -> String {
    let now = &session.mirror.now();
    let mut lines: Vec<String> = Vec::new();
    let known = KNOWN_MESSAGES
        .iter()
        .filter(|(message, _)| output.contains(message));
    lines.extend(known.map(|(_, meaning)| (*meaning).to_owned()));
    lines.extend(
        start_failures(now)
            .iter()
            .take(MAX_OF_EACH)
            .map(ToString::to_string),
    );
    let terminating = now
        .objects()
        .filter(|object| object.terminating_since().is_some() && object.id.kind() != "pod");
    let terminating: Vec<_> = terminating.take(MAX_OF_EACH).collect();
    lines.extend(
        terminating
            .iter()
            .map(|object| format!("{} {}.", object.id, why_terminating(object))),
    );

    let blocks_namespace = !now.unavailable_groups.is_empty()
        && terminating
            .iter()
            .any(|object| object.id.kind() == "namespace");
    if blocks_namespace {
        lines.extend(
            now.unavailable_groups
                .values()
                .map(|why| format!("{why}, which blocks the deletion of every namespace.")),
        );
    }
    let needed_a_server = [
        "failed calling webhook",
        "conversion webhook",
        "unable to handle the request",
    ]
    .iter()
    .any(|text| output.contains(text));
    if !session.runs_containers() && (needed_a_server || blocks_namespace) {
        let provider = session.config.choice.provider;
        lines.push(format!("On the {provider} provider no container runs, so nothing serves a package's webhooks or APIServices. Walk it with --provider kind."));
    }
    lines.iter().map(|line| format!("\n{line}")).collect()
}
