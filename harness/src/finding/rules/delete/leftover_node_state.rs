use std::collections::BTreeMap;

use super::leftovers::{Category, leftovers};
use crate::finding::{
    Draft, Evidence, Facts, Judge, Origin, Outcome, Prevention, Resolution, Rule, Text, Violation,
};
use crate::kube::Id;
use crate::record::Severity;
use crate::wording::{counted, listed};

pub static RULE: Rule = Rule {
    id: "leftover-node-state",
    severity: Severity::Warning,
    summary: "After a delete, labels, annotations, taints or extended resources remain on a node",
    example: "A DaemonSet labels each node with the hardware that it finds. The labels outlive the uninstall, and \
              pods are still scheduled by them.",
    advice: "Nothing collects node state. Remove it in a post-delete hook, once the agent that writes it has stopped.",
    preventable_by: Prevention::delete_hooks(&["patch", "update"]),
    covers_failed_deletes: true,
    follows_from: &["step-refused"],
    judge: Judge::Step(judge),
    resolution: Resolution::Step {
        when: "it is deleted",
        recheck: |facts, open| draft(facts, &facts.still_present(&open.subjects)),
    },
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let subjects = facts.still_present(&leftovers(facts, Category::NodeState)?);
    Some(vec![draft(facts, &subjects)])
}

fn draft(facts: &Facts, subjects: &[Id]) -> Draft {
    let left = |id: &Id| (id.clone(), LeftOnNodes(facts.origin(id)));
    Draft::of(subjects.iter().map(left)).indivisible()
}

#[derive(Clone, Debug, PartialEq)]
struct LeftOnNodes(Evidence<Origin>);

impl Violation for LeftOnNodes {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let mut groups: BTreeMap<(&str, &str), Vec<&Origin>> = BTreeMap::new();
        for (id, Self(origin)) in all {
            let noun = id.kind().trim_start_matches("node-");
            let prefix = id.rest().split_once('/').map_or("", |(prefix, _)| prefix);
            groups.entry((noun, prefix)).or_default().push(&origin.0);
        }
        let phrases = groups
            .iter()
            .map(|((noun, prefix), alike)| match alike[..] {
                [only] => format!("the {noun} {}", only.id.rest()),
                _ if prefix.is_empty() => counted(alike.len(), noun),
                _ => format!("{} under {prefix}/", counted(alike.len(), noun)),
            });
        let evidence = groups.values().map(|alike| match alike.len() - 1 {
            0 => alike[0].to_string(),
            1 => format!("{}, and {}", alike[0], alike[1].id),
            more => format!("{}, and {more} more like it", alike[0]),
        });
        let state = listed(phrases, 6);
        let message = format!("After the delete, the nodes still carry {state}.");
        Text::new(message, evidence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const TAINT: &str = "spec: {taints: [{key: example.org/busy, effect: NoSchedule}]}";

    #[test]
    fn seventy_labels_and_a_taint_make_one_finding() {
        let keys = Vec::from_iter((10..80).map(|n| format!("example.org/label-{n}")));
        let labels = Vec::from_iter(keys.iter().map(|key| format!("{key}: x"))).join(", ");
        let node = format!("node/worker: {{metadata: {{labels: {{{labels}}}}}, {TAINT}}}");
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).write("agent", &node).end();

        let ids = Vec::from_iter(keys.iter().map(|key| format!("node-label/{key}")));
        let mut subjects = Vec::from_iter(ids.iter().map(String::as_str));
        subjects.push("node-taint/example.org/busy");
        let review = walk.delete(&app).end();
        let finding = review.assert_finding(
            &RULE,
            &subjects,
            "After the delete, the nodes still carry 70 labels under example.org/ and the taint example.org/busy.",
        );
        assert_eq!(finding.severity, Severity::Warning);
        assert_eq!(
            finding.evidence,
            [
                "node-label/example.org/label-10, made by agent in the step \"install\", and 69 more like it",
                "node-taint/example.org/busy, made by agent in the step \"install\""
            ]
        );

        walk.user().write("kubectl", &format!("node/worker: {{{TAINT}}}")).end().assert_remains(
            &["node-taint/example.org/busy"],
            "After the delete, the nodes still carry the taint example.org/busy. Later steps resolved 70 other subjects.",
        );
        walk.user()
            .write("kubectl", "node/worker: {}")
            .end()
            .assert_resolves(&[1]);
    }

    #[test]
    fn the_users_label_is_not_the_packages() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).end();
        walk.user()
            .write(
                "kubectl-label",
                "node/worker: {metadata: {labels: {mine: x}}}",
            )
            .end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }
}
