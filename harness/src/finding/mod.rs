//! Finds life-cycle faults in the differences between inventories. No I/O.
//!
//! Each file in `rules/` defines one [`Rule`], which reads manifests or the [`Facts`] of a step, and
//! returns [`Violation`]s in [`Draft`]s. [`Findings`] words them, and keeps them during a walk.

mod draft;
mod facts;
#[cfg(test)]
mod fixture;
mod ledger;
pub mod limits;
mod operator_finding;
mod option_finding;
mod ownership;
mod refusal;
pub mod renders;
mod rule;
mod rules;
#[cfg(test)]
mod tests;
pub mod upgrade_notes;
mod violation;

pub use draft::{Case, Draft};
pub use facts::comparison::{Ignored, NormalizedState};
pub use facts::history::History;
pub use facts::package_step::{ContainerLog, DryRuns, Failure, PackageStep};
pub use facts::simulated_hooks::{SimulatedHook, WRITE_VERBS};
pub use facts::step::Facts;
pub use facts::user_state::{DataCheck, UserState};
pub use facts::version::Version;
pub use ledger::{ExploredChart, Findings};
pub use operator_finding::{Exercised, OperatorFinding};
pub use option_finding::{Age, OptionFinding, TemplateLine};
pub use ownership::{Ownership, OwnershipEntry};
pub use refusal::{Diagnosis, Fault, diagnose, locked_out_workloads};
pub use rule::{FAILED_DELETE_ADVICE, Judge, Rule};
pub use rules::upgrade::upgrade_differs_from_fresh::{self, ID as UPGRADE_DIFFERS_FROM_FRESH};
pub use rules::{REFUSALS, RULES, operator, options, rule_ids, rules_worst_first};
pub use violation::{Evidence, Text, Violation, distinct};
