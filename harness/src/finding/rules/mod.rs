//! The rules, one to a file.

pub mod delete;
pub mod manifest;
pub mod operator;
pub mod options;
mod prelude;
pub mod runtime;
pub mod upgrade;
pub mod versions;

use super::Rule;

/// A step raises its findings in this order, so a cause comes before what follows from it.
pub static RULES: &[&Rule] = &[
    &upgrade::data_deleted::RULE,
    &delete::stuck_deletion::RULE,
    &delete::hook_needs_namespace::RULE,
    &manifest::hook_needs_later_object::RULE,
    &runtime::step_refused::RULE,
    &upgrade::crd_not_upgraded::RULE,
    &versions::crd_breaking_change::RULE,
    &upgrade::user_object_damaged::RULE,
    &upgrade::data_stranded::RULE,
    &upgrade::secret_regenerated::RULE,
    &runtime::dangling_reference::RULE,
    &delete::stale_webhook::RULE,
    &delete::stale_apiservice::RULE,
    &upgrade::hook_misses_crds::RULE,
    &delete::delete_removes_data::RULE,
    &delete::reinstall_meets_old_data::RULE,
    &upgrade::data_lost::RULE,
    &operator::user_object_not_ready::RULE,
    &operator::operator_crashes::RULE,
    &operator::upgrade_restarts_workloads::RULE,
    &operator::finalizer_without_controller::RULE,
    &operator::change_not_applied::RULE,
    &operator::child_not_restored::RULE,
    &operator::no_recovery::RULE,
    &operator::crash_changes_outcome::RULE,
    &upgrade::pods_not_restarted::RULE,
    &upgrade::upgrade_downtime::RULE,
    &runtime::cannot_restart::RULE,
    &upgrade::rollback_refused::RULE,
    &options::option_breaks_render::RULE,
    &options::option_makes_invalid_object::RULE,
    &options::option_ignored::RULE,
    &options::option_misses_objects::RULE,
    &options::value_ignored::RULE,
    &options::values_breaking_change::RULE,
    &options::duplicate_key::RULE,
    &options::not_portable::RULE,
    &versions::service_port_changed::RULE,
    &manifest::selector_overlaps::RULE,
    &manifest::policy_blocks_service::RULE,
    &manifest::rollout_shares_volume::RULE,
    &manifest::hook_blocks_retry::RULE,
    &manifest::blocks_drain::RULE,
    &manifest::replicas_fight_autoscaler::RULE,
    &runtime::never_in_sync::RULE,
    &versions::pod_security_regressed::RULE,
    &runtime::rbac_forbidden::RULE,
    &runtime::deprecated_api::RULE,
    &delete::orphaned_crd::RULE,
    &delete::leftover_node_state::RULE,
    &delete::leftover_object::RULE,
    &delete::crd_deleted_with_data::RULE,
    &upgrade::upgrade_differs_from_fresh::RULE,
    &upgrade::reapply_changes::RULE,
    &runtime::helm_wait_gives_up::RULE,
    &runtime::pod_restarted::RULE,
    &versions::rbac_grows::RULE,
    &upgrade::reuse_values_fails::RULE,
    &manifest::second_release_collides::RULE,
    &manifest::render_not_repeatable::RULE,
    &runtime::hook_no_effect::RULE,
    &delete::kept_on_purpose::RULE,
];

pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|rule| rule.id)
}

/// As the docs and `kindwalk explain` list them.
pub fn rules_worst_first() -> Vec<&'static Rule> {
    let mut rules = RULES.to_vec();
    rules.sort_by_key(|rule| std::cmp::Reverse(rule.severity));
    rules
}

/// The rules whose findings say why a step failed.
pub const REFUSALS: [&str; 3] = [
    runtime::step_refused::RULE.id,
    upgrade::rollback_refused::RULE.id,
    runtime::cannot_restart::RULE.id,
];
