use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::TimeDelta;
use k8s_openapi::api::core::v1::{PodStatus, ServiceSpec};

use crate::finding::rules::prelude::*;
use crate::kube::{Delta, FieldChange, max_unavailable, replicas, scaled};

pub static RULE: Rule = Rule {
    id: "upgrade-downtime",
    severity: Severity::Warning,
    summary: "A Service had no ready endpoint for part of an upgrade. The finding says for how long",
    example: "A Service selects on the version label. The upgrade points it at the new pods before any of them is ready.",
    advice: "Select only on labels that both versions' pods have, never on a version, and keep the names of the Service and \
             the workload, so that old pods serve until new ones are ready. Keep `maxUnavailable` below the number of replicas.",
    cases: &[CHOSEN, ROLLBACK],
    follows_from: &["data-deleted", "data-stranded"],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const CHOSEN: Case = Case::note(
    "a workload that stops its only pods first, as under `Recreate`",
    "Say in the upgrade guide that the service is interrupted.",
);

/// A rollback puts back the older version's selector and strategy, which no release can change any more.
const ROLLBACK: Case = Case::note(
    "a gap that only a rollback has",
    "Say in the upgrade guide that a rollback interrupts the service.",
);

fn judge(facts: &Facts) -> Outcome {
    let operation = facts.redeploy().filter(|step| step.is_done)?.operation;
    let services = facts.before.snapshot.all("service");
    let gaps = services.filter(|it| facts.owns(&it.id)).filter_map(|old| {
        let length = downtime(facts, old).or_else(|| hidden_by_the_simulation(facts, old))?;
        let seconds = (length.as_seconds_f64() * 10.0).round() / 10.0;
        let seconds = facts.capabilities.runs_containers.then_some(seconds);
        let cause = cause(facts, old, facts.after.object(&old.id)?);
        Some((old.id.clone(), Gap { seconds, cause }))
    });
    let (chosen, others): (Vec<_>, Vec<_>) = gaps.partition(|(_, it)| it.cause.is_chosen());
    let case = (operation == Operation::Rollback).then_some(&ROLLBACK);
    Some(vec![
        Draft::within(operation, others).in_case(case),
        Draft::within(operation, chosen).in_case(&CHOSEN),
    ])
}

/// The sum of the gaps that ended. It replays pods and the Service in the order of their writes,
/// which the EndpointSlices only follow. A gap that never ends is a `dangling-reference`.
fn downtime(facts: &Facts, old: &Arc<Object>) -> Option<TimeDelta> {
    let is_near =
        |it: &Object| it.id == old.id || it.id.kind() == "pod" && it.namespace() == old.namespace();
    let pods = facts.before.snapshot.all("pod").filter(|it| is_near(it));
    let mut objects = BTreeMap::from_iter(pods.chain([old]).map(|it| (&it.id, it)));
    let is_served = |objects: &BTreeMap<&Id, &Arc<Object>>| {
        let service = objects.get(&old.id);
        service.is_some_and(|service| objects.values().any(|pod| serves(pod, service)))
    };
    is_served(&objects).then_some(())?;
    let journal = facts.journal.iter();
    let written = journal.filter_map(|entry| Some((entry, entry.delta.object()?)));
    let mut written = Vec::from_iter(written.filter(|(_, it)| is_near(it)));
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
    let spec: &ServiceSpec = service.typed("/spec");
    let is_ready = match spec.publish_not_ready_addresses {
        Some(true) => pod.typed::<PodStatus>("/status").pod_ip.is_some(),
        _ => pod.is("Ready") && pod.terminating_since().is_none(),
    };
    is_ready && PodTemplate::of(pod).is_some_and(|it| it.is_selected_by(service))
}

fn cause(facts: &Facts, old: &Object, new: &Object) -> Cause {
    let (before, after) = (&facts.before.snapshot, &facts.after.snapshot);
    let was = workloads(before).find(|it| it.is_selected_by(old));
    let Some((was, is)) = was.zip(workloads(after).find(|it| it.is_selected_by(new))) else {
        return Cause::LabelSetAtRunTime;
    };
    let (id, workload, strategy) = (is.owner.id.clone(), is.owner, &is.owner.spec()["strategy"]);
    let selector = differences(&old.spec()["selector"], &new.spec()["selector"]);
    let stops_all = stops_all(was.owner, workload) && was.owner.uid() == workload.uid();
    // A Deployment that may run more pods for a while has no need to stop the old ones first.
    let surge = &strategy["rollingUpdate"]["maxSurge"];
    let may_surge = scaled(surge, replicas(workload), f64::ceil) > Some(0);
    match selector.first().filter(|_| !was.is_selected_by(new)) {
        _ if was.owner.id != id => Cause::Renamed(was.owner.id.clone(), id),
        _ if stops_all && strategy["type"] == "Recreate" => Cause::Recreate(id),
        _ if stops_all && may_surge => Cause::MaxUnavailable(id),
        _ if stops_all => Cause::NoSurge(id),
        Some(change) => Cause::Selector(change.to_field_change()),
        None if old.uid() != new.uid() => Cause::ServiceMadeAnew,
        None if was.owner.uid() != workload.uid() => Cause::WorkloadMadeAnew(id),
        None => Cause::NoPodReady(id),
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Gap {
    /// To a tenth. `None` for simulated pods, which are ready at once.
    seconds: Option<f64>,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq)]
enum Cause {
    LabelSetAtRunTime,
    Renamed(Id, Id),
    Recreate(Id),
    MaxUnavailable(Id),
    NoSurge(Id),
    Selector(FieldChange),
    ServiceMadeAnew,
    WorkloadMadeAnew(Id),
    NoPodReady(Id),
}

impl Cause {
    fn is_chosen(&self) -> bool {
        use Cause::*;
        matches!(self, LabelSetAtRunTime | Recreate(_) | NoSurge(_))
    }
}

impl Violation<Operation> for Gap {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let clauses = all.iter().map(|(id, it)| {
            let length = it.seconds.map(|it| format!("for {it:.1} s"));
            let length = length.as_deref().unwrap_or("until a new pod was ready");
            let why = describe(&it.cause);
            format!("{id} had no ready endpoint {length}, since {why}")
        });
        Text::listing(&format!("During the {},", operation.noun()), clauses)
    }

    fn related(&self) -> Option<&Id> {
        use Cause::*;
        match &self.cause {
            Renamed(id, _) | Recreate(id) | MaxUnavailable(id) | NoSurge(id) => Some(id),
            WorkloadMadeAnew(id) | NoPodReady(id) => Some(id),
            LabelSetAtRunTime | Selector(_) | ServiceMadeAnew => None,
        }
    }
}

fn describe(cause: &Cause) -> String {
    use Cause::*;
    match cause {
        LabelSetAtRunTime => "it follows a label that is set at run time".into(),
        Renamed(old, new) => format!("{old} was deleted before {new} was ready"),
        Recreate(id) => format!("{id} has the strategy Recreate"),
        MaxUnavailable(id) => format!("the maxUnavailable of {id} lets all its pods stop at once"),
        NoSurge(id) => format!("{id} stops all its pods before it starts new ones"),
        Selector(change) => {
            let change = change.describe("before", "after");
            format!("its selector left the old pods: {change}")
        }
        ServiceMadeAnew => "it was deleted and made anew".into(),
        WorkloadMadeAnew(id) => format!("{id} was deleted and made anew"),
        NoPodReady(id) => format!("no pod of {id} was ready"),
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
