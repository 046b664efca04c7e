//! The operator of one custom resource: the package's pods that may read it, or try to.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};

use super::OperatorContext;
use super::audit_tail::AuditTail;
use crate::api::{LogPart, LogSource};
use crate::deploy::Result;
use crate::kube::custom::{Scope, pod_may};
use crate::kube::{
    ContainerStatusExt, Id, Object, PodTemplate, Snapshot, items, text, workload_of,
};
use crate::process::clean_text;

/// For a new pod to start, win the lease and read its objects.
const START_TIMEOUT: Duration = Duration::from_secs(60);

/// Each pod's UID, with how many of its containers' runs have ended.
pub type Runs = BTreeSet<(String, usize)>;

#[derive(Clone)]
pub struct Operator {
    pub workloads: BTreeSet<Id>,
    pub accounts: BTreeSet<Id>,
    /// The plural of the kind that it serves.
    resource: String,
}

impl Operator {
    /// One that lacks the right, or has it for another namespace, is still meant to serve the object.
    pub fn of(object: &Id, log: &AuditTail, ctx: OperatorContext) -> Option<Self> {
        let now = ctx.now();
        let resource = now.store(object.kind())?.kind.plural.clone();
        let is_a_reader = |pod: &&Arc<Object>| {
            let is_long_running = PodTemplate::of(pod).is_some_and(|it| it.is_long_running());
            now.owner_chain(pod).any(|it| ctx.declared.contains(&it.id))
                && (pod_may(
                    pod,
                    &["get", "list", "watch"],
                    object,
                    Scope::AnyNamespace,
                    &now,
                ) || is_long_running
                    && log.has_asked(pod.id.clone(), &resource, DateTime::<Utc>::MIN_UTC))
        };
        let pods = Vec::from_iter(now.all("pod").filter(is_a_reader));
        let templates = pods.iter().filter_map(|pod| PodTemplate::of(pod));
        Some(Self {
            workloads: pods
                .iter()
                .map(|it| workload_of(it, &now).id.clone())
                .collect(),
            accounts: templates.map(|it| it.account()).collect(),
            resource,
        })
        .filter(|it| !it.workloads.is_empty())
    }

    /// Those that are not terminating.
    pub fn pods(&self, now: &Snapshot) -> Vec<Arc<Object>> {
        let is_own = |pod: &&Arc<Object>| self.workloads.contains(&workload_of(pod, now).id);
        now.live("pod").filter(is_own).cloned().collect()
    }

    pub fn runs(&self, now: &Snapshot) -> Runs {
        let ended = |pod: &Object| {
            let is_down = items(&pod.status()["containerStatuses"]).iter();
            let down = is_down.filter(|it| !it["state"]["terminated"].is_null());
            let in_backoff = (pod.container_statuses())
                .filter(|it| it.waiting().is_some() && it.last_terminated().is_some());
            usize::try_from(pod.restarts()).unwrap_or_default() + down.count() + in_backoff.count()
        };
        let pods = self.pods(now).into_iter();
        pods.map(|it| (it.uid().to_owned(), ended(&it))).collect()
    }

    /// Whether a container of a pod that ran `earlier` has ended since.
    pub fn has_crashed_since(&self, earlier: &Runs, now: &Snapshot) -> bool {
        let mut runs = self.runs(now).into_iter();
        runs.any(|(uid, ended)| earlier.iter().any(|it| it.0 == uid && it.1 < ended))
    }

    /// The leases that one of its earlier pods still holds, or has just given up. Its successor does not lead yet.
    pub fn stale_leases(&self, now: &Snapshot) -> Vec<Arc<Object>> {
        let is_stale = |lease: &&Arc<Object>| {
            let holder = holder(lease);
            let was_its = |workload: &Id| match holder {
                "" => workload.namespace() == lease.namespace(),
                _ => holder.starts_with(&format!("{}-", workload.name())),
            };
            self.workloads.iter().any(was_its)
                && now
                    .all("pod")
                    .all(|pod| pod.terminating_since().is_some() || !holder.starts_with(pod.name()))
                && !is_abandoned(lease)
        };
        now.all("lease").filter(is_stale).cloned().collect()
    }

    /// The leases that its pods hold.
    pub fn leases(&self, now: &Snapshot) -> Vec<Id> {
        let pods = self.pods(now);
        let is_held =
            |lease: &&Arc<Object>| pods.iter().any(|pod| holder(lease).starts_with(pod.name()));
        now.all("lease")
            .filter(is_held)
            .map(|it| it.id.clone())
            .collect()
    }

    /// Waits until a running pod has read the kind, and leads. Returns whether one did.
    pub async fn until_serving(
        &self,
        log: &mut AuditTail,
        ctx: OperatorContext<'_>,
    ) -> Result<bool> {
        let deadline = ctx.clock.deadline(START_TIMEOUT);
        loop {
            let now = ctx.now();
            let pods = self.pods(&now);
            let running = Vec::from_iter(pods.iter().filter_map(|it| Some((it, started(it)?))));
            if !running.is_empty() && self.stale_leases(&now).is_empty() {
                let is_unreadable = log.read(ctx.cluster).await.is_none();
                let has_read = |(pod, since): &(&Arc<Object>, _)| {
                    let mut callers = self.accounts.iter().chain([&pod.id]);
                    callers.any(|it| log.has_asked(it.clone(), &self.resource, *since))
                };
                if is_unreadable || running.iter().any(has_read) {
                    return Ok(true);
                }
            }
            if deadline.has_passed() {
                return Ok(false);
            }
            ctx.deploy
                .recorder()
                .waiting("the operator to start its work");
            ctx.pause().await?;
        }
    }

    /// Of its containers' runs that have ended, or with `has_ended` false of those that go on.
    pub async fn log(&self, has_ended: bool, ctx: OperatorContext<'_>) -> String {
        let mut all = String::new();
        for pod in self.pods(&ctx.now()) {
            let is_wanted = |it: &LogSource| {
                let status = pod.container_status(&it.container);
                has_ended == (it.previous || status.is_some_and(|it| !it.is_running()))
            };
            for source in LogSource::all_of(&pod).into_iter().filter(is_wanted) {
                let log = ctx.deploy.mirror.api().log(&source, LogPart::SoFar).await;
                all += &clean_text(&log.unwrap_or_default());
            }
        }
        ctx.deploy.recorder().mask(&all)
    }
}

/// When the first of its running containers started.
fn started(pod: &Object) -> Option<DateTime<Utc>> {
    let statuses = items(&pod.status()["containerStatuses"]).iter();
    let times = statuses.map(|it| text(&it["state"]["running"]["startedAt"]));
    times.filter_map(|it| it.parse().ok()).min()
}

fn holder(lease: &Object) -> &str {
    text(&lease.spec()["holderIdentity"])
}

/// A successor would have taken it by now, so this version uses another lease.
fn is_abandoned(lease: &Object) -> bool {
    let renewed = text(&lease.spec()["renewTime"]).parse::<DateTime<Utc>>();
    let duration = lease.spec()["leaseDurationSeconds"]
        .as_i64()
        .unwrap_or_default();
    renewed.is_ok_and(|at| (Utc::now() - at).num_seconds() > 2 * duration + 30)
}
