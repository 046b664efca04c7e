//! Why an install, upgrade, rollback or delete failed.

mod cause;
mod invalid;
mod messages;
mod own_webhook;
mod state;

pub use cause::{Cause, Refusal, shortened};
pub use messages::template_error;
pub use own_webhook::locked_out_workloads;

use super::{Facts, Failure};
use crate::model::{Id, Operation};

/// What the tools' own words show comes first, since the cluster's state may only follow from that.
pub fn explain(facts: &Facts, failure: &Failure) -> Refusal {
    let text = format!("{}\n{}", failure.output, failure.problem);
    let from_text = [
        messages::too_large,
        messages::stored_version,
        messages::conflict,
        messages::ownership,
        messages::missing_kind,
        invalid::immutable,
        messages::admission,
        invalid::invalid,
        messages::template,
    ];
    let from_state = [
        state::coming_back,
        state::terminating,
        state::failed_job,
        unready,
    ];
    // The words show only that the webhook did not answer, and not that it never can.
    let found = from_text.iter().find_map(|explain| explain(facts, &text));
    let found = match found {
        Some(it) if it.cause == Cause::WebhookDown => own_webhook::refusal(facts).or(Some(it)),
        other => other,
    };
    let found = found.or_else(|| from_state.iter().find_map(|explain| explain(facts)));
    let refusal = found.unwrap_or_else(|| {
        let mut lines = text.lines().map(str::trim);
        let error = lines
            .clone()
            .rfind(|line| line.to_lowercase().starts_with("error"));
        let line = error
            .or(failure.problem.lines().next())
            .or(lines.next_back());
        Refusal::one(
            Cause::Other,
            messages::release_id(facts),
            shortened(line.unwrap_or_default()),
        )
    });
    refusal.unless_simulated(facts)
}

/// Why the package's pods do not run.
pub fn unready(facts: &Facts) -> Option<Refusal> {
    own_webhook::refusal(facts).or_else(|| state::unready(facts))
}

/// An install that failed only because the package's webhook arrived before the pods that serve it.
pub fn lost_race(facts: &Facts) -> Option<Refusal> {
    let step = facts
        .package
        .filter(|it| it.operation == Operation::Install)?;
    let refusal = explain(facts, step.failure.as_ref()?);
    // A webhook that is a hook is always there first.
    let mut hooks = step.declared.hooks.iter();
    let is_hook = hooks.any(|it| it.id.kind().ends_with("webhookconfiguration"));
    (refusal.cause == Cause::OwnWebhook && !is_hook).then_some(refusal)
}

/// What a step that failed may have left half done.
pub fn reach(facts: &Facts) -> Vec<Id> {
    let items = facts.after.items.keys();
    let is_a_delete = facts.is_a_failed_delete();
    let in_either_version = |id: &Id| {
        let mut versions = facts
            .package
            .iter()
            .flat_map(|step| step.previous.iter().chain([&step.declared]));
        id.kind() == "pod" || versions.any(|version| version.includes(id))
    };
    items
        .filter(|id| facts.owns(id) && (is_a_delete || in_either_version(id)))
        .cloned()
        .collect()
}
