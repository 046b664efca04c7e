use std::sync::Arc;

use crate::finding::rules::prelude::*;
use crate::kube::custom::is_custom;

pub static RULE: Rule = Rule {
    id: "upgrade-restarts-workloads",
    severity: Severity::Warning,
    summary: "An operator's upgrade replaced the pods of a user's object that did not change. The finding names the field",
    example: "The operator writes its own version into the labels of the pods that it manages, so each of its releases restarts every user's database.",
    advice: "Keep what changes with each release out of the pod template, and put it on the workload's own metadata. If the pods \
             must change, say so in the upgrade guide, or let users choose when.",
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    facts.step_of(Operation::Upgrade)?;
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let restarted = workloads(before).filter_map(|workload| {
        let old = before.get(&workload.owner.id)?;
        let is_users =
            |it: &&Arc<Object>| facts.ownership.is_users(&it.id) && is_custom(&it.id, before);
        let owner = before.owner_chain(old).find(is_users)?;
        let (new, new_owner) = (after.get(&old.id)?, after.get(&owner.id)?);
        let own = pods(before).filter(|pod| workload_of(pod.owner, before).id == old.id);
        let own = Vec::from_iter(own.map(|it| it.owner));
        // A rollout whose first new pod is still starting has not yet deleted an old one.
        let has_new_pod = pods(after)
            .any(|it| !before.has(it.owner) && workload_of(it.owner, after).id == old.id);
        let is_replaced =
            own.iter().any(|pod| facts.has_deleted(pod)) || !own.is_empty() && has_new_pod;
        let fields = differences(&old.spec()["template"], &new.spec()["template"]);
        let restart = Restart {
            workload: old.id.clone(),
            fields: fields.iter().map(|it| it.path()).collect(),
            changes: Evidence(
                fields
                    .iter()
                    .map(|it| it.describe("before", "after"))
                    .collect(),
            ),
        };
        (is_replaced && !fields.is_empty() && owner.spec() == new_owner.spec())
            .then(|| (owner.id.clone(), restart))
    });
    Some(vec![Draft::of(restarted)])
}

#[derive(Clone, Debug, PartialEq)]
struct Restart {
    workload: Id,
    fields: Vec<String>,
    changes: Evidence<Vec<String>>,
}

impl Violation for Restart {
    fn word(all: &[(Id, Self)], (): &()) -> Text {
        let clauses = all.iter().map(|(id, it)| {
            let fields = listed(&it.fields, 3);
            format!(
                "the user's {id}, which did not change: the template of {} differs in {fields}",
                it.workload
            )
        });
        let changes = all.iter().flat_map(|(_, it)| {
            (it.changes.0.iter()).map(|change| format!("{}: {change}", it.workload))
        });
        Text::listing("The upgrade replaced the pods of", clauses).with_evidence(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const STORE: &str = "store.example.org/default/mine";

    fn set(version: u8, pod: &str) -> String {
        format!(
            "statefulset/default/mine:
  metadata: {{ownerReferences: [{{apiVersion: example.org/v1, kind: Store, name: mine, uid: {STORE}}}]}}
  spec: {{template: {{metadata: {{labels: {{operator: v{version}}}}}}}}}
pod/default/mine-0:
  metadata: {{uid: {pod}, ownerReferences: [{{apiVersion: apps/v1, kind: StatefulSet, name: mine, uid: statefulset/default/mine}}]}}"
        )
    }

    fn upgrade(written: &str) -> Option<String> {
        let (mut walk, package) = (Walk::new(), Package::new("crd/stores.example.org: {}"));
        walk.install(&package).end();
        let applied = walk
            .user()
            .write("kindwalk", &format!("{STORE}: {{spec: {{}}}}"));
        applied.write("operator", &set(1, "first")).end();
        let review = walk
            .upgrade(&package.key("v2"))
            .write("operator", written)
            .end();
        let found = review.raised_by(RULE.id);
        found.map(|it| it.message.clone())
    }

    #[test]
    fn it_names_the_field() {
        assert_eq!(
            upgrade(&set(2, "second")).unwrap(),
            "The upgrade replaced the pods of the user's store.example.org/default/mine, which did not change: \
             the template of statefulset/default/mine differs in metadata.labels.operator."
        );
    }

    #[test]
    fn a_pod_that_stays_or_an_object_that_changed_is_no_fault() {
        assert_eq!(upgrade(&set(2, "first")), None);
        let changed = format!("{}\n{STORE}: {{spec: {{size: 2}}}}", set(2, "second"));
        assert_eq!(upgrade(&changed), None);
    }
}
