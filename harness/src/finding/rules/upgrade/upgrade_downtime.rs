use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::TimeDelta;

use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Case, Outcome, Rule};
use crate::kube::pod::workloads::{workload_of, workloads};
use crate::kube::{
    Delta, Id, JournalEntry, Object, PodTemplate, differences, max_unavailable, replicas, scaled,
};
use crate::record::{Operation, Severity};

pub static RULE: Rule = Rule {
    id: "upgrade-downtime",
    severity: Severity::Warning,
    summary: "A Service had no ready endpoint for part of an upgrade. The finding says for how long",
    example: "A Service selects on the version label. The upgrade points it at the new pods before any of them is ready.",
    advice: "Select only on labels that both versions' pods have, never on a version, and keep the names of the Service and \
             the workload, so that old pods serve until new ones are ready. Keep `maxUnavailable` below the number of replicas.",
    cases: &[CHOSEN, ROLLBACK],
    follows_from: &["data-deleted", "data-stranded"],
    judge,
    ..Rule::DEFAULTS
};

const CHOSEN: Case = Case {
    name: "a workload that stops its only pods first, as under `Recreate`",
    severity: Severity::Note,
    advice: "Say in the upgrade guide that the service is interrupted.",
};

/// A rollback puts back the older version's selector and strategy, which no release can change any more.
const ROLLBACK: Case = Case {
    name: "a gap that only a rollback has",
    severity: Severity::Note,
    advice: "Say in the upgrade guide that a rollback interrupts the service.",
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.redeploy().filter(|step| step.is_done)?;
    let (mut faults, mut chosen) = (Vec::new(), Vec::new());
    for old in facts
        .before
        .snapshot
        .all("service")
        .filter(|it| facts.owns(&it.id))
    {
        let gap = downtime(facts, old).or_else(|| hidden_by_the_simulation(facts, old));
        let Some((length, new)) = gap.zip(facts.after.object(&old.id)) else {
            continue;
        };
        let length = match facts.capabilities.runs_containers {
            true => format!("for {:.1} s", length.as_seconds_f64()),
            // A simulated pod is ready at once.
            false => "until a new pod was ready".into(),
        };
        let (is_chosen, why) = cause(facts, old, new);
        let fault = (
            old.id.clone(),
            format!("{} had no ready endpoint {length}, since {why}", old.id),
        );
        if is_chosen {
            chosen.push(fault)
        } else {
            faults.push(fault)
        }
    }
    let opening = format!("During the {},", facts.noun());
    Some(vec![
        Draft::listing(&opening, faults)
            .in_case((step.operation == Operation::Rollback).then_some(&ROLLBACK)),
        Draft::listing(opening, chosen).in_case(&CHOSEN),
    ])
}

/// The sum of the gaps that ended. It replays pods and the Service in the order of their writes,
/// which the EndpointSlices only follow. A gap that never ends is a `dangling-reference`.
fn downtime(facts: &Facts, old: &Arc<Object>) -> Option<TimeDelta> {
    let is_near =
        |it: &Object| it.id == old.id || it.id.kind() == "pod" && it.namespace() == old.namespace();
    let known = facts
        .before
        .snapshot
        .all("pod")
        .chain([old])
        .filter(|it| is_near(it));
    let mut objects: BTreeMap<&Id, &Arc<Object>> = known.map(|it| (&it.id, it)).collect();
    let is_served = |objects: &BTreeMap<&Id, &Arc<Object>>| {
        objects
            .get(&old.id)
            .is_some_and(|service| objects.values().any(|pod| serves(pod, service)))
    };
    is_served(&objects).then_some(())?;
    let written = facts
        .journal
        .iter()
        .filter_map(|entry| Some((entry, entry.delta.object().filter(|it| is_near(it))?)));
    let mut written: Vec<(&JournalEntry, _)> = written.collect();
    written.sort_by_key(|(_, object)| object.resource_version);
    let (mut total, mut down_since) = (None, None);
    for (entry, object) in written {
        match entry.delta {
            Delta::Deleted(_) => objects.remove(&object.id),
            _ => objects.insert(&object.id, object),
        };
        if !is_served(&objects) {
            down_since.get_or_insert(entry.at);
        } else if let Some(since) = down_since.take() {
            *total.get_or_insert(TimeDelta::zero()) += (entry.at - since).abs();
        }
    }
    total
}

/// A simulated pod can be ready before the old one has been told to stop, which no real one is.
fn hidden_by_the_simulation(facts: &Facts, service: &Object) -> Option<TimeDelta> {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let old_pods = Vec::from_iter(before.all("pod").filter(|pod| serves(pod, service)));
    let was = workload_of(old_pods.first()?, before);
    let is_replaced =
        |pod: &&Arc<Object>| facts.has_deleted(pod) && workload_of(pod, before).id == was.id;
    let is_back = after.all("pod").any(|pod| serves(pod, service));
    let is_hidden =
        old_pods.iter().all(is_replaced) && is_back && stops_all(was, after.get(&was.id)?);
    (is_hidden && !facts.capabilities.runs_containers).then(TimeDelta::zero)
}

fn stops_all(old: &Object, new: &Object) -> bool {
    max_unavailable(new) >= replicas(old).min(replicas(new))
}

fn serves(pod: &Object, service: &Object) -> bool {
    let is_ready = match service.spec()["publishNotReadyAddresses"] == true {
        true => pod.status()["podIP"].is_string(),
        false => pod.is("Ready") && pod.terminating_since().is_none(),
    };
    is_ready && PodTemplate::of(pod).is_some_and(|it| it.is_behind(service))
}

/// Whether the package chose the gap, and the reason for it.
fn cause(facts: &Facts, old: &Object, new: &Object) -> (bool, String) {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let was = workloads(before).find(|it| it.is_behind(old));
    let Some((was, is)) = was.zip(workloads(after).find(|it| it.is_behind(new))) else {
        return (true, "it follows a label that is set at run time".into());
    };
    let (id, workload) = (&is.owner.id, is.owner);
    let selector = differences(&old.spec()["selector"], &new.spec()["selector"]);
    let stops_all = stops_all(was.owner, workload) && was.owner.uid() == workload.uid();
    // A Deployment that may run more pods for a while has no need to stop the old ones first.
    let surge = &workload.spec()["strategy"]["rollingUpdate"]["maxSurge"];
    let may_surge = scaled(surge, replicas(workload), f64::ceil) > Some(0);
    match selector.first().filter(|_| !was.is_behind(new)) {
        _ if was.owner.id != *id => (
            false,
            format!("{} was deleted before {id} was ready", was.owner.id),
        ),
        _ if stops_all && workload.spec()["strategy"]["type"] == "Recreate" => {
            (true, format!("{id} has the strategy Recreate"))
        }
        _ if stops_all && may_surge => (
            false,
            format!("the maxUnavailable of {id} lets all its pods stop at once"),
        ),
        _ if stops_all => (
            true,
            format!("{id} stops all its pods before it starts new ones"),
        ),
        Some(change) => (
            false,
            format!(
                "its selector left the old pods: {}",
                change.describe("before", "after")
            ),
        ),
        None if old.uid() != new.uid() => (false, "it was deleted and made anew".into()),
        None if was.owner.uid() != workload.uid() => {
            (false, format!("{id} was deleted and made anew"))
        }
        None => (false, format!("no pod of {id} was ready")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    fn pod(version: u32) -> String {
        format!(
            "pod/default/web-{version}: {{metadata: {{labels: {{app: web, version: v{version}}}, ownerReferences: [{{kind: Deployment, name: web, uid: deployment/default/web}}]}}, status: {{conditions: [{{type: Ready, status: 'True'}}]}}}}"
        )
    }

    fn upgrade(selector: &str, strategy: &str) -> Review {
        upgrade_on(Walk::new(), selector, strategy)
    }

    /// `@` in the selector stands for the version. Each write takes a second.
    fn upgrade_on(mut walk: Walk, selector: &str, strategy: &str) -> Review {
        let version = |version: &str| {
            Package::new(&format!("
            deployment/default/web: {{spec: {{strategy: {{type: {strategy}}}, template: {{metadata: {{labels: {{app: web, version: {version}}}}}}}}}}}
            service/default/web: {{spec: {{selector: {}}}}}", selector.replace('@', version))).key(version)
        };
        walk.install(&version("v1")).write("kubelet", &pod(1)).end();
        let step = walk.upgrade(&version("v2"));
        match strategy {
            "Recreate" => step
                .remove(&["pod/default/web-1"])
                .write("kubelet", &pod(2))
                .end(),
            _ => step
                .write("kubelet", &pod(2))
                .remove(&["pod/default/web-1"])
                .end(),
        }
    }

    #[test]
    fn a_version_in_the_selector_leaves_a_gap() {
        let review = upgrade("{version: @}", "RollingUpdate");
        let words = "During the upgrade, service/default/web had no ready endpoint for 1.0 s, since its selector left the old pods: version is \"v1\" before and \"v2\" after.";
        assert_eq!(
            review
                .assert_finding(&RULE, &["service/default/web"], words)
                .severity,
            Severity::Warning
        );
    }

    #[test]
    fn going_back_to_a_selector_that_the_new_version_mends_is_a_note() {
        let service = |selector| format!("service/default/web: {{spec: {{selector: {selector}}}}}");
        let (mut walk, old) = (Walk::new(), Package::new(&service("{version: v1}")));
        walk.install(&old).write("kubelet", &pod(1)).end();
        let upgrade = walk.upgrade(&Package::new(&service("{app: web}")).key("v2"));
        upgrade
            .write("kubelet", &pod(2))
            .remove(&["pod/default/web-1"])
            .end();
        let rollback = walk
            .step(Operation::Rollback, &old)
            .write("helm", &service("{version: v1}"));
        let review = rollback.write("kubelet", &pod(1)).end();
        assert_eq!(review.only(&RULE).severity, Severity::Note);
    }

    #[test]
    fn a_max_unavailable_of_all_is_a_fault_unless_there_may_be_no_surge() {
        for (surge, severity) in [(1, Severity::Warning), (0, Severity::Note)] {
            let strategy =
                format!("RollingUpdate, rollingUpdate: {{maxUnavailable: 1, maxSurge: {surge}}}");
            let review = upgrade_on(Walk::simulated(), "{app: web}", &strategy);
            assert_eq!(review.only(&RULE).severity, severity);
        }
    }

    #[test]
    fn a_rolling_update_has_none_and_recreate_is_a_note() {
        upgrade("{app: web}", "RollingUpdate").assert_near_miss(&RULE);
        assert_eq!(
            upgrade("{app: web}", "Recreate").only(&RULE).severity,
            Severity::Note
        );
    }
}
