use crate::finding::Facts;
use crate::finding::draft::{Draft, Fault};
use crate::finding::facts::stored_data::{contents, holds_data};
use crate::finding::rule::{Case, Outcome, Rule};
use crate::kube::pod::workloads::{pods, workload_of, workloads};
use crate::kube::{Object, replicas};
use crate::record::{Operation, Severity};
use crate::wording::listed;

pub static RULE: Rule = Rule {
    id: "data-stranded",
    severity: Severity::Error,
    summary: "After an upgrade, no pod mounts a claim that one mounted before",
    example: "Version 2 renames a StatefulSet. Its pods get new, empty claims, and the data stays in the old ones.",
    advice: "Keep the names of the StatefulSet, of its `volumeClaimTemplates` and of each claim, or let users name an \
             existing claim. Otherwise have the upgrade guide move the data. It is still in the old claim: do not delete that.",
    cases: &[SCALED_DOWN],
    judge,
    ..Rule::DEFAULTS
};

const SCALED_DOWN: Case = Case {
    name: "a StatefulSet that was scaled down",
    severity: Severity::Note,
    advice: "The claim is used again when the StatefulSet is scaled up. If each pod holds data of its own, say in the upgrade guide how to keep the old number.",
};

fn judge(facts: &Facts) -> Outcome {
    facts
        .completed(Operation::Upgrade)
        .or(facts.completed(Operation::Reapply))?;
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let (mut stranded, mut scaled_down, mut affected): (Vec<Fault>, Vec<Fault>, _) =
        (vec![], vec![], vec![]);
    for claim in before
        .all("persistentvolumeclaim")
        .filter(|it| holds_data(it, facts) && !facts.has_deleted(it))
    {
        let id = &claim.id;
        let Some(user) = pods(before)
            .find(|pod| pod.uses_claim(id) && pod.is_long_running() && facts.owns(&pod.owner.id))
        else {
            continue;
        };
        let workload = workload_of(user.owner, before);
        match workloads(after).find(|it| it.uses_claim(id) && !it.owner.is_hook()) {
            None => {
                stranded.push((
                    id.clone(),
                    format!(
                        "{id}, which {} used{}",
                        workload.id,
                        replacements(facts, claim)
                    ),
                ));
                affected.extend(contents(claim, facts));
            }
            Some(set) if set.made_claim(id) && is_beyond_replicas(claim, set.owner) => {
                scaled_down.push((
                    id.clone(),
                    format!("{id}, since {} has fewer replicas", set.owner.id),
                ));
            }
            Some(_) => {}
        }
    }
    let opening = format!("After the {}, no pod mounts", facts.noun());
    Some(vec![
        Draft::listing(&opening, stranded).affecting(affected),
        Draft::listing(opening, scaled_down).in_case(&SCALED_DOWN),
    ])
}

fn replacements(facts: &Facts, old: &Object) -> String {
    let claims = facts.after.snapshot.all("persistentvolumeclaim");
    let new = claims
        .filter(|it| it.namespace() == old.namespace() && facts.before.object(&it.id).is_none());
    match Vec::from_iter(new.map(|claim| claim.name())) {
        names if names.is_empty() => String::new(),
        names => format!(" (new and empty: {})", listed(names, 2)),
    }
}

fn is_beyond_replicas(claim: &Object, set: &Object) -> bool {
    let ordinal = claim
        .name()
        .rsplit('-')
        .next()
        .and_then(|it| it.parse().ok());
    let first = set.spec()["ordinals"]["start"].as_i64().unwrap_or_default();
    ordinal.is_some_and(|it| !(first..first + replicas(set)).contains(&it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    /// The StatefulSet `db` and its pod give way to one with this name, number of replicas and mount.
    fn upgrade(name: &str, replicas: u32, mount: &str) -> Review {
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
        let mut walk = Walk::new();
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
