//! Causes that only the cluster shows, as when a step merely timed out.

use super::awaited_limits::awaited_limits;
use super::cause::{Cause, Refusal, shortened};
use super::messages::admission;
use super::needs::more_nodes;
use crate::finding::Facts;
use crate::kube::pod::workloads::{pods, workload_of};
use crate::kube::{
    ContainerStatusExt, Delta, HookOutcome, Id, ImagePullError, Object, PodTemplate, Readiness,
    StartFailure, deadlocked_pods, readiness, start_failures, why_terminating,
};
use crate::record::Operation;

pub(super) fn coming_back(facts: &Facts) -> Option<Refusal> {
    let step = facts
        .package
        .filter(|step| step.operation == Operation::Delete)?;
    let faults = facts.journal.iter().filter_map(|entry| {
        let Delta::Deleted(old) = &entry.delta else {
            return None;
        };
        let new = facts
            .after
            .object(&old.id)
            .filter(|_| step.declared.objects.contains(&old.id))?;
        let (id, actor) = (&new.id, facts.creator(new));
        let is_aggregated =
            old.body["aggregationRule"].is_object() && new.body["aggregationRule"].is_null();
        let actor = if is_aggregated {
            "Kubernetes' aggregation controller"
        } else {
            actor
        };
        Some((
            id.clone(),
            format!("{id} was deleted, but {actor} made it again"),
        ))
    });
    Refusal::of(Cause::ComesBack, faults)
}

pub(super) fn terminating(facts: &Facts) -> Option<Refusal> {
    let stuck = facts.stuck.iter().filter_map(|id| facts.after.object(id));
    let stuck = stuck.filter(|it| {
        facts
            .before
            .object(&it.id)
            .is_none_or(|old| old.terminating_since().is_none())
    });
    Refusal::of(
        Cause::Terminating,
        stuck.map(|it| (it.id.clone(), format!("{} {}", it.id, why_terminating(it)))),
    )
}

/// A hook, or a Job of the package.
pub(super) fn failed_job(facts: &Facts) -> Option<Refusal> {
    let hooks = facts
        .hooks
        .iter()
        .filter(|run| run.outcome == HookOutcome::Failed);
    let hooks = hooks.map(|run| (format!("the {} hook ", run.phase), &run.object));
    let declared = facts
        .package?
        .declared
        .objects
        .iter()
        .filter(|id| id.kind() == "job");
    let jobs = declared.filter_map(|id| {
        Some((
            String::new(),
            facts.after.object(id).filter(|it| it.is("Failed"))?,
        ))
    });
    let faults = hooks.chain(jobs).map(|(role, job)| {
        let mut clause = format!("{role}{} failed", job.id);
        let pods = facts
            .journal
            .iter()
            .rev()
            .filter_map(|entry| entry.delta.object());
        let own = pods.filter(|pod| pod.id == job.id || pod.is_owned_by(job.uid()));
        let mut ends = own.flat_map(|pod| pod.container_statuses()).flat_map(|it| {
            let ends = it.terminated().into_iter().chain(it.last_terminated());
            ends.map(|end| (&it.name, end.exit_code))
        });
        if let Some((name, code)) = ends.find(|(_, code)| *code > 0) {
            clause += &format!(": its container {name} exited with {code}");
        } else if let Readiness::Failed(why) = readiness(job) {
            clause += &format!(": {why}");
        }
        let account = PodTemplate::of(job).map(|pod| pod.account());
        let mut requests = facts.requests.unwrap_or_default().iter();
        if let Some(request) = requests.rfind(|it| it.is_forbidden && it.account == account) {
            clause += &format!(
                ", and {} may not {} {}",
                request.actor(),
                request.verb,
                request.resource_name()
            );
        }
        (job.id.clone(), clause)
    });
    Refusal::of(Cause::Other, faults)
}

fn missing_image(facts: &Facts, pod: &Id) -> Option<String> {
    let pulls = facts.package?.failure.as_ref()?.pulls.iter();
    pulls.filter(|pull| pull.pod.id == *pod).find_map(|pull| {
        let (image, server) = (&pull.image, &pull.image.server);
        match pull.failure.as_ref()?.error {
            ImagePullError::NotFound => Some(format!("{server} has no image {image}")),
            ImagePullError::Denied => Some(format!(
                "{server} denies access to {image}, so that either does not exist or is private"
            )),
            _ => None,
        }
    })
}

/// The package's pods that cannot start, or else what is not ready.
pub(super) fn unready(facts: &Facts) -> Option<Refusal> {
    let now = &facts.after.snapshot;
    let mut failures = start_failures(now);
    let limits = awaited_limits(facts);
    let is_limited = |id| limits.iter().any(|it| it.blocked.id == id);
    failures.retain(|failure| facts.owns(&failure.id) && !is_limited(failure.id.clone()));
    // The first names the cause, and a deploy waits only for what the package declares.
    failures.sort_by_key(|failure| {
        let workload = now.get(&failure.id).map(|it| &workload_of(it, now).id);
        !facts
            .package
            .zip(workload)
            .is_some_and(|(step, id)| step.declared.includes(id))
    });
    let deadlocked = deadlocked_pods(now);
    let cause = |failure: &StartFailure| match &*failure.reason {
        _ if missing_image(facts, &failure.id).is_some() => Cause::MissingImage,
        "Unschedulable" if deadlocked.iter().any(|pod| pod.id == failure.id) => Cause::Deadlock,
        "Unschedulable" => Cause::Scheduling,
        _ => admission(facts, &failure.message).map_or(Cause::Other, |refusal| refusal.cause),
    };
    let describe = |failure: &StartFailure| {
        let workload = now
            .get(&failure.id)
            .map_or(&failure.id, |it| &workload_of(it, now).id);
        let of = if *workload == failure.id {
            String::new()
        } else {
            format!(" of {workload}")
        };
        if let Some(why) = missing_image(facts, &failure.id) {
            return (
                workload.clone(),
                format!("{}{of} cannot start: {why}", failure.id),
            );
        }
        // The scheduler goes on to say why evicting other pods would not help.
        let why = match failure.message.split_once(". ") {
            Some((first, _)) if failure.reason == "Unschedulable" => first,
            _ => &failure.message,
        };
        let what = match &*failure.reason {
            "Unschedulable" => "cannot be scheduled".into(),
            "FailedCreate" => "cannot create its pods".into(),
            reason => format!("cannot start ({reason})"),
        };
        (
            workload.clone(),
            format!("{}{of} {what}: {}", failure.id, shortened(why)),
        )
    };
    if let Some(first) = failures.first() {
        let refusal = Refusal::of(cause(first), failures.iter().map(describe))?;
        return Some(refusal.needing(more_nodes(&first.message, failures.len(), facts)));
    }
    let step = facts
        .package
        .filter(|step| step.operation != Operation::Delete);
    let declared = step
        .iter()
        .flat_map(|step| &step.declared.objects)
        .filter_map(|id| now.get(id));
    let hooks = facts
        .hooks
        .iter()
        .filter(|run| run.outcome == HookOutcome::Unfinished);
    let waited_for = hooks.map(|run| &run.object).chain(declared);
    Refusal::of(
        Cause::Other,
        waited_for.filter_map(|object| Some((object.id.clone(), why_not_ready(object)?))),
    )
}

/// Those that an operator made for the package's custom resources too, whose own status may say nothing.
pub(super) fn unready_pods(facts: &Facts) -> Option<Refusal> {
    let now = &facts.after.snapshot;
    let own = pods(now).filter(|pod| pod.is_long_running() && facts.owns(&pod.owner.id));
    let faults = own.filter_map(|pod| {
        let workload = workload_of(pod.owner, now);
        Some((workload.id.clone(), why_not_ready(pod.owner)?))
    });
    Refusal::of(Cause::Other, faults)
}

fn why_not_ready(object: &Object) -> Option<String> {
    match readiness(object) {
        Readiness::Ready => None,
        Readiness::Pending(why) | Readiness::Failed(why) => {
            Some(format!("{} is not ready: {}", object.id, shortened(&why)))
        }
    }
}
