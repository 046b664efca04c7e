use std::collections::{BTreeMap, BTreeSet};

use super::leftovers::{Category, Made, leftovers};
use crate::finding::rules::prelude::*;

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
    resolution: Resolution::deletion(|facts, open| draft(facts, &open.subjects)),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    Some(vec![draft(facts, &leftovers(facts, Category::NodeState)?)])
}

/// Node state counts only on a node that lacked it at the baseline.
fn draft(facts: &Facts, ids: &[Id]) -> Draft {
    let added = BTreeSet::from_iter(facts.after.added_since(facts.baseline));
    let left = ids.iter().filter(|id| added.contains(id));
    Draft::of(left.map(|id| (id.clone(), LeftOnNodes(Made::of(id, facts))))).indivisible()
}

#[derive(Clone, Debug, PartialEq)]
struct LeftOnNodes(Made);

impl Violation for LeftOnNodes {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let mut groups: BTreeMap<(&str, &str), Vec<_>> = BTreeMap::new();
        for (id, Self(made)) in all {
            let noun = id.kind().trim_start_matches("node-");
            let prefix = id.rest().split_once('/').map_or("", |(prefix, _)| prefix);
            groups.entry((noun, prefix)).or_default().push((id, made));
        }
        let phrases = groups.iter().map(|((noun, prefix), it)| match it[..] {
            [(only, _)] => format!("the {noun} {}", only.rest()),
            _ if prefix.is_empty() => counted(it.len(), noun),
            _ => format!("{} under {prefix}/", counted(it.len(), noun)),
        });
        let evidence = groups.values().map(|alike| {
            let (first, made) = alike[0];
            match &alike[1..] {
                [] => made.describe(first),
                [(second, _)] => format!("{}, and {second}", made.describe(first)),
                more => format!("{}, and {} more like it", made.describe(first), more.len()),
            }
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
