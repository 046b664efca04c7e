//! Names the likely cause of a failed action, from its output and from the cluster.

use std::fmt::Display;

use crate::complaint::Complaint;
use crate::kube::{start_failures, why_terminating};
use crate::walk::session::Session;

const MAX_OF_EACH: usize = 5;

const IMMUTABLE: &str =
    "The new manifest changes a field that cannot change, such as a selector. Keep the old value.";
const KEEP_THE_NAME: &str = "Do not rename the StatefulSet or a claim template to get past this: its pods would get new, empty claims.";
const PODS_FAILED: &str = "From 4.1.1, Helm stops waiting for a StatefulSet as soon as it sees one of its pods in CrashLoopBackOff.";
const TOO_LARGE: &str = "The object is too large for client-side apply, which keeps a copy of it in an annotation. It needs server-side apply.";
const WEBHOOK_DOWN: &str =
    "A webhook that fails closed did not answer, so the API server refused the request.";
const NOT_OWNED: &str =
    "The object exists already, and is not this release's. Something earlier left it behind.";

/// Lines to add to the problem, each after a newline. `complaints` are those of the output.
pub fn on_failure(complaints: &[Complaint], is_an_apply: bool, session: &Session) -> String {
    let now = &session.mirror.now();
    let mut lines = String::new();
    let mut add = |line: &dyn Display| lines += &format!("\n{line}");
    for meaning in meanings(complaints) {
        add(&meaning);
    }
    // An audit has no flag for it.
    let can_be_set = is_an_apply && session.plan.file.is_some();
    if complaints.contains(&Complaint::AnnotationsTooLong) && can_be_set {
        add(&"Set `serverSide: true`.");
    }
    let needed_a_server = complaints.iter().any(|it| {
        use Complaint::{ApiDown, ConversionDown, WebhookDown};
        matches!(it, WebhookDown(_) | ConversionDown(_) | ApiDown)
    });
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
    if !session.runs_containers() && (needed_a_server || blocks_namespace) {
        let provider = session.config.choice.provider;
        add(&format!(
            "On the {provider} provider no container runs, so nothing serves a package's webhooks or APIServices. Walk it with --provider kind."
        ));
    }
    lines
}

fn meanings(complaints: &[Complaint]) -> Vec<&'static str> {
    let has = |is_it: fn(&Complaint) -> bool| complaints.iter().any(is_it);
    let is_immutable = complaints.contains(&Complaint::FieldIsImmutable);
    let is_of_statefulset =
        has(|it| matches!(it, Complaint::InvalidField(it) if it.object.kind == "StatefulSet"));
    let meanings = [
        is_immutable.then_some(IMMUTABLE),
        (is_immutable && is_of_statefulset).then_some(KEEP_THE_NAME),
        has(|it| matches!(it, Complaint::PodsFailed)).then_some(PODS_FAILED),
        has(|it| matches!(it, Complaint::AnnotationsTooLong)).then_some(TOO_LARGE),
        has(|it| matches!(it, Complaint::WebhookDown(_))).then_some(WEBHOOK_DOWN),
        has(|it| matches!(it, Complaint::NotOwned(_))).then_some(NOT_OWNED),
    ];
    meanings.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::complaint;

    #[test]
    fn a_statefulset_keeps_its_name_in_either_wording() {
        for error in [
            "spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden",
            r#"spec.serviceName: Invalid value: "b": field is immutable"#,
        ] {
            let output = format!(r#"The StatefulSet "db" is invalid: {error}"#);
            assert_eq!(
                meanings(&complaint::parse(&output)),
                [IMMUTABLE, KEEP_THE_NAME]
            );
        }
        let job = r#"The Job "a" is invalid: spec.template: Invalid value: {}: field is immutable"#;
        assert_eq!(meanings(&complaint::parse(job)), [IMMUTABLE]);
    }
}
