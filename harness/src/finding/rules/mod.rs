//! The rules, one to a file.

mod crd_deleted_with_data;
mod crd_not_upgraded;
mod hook_misses_crds;
mod hook_needs_namespace;
mod hook_no_effect;
mod kept_on_purpose;
mod leftover_node_state;
mod leftover_object;
mod orphaned_crd;
mod pod_restarted;
mod reapply_changes;
mod stale_apiservice;
mod stale_webhook;
mod stuck_deletion;
pub mod upgrade_differs_from_fresh;

use super::Rule;

/// A step raises its findings in this order, and the docs list the rules in it: errors first.
pub static RULES: &[&Rule] = &[
    &crd_not_upgraded::RULE,
    &stale_webhook::RULE,
    &stale_apiservice::RULE,
    &stuck_deletion::RULE,
    &hook_misses_crds::RULE,
    &hook_needs_namespace::RULE,
    &orphaned_crd::RULE,
    &leftover_node_state::RULE,
    &leftover_object::RULE,
    &crd_deleted_with_data::RULE,
    &upgrade_differs_from_fresh::RULE,
    &reapply_changes::RULE,
    &pod_restarted::RULE,
    &hook_no_effect::RULE,
    &kept_on_purpose::RULE,
];

pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.id)
}
