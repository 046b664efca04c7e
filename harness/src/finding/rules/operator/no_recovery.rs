use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "no-recovery",
    severity: Severity::Warning,
    summary: "After a bad value was taken back, the custom resource does not get ready again",
    example: "The operator sets the phase to Failed for a spec that it cannot use, and never looks at a failed object again.",
    advice: "Reconcile each new generation, whatever the phase is and whether or not the pods are ready. Replace a StatefulSet's pod \
             that is stuck on the bad template, since Kubernetes does not.",
    judge: Judge::Exercise,
    ..Rule::DEFAULTS
};

/// Each edit is a clause, as in `spec.size was set to 0`, with why the object is not ready afterwards.
pub fn draft(object: &Id, edits: impl Iterator<Item = (String, String)>) -> Draft {
    Draft::of(edits.map(|(edit, why)| (object.clone(), Stuck(edit, Evidence(why)))))
}

#[derive(Clone, Debug, PartialEq)]
struct Stuck(String, Evidence<String>);

impl Violation for Stuck {
    fn word(all: &[(Id, Self)], (): &()) -> Text {
        let (object, Self(edit, Evidence(why))) = &all[0];
        let message = format!(
            "After {edit} and that was taken back, {object} did not get ready again: {why}."
        );
        let others = all[1..].iter().map(|(_, it)| format!("Nor after {}", it.0));
        Text::new(message, others)
    }
}
