//! Names the likely cause of a failed action, from its output and from the cluster.

use std::fmt::Display;

use crate::kube::{start_failures, why_terminating};
use crate::walk::session::Session;

const MAX_OF_EACH: usize = 5;

const TOO_LARGE: &str = "metadata.annotations: Too long";

/// What tools print, and what it means.
const KNOWN_MESSAGES: [(&str, &str); 4] = [
    (
        "pods have failed",
        "From 4.1.1, Helm stops waiting for a StatefulSet as soon as it sees one of its pods in CrashLoopBackOff.",
    ),
    (
        TOO_LARGE,
        "The object is too large for client-side apply, which keeps a copy of it in an annotation. It needs server-side apply.",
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

/// Of a StatefulSet, older versions of Kubernetes say the second.
const SAYS_IMMUTABLE: [&str; 2] = ["field is immutable", "updates to statefulset spec"];
const IMMUTABLE: &str =
    "The new manifest changes a field that cannot change, such as a selector. Keep the old value.";
const KEEP_THE_NAME: &str = "Do not rename the StatefulSet or a claim template to get past this: its pods would get new, empty claims.";

/// What tools print when a server that the package should run does not answer.
const NO_SERVER: [&str; 3] = [
    "failed calling webhook",
    "conversion webhook",
    "unable to handle the request",
];

/// Lines to add to the problem, each after a newline.
pub fn on_failure(output: &str, session: &Session) -> String {
    let now = &session.mirror.now();
    let mut lines = String::new();
    let mut add = |line: &dyn Display| lines += &format!("\n{line}");
    for meaning in meanings(output) {
        add(&meaning);
    }
    // An audit has no flag for it.
    if output.contains(TOO_LARGE) && session.plan.file.is_some() {
        add(&"Set `serverSide: true`.");
    }
    for failure in start_failures(now).iter().take(MAX_OF_EACH) {
        add(failure);
    }
    let terminating = now.objects().filter(|it| it.terminating_since().is_some());
    let terminating = terminating.filter(|object| object.id.kind() != "pod");
    let mut blocks_namespace = false;
    for object in terminating.take(MAX_OF_EACH) {
        add(&format!("{} {}.", object.id, why_terminating(object)));
        blocks_namespace |= object.id.kind() == "namespace" && !now.unavailable_groups.is_empty();
    }
    for why in now.unavailable_groups.values().filter(|_| blocks_namespace) {
        add(&format!(
            "{why}, which blocks the deletion of every namespace."
        ));
    }
    let needed_a_server = NO_SERVER.iter().any(|text| output.contains(text));
    if !session.runs_containers() && (needed_a_server || blocks_namespace) {
        let provider = session.config.choice.provider;
        add(&format!(
            "On the {provider} provider no container runs, so nothing serves a package's webhooks or APIServices. Walk it with --provider kind."
        ));
    }
    lines
}

fn meanings(output: &str) -> Vec<&'static str> {
    let mut meanings = Vec::new();
    if SAYS_IMMUTABLE.iter().any(|words| output.contains(words)) {
        meanings.push(IMMUTABLE);
        meanings.extend(output.contains("StatefulSet").then_some(KEEP_THE_NAME));
    }
    let known = KNOWN_MESSAGES.iter().filter(|(it, _)| output.contains(it));
    meanings.extend(known.map(|(_, meaning)| meaning));
    meanings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statefulset_keeps_its_name_in_either_wording() {
        for error in [
            "spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden",
            r#"spec.serviceName: Invalid value: "b": field is immutable"#,
        ] {
            let output = format!(r#"The StatefulSet "db" is invalid: {error}"#);
            assert_eq!(meanings(&output), [IMMUTABLE, KEEP_THE_NAME]);
        }
        let job = r#"The Job "a" is invalid: spec.template: Invalid value: {}: field is immutable"#;
        assert_eq!(meanings(job), [IMMUTABLE]);
    }
}
