//! Finds life-cycle faults in the differences between inventories. No I/O.
//!
//! Each file in `rules/` defines one [`Rule`], which judges the [`Facts`] of a step. [`Findings`]
//! keeps what the rules raised during a walk.

mod comparison;
mod facts;
mod findings;
#[cfg(test)]
mod fixture;
mod leftovers;
mod ownership;
mod package_step;
mod references;
mod rule;
mod rules;
#[cfg(test)]
mod tests;
mod tracked;
mod user_edits;

pub use facts::Facts;
pub use findings::Findings;
pub use ownership::{Ownership, OwnershipEntry};
pub use package_step::PackageStep;
pub use rule::{FAILED_DELETE_ADVICE, Rule};
pub use rules::upgrade_differs_from_fresh::{self, ID as UPGRADE_DIFFERS_FROM_FRESH};
pub use rules::{RULES, rule_ids};
