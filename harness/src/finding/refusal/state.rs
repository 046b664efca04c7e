//! Causes that only the cluster shows, as when a step merely timed out.

use super::awaited_limits::awaited_limits;
use super::complaints;
use super::explanation::Refusal;
use super::new_settings::crashing;
use super::reason::{Cause, FailedJob, Fault, Reason};
use crate::complaint;
use crate::finding::Facts;
use crate::kube::{
    ContainerStatusExt, Crowding, Delta, HookOutcome, HookPhase, HookRun, Id, ImagePullError,
    Misfit, Object, PodTemplate, Readiness, StartFailure, Stuck, deadlocked_pods, each, misfits,
    pods, readiness, start_failures, usable_nodes, why_terminating, workload_of,
};
use crate::record::Operation;

pub(super) fn coming_back(facts: &Facts) -> Option<Refusal> {
    let declared = &facts.step_of(Operation::Delete)?.declared.objects;
    let faults = facts.journal.iter().filter_map(|entry| {
        let Delta::Deleted(old) = &entry.delta else {
            return None;
        };
        let new = facts.after.object(&old.id)?;
        let is_aggregated =
            old.body["aggregationRule"].is_object() && new.body["aggregationRule"].is_null();
        let actor = match is_aggregated {
            true => "Kubernetes' aggregation controller",
            false => facts.creator(new),
        };
        Some((new.id.clone(), Reason::CameBack(actor.into())))
    });
    let faults = faults.filter(|(id, _)| declared.contains(id));
    Refusal::of(Cause::ComesBack, faults)
}

pub(super) fn terminating(facts: &Facts) -> Option<Refusal> {
    let was_terminating = |id: &Id| facts.before.object(id)?.terminating_since();
    let stuck = facts.stuck.iter().filter_map(|id| facts.after.object(id));
    let stuck = stuck.filter(|it| was_terminating(&it.id).is_none());
    let faults = stuck.map(|it| (it.id.clone(), Reason::Terminating(why_terminating(it))));
    Refusal::of(Cause::Terminating, faults)
}

/// A hook, or a Job of the package.
pub(super) fn failed_job(facts: &Facts) -> Option<Refusal> {
    let hooks = hooks_with(HookOutcome::Failed, facts);
    let declared = facts.package?.declared.objects.iter();
    let jobs = declared.filter_map(|id| facts.after.object(id));
    let jobs = jobs.filter(|it| it.id.kind() == "job" && it.is("Failed"));
    let hooks = hooks.map(|run| job_fault(&run.object, Some(run.phase), facts));
    let jobs = jobs.map(|job| job_fault(job, None, facts));
    Refusal::of(Cause::Other, hooks.chain(jobs))
}

fn job_fault(job: &Object, phase: Option<HookPhase>, facts: &Facts) -> Fault {
    let latest_first = facts.journal.iter().rev();
    let pods = latest_first.filter_map(|entry| entry.delta.object());
    let own = pods.filter(|pod| pod.id == job.id || pod.is_owned_by(job.uid()));
    let mut statuses = own.flat_map(|pod| pod.container_statuses());
    let exit = statuses.find_map(|it| {
        let mut ends = it.terminated().into_iter().chain(it.last_terminated());
        let end = ends.find(|end| end.exit_code > 0)?;
        Some((it.name.clone(), end.exit_code))
    });
    let condition = match readiness(job) {
        Readiness::Failed(why) if exit.is_none() => Some(why),
        _ => None,
    };
    let account = PodTemplate::of(job).map(|pod| pod.account());
    let mut requests = facts.requests.unwrap_or_default().iter();
    let request = requests.rfind(|it| it.is_forbidden && it.account == account);
    let forbidden = request.map(|it| [it.actor().into(), it.verb.clone(), it.resource_name()]);
    let failed = FailedJob {
        phase,
        exit,
        condition,
        forbidden,
    };
    (job.id.clone(), Reason::JobFailed(failed))
}

fn missing_image(facts: &Facts, pod: &Id) -> Option<Reason> {
    let pulls = facts.package?.failure.as_ref()?.pulls.iter();
    pulls.filter(|pull| pull.pod.id == *pod).find_map(|pull| {
        let error = pull.failure.as_ref()?.error;
        let is_missing = matches!(error, ImagePullError::NotFound | ImagePullError::Denied);
        is_missing.then(|| Reason::NoImage(pod.clone(), pull.image.clone(), error))
    })
}

fn cause_of(failure: &StartFailure, facts: &Facts) -> Cause {
    let deadlocked = deadlocked_pods(&facts.after.snapshot);
    match failure.cause {
        _ if missing_image(facts, &failure.id).is_some() => Cause::MissingImage,
        Stuck::Unschedulable(_) if deadlocked.iter().any(|pod| pod.id == failure.id) => {
            Cause::Deadlock
        }
        Stuck::Unschedulable(_) => Cause::Scheduling,
        _ => complaints::refusal(facts, &complaint::parse(failure.cause.message()))
            .map(|it| it.cause)
            .filter(|it| matches!(it, Cause::Admission | Cause::WebhookDown))
            .unwrap_or(Cause::Other),
    }
}

/// The package's pods that cannot start.
pub(super) fn not_starting(facts: &Facts) -> Option<Refusal> {
    let (now, limits) = (&facts.after.snapshot, awaited_limits(facts));
    let mut failures = start_failures(now);
    failures
        .retain(|it| facts.owns(&it.id) && limits.iter().all(|limit| limit.blocked.id != it.id));
    let workload = |id: &Id| Some(&workload_of(now.get(id)?, now).id);
    // The first names the cause, and a deploy waits only for what the package declares.
    failures.sort_by_key(|failure| {
        let declared = facts.package.zip(workload(&failure.id));
        !declared.is_some_and(|(step, id)| step.declared.includes(id))
    });
    let faults = failures.iter().map(|it| {
        let reason =
            missing_image(facts, &it.id).or_else(|| crashing(it, facts).map(Reason::Crashes));
        let reason = reason.unwrap_or(Reason::CannotStart(it.clone()));
        (workload(&it.id).unwrap_or(&it.id).clone(), reason)
    });
    let first = failures.first()?;
    let mut refusal = Refusal::of(cause_of(first, facts), faults)?;
    let crowding = [Crowding::AntiAffinity, Crowding::Ports, Crowding::Spread];
    let crowding = crowding.map(Misfit::Crowded);
    let misfits = misfits(first.cause.message());
    let is_crowded = misfits.iter().any(|it| crowding.contains(it));
    refusal.workers = is_crowded.then(|| usable_nodes(now) + failures.len());
    Some(refusal)
}

/// The package's workloads whose pods wait in an init container.
pub(super) fn initializing(facts: &Facts) -> Option<Refusal> {
    let (now, step) = (
        &facts.after.snapshot,
        facts
            .package
            .filter(|it| it.operation != Operation::Delete)?,
    );
    let mut faults = Vec::<Fault>::new();
    for pod in pods(now).filter(|it| !it.owner.is("Initialized")) {
        let workload = &workload_of(pod.owner, now).id;
        let once = each(&pod.spec.init_containers).filter(|it| it.restart_policy.is_none());
        let mut statuses = once.filter_map(|it| pod.owner.container_status(&it.name));
        if let Some(status) = statuses.find(|it| it.is_running())
            && step.declared.includes(workload)
            && faults.iter().all(|it| it.0 != *workload)
        {
            faults.push((
                workload.clone(),
                Reason::Initializing(pod.owner.id.clone(), status.name.clone()),
            ));
        }
    }
    Refusal::of(Cause::Other, faults)
}

/// The hooks and objects that the step waited for.
pub(super) fn unready(facts: &Facts) -> Option<Refusal> {
    let deploy = facts.package.filter(|it| it.operation != Operation::Delete);
    let declared = deploy.iter().flat_map(|step| &step.declared.objects);
    let declared = declared.filter_map(|id| facts.after.snapshot.get(id));
    let hooks = hooks_with(HookOutcome::Unfinished, facts).map(|run| &run.object);
    let faults = hooks.chain(declared).filter_map(|it| not_ready(it, it));
    Refusal::of(Cause::Other, faults)
}

/// Those that an operator made for the package's custom resources too, whose own status may say nothing.
pub(super) fn unready_pods(facts: &Facts) -> Option<Refusal> {
    let now = &facts.after.snapshot;
    let own = pods(now).filter(|pod| pod.is_long_running() && facts.owns(&pod.owner.id));
    let faults = own.filter_map(|pod| not_ready(workload_of(pod.owner, now), pod.owner));
    Refusal::of(Cause::Other, faults)
}

fn not_ready(subject: &Object, object: &Object) -> Option<Fault> {
    let (Readiness::Pending(why) | Readiness::Failed(why)) = readiness(object) else {
        return None;
    };
    Some((subject.id.clone(), Reason::NotReady(object.id.clone(), why)))
}

fn hooks_with<'a>(outcome: HookOutcome, facts: &'a Facts) -> impl Iterator<Item = &'a HookRun> {
    facts.hooks.iter().filter(move |run| run.outcome == outcome)
}
