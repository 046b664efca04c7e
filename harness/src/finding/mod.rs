//! Finds life-cycle faults in the differences between inventories. No I/O; one file per rule.

mod board;
mod crd_deleted_with_data;
mod crd_not_upgraded;
mod draft;
mod facts;
mod hook_misses_crds;
mod hook_needs_namespace;
mod hook_no_effect;
mod kept_on_purpose;
mod leftover_node_state;
mod leftover_object;
mod orphaned_crd;
mod ownership;
mod pod_restarted;
mod posted;
mod reapply_changes;
mod rule;
mod stale_apiservice;
mod stale_webhook;
mod stuck_deletion;
pub mod upgrade_differs_from_fresh;
mod user_edits;

pub use board::Findings;
pub use draft::Draft;
pub use facts::{Facts, PackageStep};
pub use ownership::{Entry as OwnershipEntry, Ownership};
pub use user_edits::UserEdits;

pub use rule::rule_ids;

use crate::model::{Id, Operation};
use rule::Rule;

/// `None` if the step could not have raised the rule; else what it raises.
type Outcome = Option<Vec<Draft>>;

fn judge_all(facts: &Facts) -> [(Rule, Outcome); 14] {
    [
        (Rule::CrdNotUpgraded, crd_not_upgraded::judge(facts)),
        (Rule::StaleWebhook, stale_webhook::judge(facts)),
        (Rule::StaleApiservice, stale_apiservice::judge(facts)),
        (Rule::StuckDeletion, stuck_deletion::judge(facts)),
        (Rule::HookMissesCrds, hook_misses_crds::judge(facts)),
        (Rule::HookNeedsNamespace, hook_needs_namespace::judge(facts)),
        (Rule::OrphanedCrd, orphaned_crd::judge(facts)),
        (Rule::LeftoverNodeState, leftover_node_state::judge(facts)),
        (Rule::LeftoverObject, leftover_object::judge(facts)),
        (
            Rule::CrdDeletedWithData,
            crd_deleted_with_data::judge(facts),
        ),
        (Rule::ReapplyChanges, reapply_changes::judge(facts)),
        (Rule::PodRestarted, pod_restarted::judge(facts)),
        (Rule::HookNoEffect, hook_no_effect::judge(facts)),
        (Rule::KeptOnPurpose, kept_on_purpose::judge(facts)),
    ]
}

/// One finding about all the subjects, if there are any.
fn one_for_all(facts: &Facts, subjects: Vec<Id>, draft: draft::Restate) -> Outcome {
    let draft = (!subjects.is_empty()).then(|| draft(facts, subjects));
    Some(draft.into_iter().collect())
}

/// `one` or `many`, by the count.
fn by_count<'a>(count: usize, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}
