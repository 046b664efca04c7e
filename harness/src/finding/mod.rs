//! Finds life-cycle faults in the differences between inventories. No I/O.
//!
//! Each file in `rules/` defines one [`Rule`], which judges the [`Facts`] of a step. [`Findings`]
//! keeps what the rules raised during a walk.

mod draft;
mod facts;
#[cfg(test)]
mod fixture;
mod ledger;
pub mod limits;
mod ownership;
mod refusal;
mod rule;
mod rules;
#[cfg(test)]
mod tests;

pub use facts::dry_runs::DryRuns;
pub use facts::history::History;
pub use facts::package_step::{Failure, PackageStep};
pub use facts::simulated_hooks::{SimulatedHook, WRITE_VERBS};
pub use facts::step::Facts;
pub use ledger::Findings;
pub use ownership::authors::Authors;
pub use ownership::owners::{Ownership, OwnershipEntry};
pub use refusal::{Diagnosis, Fault, diagnose, locked_out_workloads};
pub use rule::{FAILED_DELETE_ADVICE, Rule};
pub use rules::upgrade::upgrade_differs_from_fresh::{self, ID as UPGRADE_DIFFERS_FROM_FRESH};
pub use rules::{REFUSALS, RULES, rule_ids, rules_worst_first};
