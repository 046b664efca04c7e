//! Why an install, upgrade, rollback or delete failed.

mod aftermath;
mod awaited_limits;
mod changed_fields;
mod clauses;
mod complaints;
mod diagnosis;
mod explanation;
mod needs;
mod new_settings;
mod own_webhook;
mod reason;
mod simulation;
mod state;
mod stored_secret;

pub use diagnosis::Diagnosis;
pub use explanation::{Refusal, Setback};
pub use own_webhook::locked_out_workloads;
pub use reason::{Cause, Fault, Reason};

use super::{Facts, Failure};
use crate::complaint::{Ended, last_error};
use crate::kube::Id;
use crate::record::Operation;
use crate::wording::shortened;
use complaints::versions;

/// What the tools' own words show comes first, since the cluster's state may only follow from that.
pub fn explain(facts: &Facts, failure: &Failure) -> Refusal {
    let from_state = [
        state::coming_back,
        state::terminating,
        state::failed_job,
        why_unready,
    ];
    let found = match complaints::refusal(facts, &failure.complaints) {
        // The words show only that the webhook did not answer, and not that it never can.
        Some(it) if it.cause == Cause::WebhookDown => own_webhook::refusal(facts).or(Some(it)),
        None => from_state.iter().find_map(|explain| explain(facts)),
        said => said,
    };
    // A hook's log may end after the command that failed for it.
    let of_command = match failure.ending.how {
        Ended::Exited(_) | Ended::Killed | Ended::TimedOut => last_error(&failure.ending.details),
        Ended::Hopeless | Ended::Refused | Ended::Failed => None,
    };
    let error = of_command.or(failure.last_error.as_deref()).map(shortened);
    let Some(mut refusal) = found else {
        let words = error.unwrap_or_else(|| shortened(&failure.ending.summary));
        let fault = (complaints::release_id(facts), Reason::Quoted(words));
        let mut refusal = Refusal::new(Cause::Other, vec![fault]);
        refusal.left = aftermath::left(facts);
        return refusal;
    };
    refusal.left = aftermath::left(facts);
    refusal.withheld_hook = aftermath::withheld_hook(&refusal.faults, facts);
    refusal.quote = match &refusal.faults[..] {
        [
            (_, Reason::Template(error) | Reason::LacksKeys(_, error)),
            ..,
        ] => error.lines(),
        _ => Vec::from_iter(error),
    };
    simulation::excused(refusal, facts)
}

pub fn diagnose(facts: &Facts, failure: Option<&Failure>) -> Diagnosis {
    let diagnosis = failure.map(|it| Diagnosis::of(&explain(facts, it), it, facts));
    diagnosis.unwrap_or_default()
}

/// Why the package's pods did not come back. `None` if the step neither deleted any nor finds one down.
pub fn not_back(facts: &Facts, failure: &Failure) -> Option<Refusal> {
    let refusal = why_unready(facts).or_else(|| state::unready_pods(facts));
    let mut pods = facts.before.snapshot.all("pod");
    let has_begun = pods.any(|pod| facts.owns(&pod.id) && facts.has_deleted(pod));
    let refusal = refusal.map(|refusal| simulation::excused(refusal, facts));
    refusal.or_else(|| has_begun.then(|| explain(facts, failure)))
}

fn why_unready(facts: &Facts) -> Option<Refusal> {
    let refusal = own_webhook::refusal(facts).or_else(|| state::not_starting(facts));
    refusal.or_else(|| state::initializing(facts).or_else(|| state::unready(facts)))
}

/// An install that failed only because the package's webhook arrived before the pods that serve it.
pub fn lost_race(facts: &Facts) -> Option<Refusal> {
    let step = facts.step_of(Operation::Install)?;
    let refusal = explain(facts, step.failure.as_ref()?);
    // A webhook that is a hook is always there first.
    let mut hooks = step.declared.hooks.iter();
    let is_hook = hooks.any(|it| it.id.kind().ends_with("webhookconfiguration"));
    (refusal.cause == Cause::OwnWebhook && !is_hook).then_some(refusal)
}

/// What a step that failed may have left half done.
pub fn reach(facts: &Facts) -> Vec<Id> {
    // A CRD that breaks users' objects does so whether or not the step fails.
    let is_deployed = |id: &Id| id.kind() != "crd" && versions(facts).any(|it| it.includes(id));
    let is_a_delete = facts.is_a_failed_delete();
    let own = facts.after.items.keys().filter(|id| facts.owns(id));
    let reached = own.filter(|id| is_a_delete || id.kind() == "pod" || is_deployed(id));
    reached.cloned().collect()
}
