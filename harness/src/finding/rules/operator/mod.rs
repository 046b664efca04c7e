//! Faults of an operator, towards the custom resources of its users.

pub mod change_not_applied;
pub mod child_not_restored;
pub mod crash_changes_outcome;
pub mod finalizer_without_controller;
pub mod no_recovery;
pub mod operator_crashes;
pub mod upgrade_restarts_workloads;
pub mod user_object_not_ready;
