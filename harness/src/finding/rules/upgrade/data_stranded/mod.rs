mod mounts;

use crate::finding::facts::stored_data::{contents, holds_data};
use crate::finding::rules::prelude::*;
use crate::kube::replicas;

pub static RULE: Rule = Rule {
    id: "data-stranded",
    severity: Severity::Error,
    summary: "After an upgrade, no pod mounts a claim that one mounted before, or the pods look for their data in another part of it",
    example: "Version 2 renames a StatefulSet. Its pods get new, empty claims, and the data stays in the old ones.",
    advice: "Keep the names of the StatefulSet, of its `volumeClaimTemplates` and of each claim, or let users name an \
             existing claim. Otherwise have the upgrade guide move the data. It is still in the old claim: do not delete that.",
    cases: &[mounts::SUB_PATH, mounts::MOVED, SCALED_DOWN],
    judge: Judge::Step(judge),
    also_between_versions: Some(mounts::judge),
    ..Rule::DEFAULTS
};

const SCALED_DOWN: Case = Case::note(
    "a StatefulSet that was scaled down",
    "The claim is used again when the StatefulSet is scaled up. If each pod holds data of its own, say in the upgrade guide how to keep the old number.",
);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.redeploy()?;
    (step.is_done && step.operation != Operation::Rollback).then_some(())?;
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let (mut stranded, mut scaled_down, mut affected) = (Vec::new(), Vec::new(), Vec::new());
    let claims = before.all("persistentvolumeclaim");
    for claim in claims.filter(|it| holds_data(it, facts) && !facts.has_deleted(it)) {
        let id = &claim.id;
        let mut users = pods(before).filter(|it| it.uses_claim(id) && it.is_long_running());
        let Some(user) = users.find(|pod| facts.owns(&pod.owner.id)) else {
            continue;
        };
        match workloads(after).find(|it| it.uses_claim(id) && !it.owner.is_hook()) {
            None => {
                let user = workload_of(user.owner, before).id.clone();
                let new_claims = new_claims(facts, claim);
                stranded.push((id.clone(), Stranded::Unused { user, new_claims }));
                affected.extend(contents(claim, facts));
            }
            Some(set) if set.made_claim(id) && is_beyond_replicas(claim, set.owner) => {
                scaled_down.push((id.clone(), Stranded::ScaledDown(set.owner.id.clone())));
            }
            Some(_) => {}
        }
    }
    Some(vec![
        Draft::within(step.operation, stranded).affecting(affected),
        Draft::within(step.operation, scaled_down).in_case(&SCALED_DOWN),
    ])
}

fn new_claims(facts: &Facts, beside: &Object) -> Vec<Id> {
    let claims = facts.after.snapshot.all("persistentvolumeclaim");
    let near = claims.filter(|it| it.namespace() == beside.namespace());
    let ids = near.map(|it| it.id.clone());
    ids.filter(|id| facts.before.object(id).is_none()).collect()
}

fn is_beyond_replicas(claim: &Object, set: &Object) -> bool {
    let ordinal = claim.name().rsplit('-').next().unwrap_or_default().parse();
    let first = set.spec()["ordinals"]["start"].as_i64().unwrap_or_default();
    ordinal.is_ok_and(|it| !(first..first + replicas(set)).contains(&it))
}

#[derive(Clone, Debug, PartialEq)]
enum Stranded {
    Unused { user: Id, new_claims: Vec<Id> },
    ScaledDown(Id),
}

impl Violation<Operation> for Stranded {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Unused { user, new_claims } if new_claims.is_empty() => {
                format!("{id}, which {user} used")
            }
            Self::Unused { user, new_claims } => {
                let names = listed(new_claims.iter().map(Id::name), 2);
                format!("{id}, which {user} used (new and empty: {names})")
            }
            Self::ScaledDown(set) => format!("{id}, since {set} has fewer replicas"),
        });
        let opening = format!("After the {}, no pod mounts", operation.noun());
        Text::listing(&opening, clauses)
    }

    fn related(&self) -> Option<&Id> {
        let (Self::Unused { user, .. } | Self::ScaledDown(user)) = self;
        Some(user)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    /// The StatefulSet `db` and its pod give way to one with this name, number of replicas and mount.
    fn upgrade_in(walk: &mut Walk, name: &str, replicas: u32, mount: &str) -> Review {
        let set = |name: &str, replicas, mount: &str| {
            Package::new(&format!(
                "statefulset/default/{name}: {{spec: {{replicas: {replicas}, template: {{spec: {{containers: [{{volumeMounts: [{{name: {mount}}}]}}]}}}}, volumeClaimTemplates: [{{metadata: {{name: data}}}}]}}}}"
            ))
        };
        let made = "
            persistentvolumeclaim/default/data-db-0: {status: {phase: Bound}}
            pod/default/db-0:
              metadata: {ownerReferences: [{kind: StatefulSet, name: db, uid: statefulset/default/db}]}
              spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}], containers: [{volumeMounts: [{name: data}]}]}";
        walk.install(&set("db", 1, "data"))
            .write("kube-controller-manager", made)
            .end();
        let step = walk
            .upgrade(&set(name, replicas, mount).key("v2"))
            .remove(&["pod/default/db-0"]);
        match name {
            "db" => step.end(),
            _ => step
                .remove(&["statefulset/default/db"])
                .write(
                    "kube-controller-manager",
                    "persistentvolumeclaim/default/data-store-0: {}",
                )
                .end(),
        }
    }

    fn upgrade(name: &str, replicas: u32, mount: &str) -> Review {
        upgrade_in(&mut Walk::new(), name, replicas, mount)
    }

    #[test]
    fn a_generated_claim_is_mended_in_the_template_of_its_statefulset() {
        let mut walk = Walk::new();
        upgrade_in(&mut walk, "store", 1, "data");
        let related = walk.findings.open_with_related().flat_map(|it| it.1);
        assert_eq!(
            Vec::from_iter(related),
            [&Id::from("statefulset/default/db")]
        );
    }

    #[test]
    fn a_renamed_statefulset_leaves_its_data_behind() {
        upgrade("store", 1, "data").assert_finding(
            &RULE,
            &["persistentvolumeclaim/default/data-db-0"],
            "After the upgrade, no pod mounts persistentvolumeclaim/default/data-db-0, which statefulset/default/db used (new and empty: data-store-0).",
        );
    }

    #[test]
    fn a_claim_that_no_container_mounts_is_stranded_too() {
        assert_eq!(
            upgrade("db", 1, "scratch").only(&RULE).severity,
            Severity::Error
        );
    }

    #[test]
    fn a_pod_that_is_being_replaced_strands_nothing_and_scaling_down_is_a_note() {
        upgrade("db", 1, "data").assert_near_miss(&RULE);
        assert_eq!(
            upgrade("db", 0, "data").only(&RULE).severity,
            Severity::Note
        );
    }
}
