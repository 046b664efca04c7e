//! Judges snapshots against a scenario's checks. No I/O.
//!
//! Each subject has a `judge`, which says what was seen, and an `expectation`, which says in the
//! same words what was wanted.

mod absence;
pub mod changes;
mod cluster;
pub mod command;
mod endpoints;
mod field;
pub mod finding;
#[cfg(test)]
pub mod fixture;
mod gaps;
mod hang;
mod judge;
pub mod leftovers;
mod lookup;
mod matchers;
pub mod pods;
mod ready;
mod selection;
mod span;
mod subject;
mod subset;
#[cfg(test)]
mod tests;
pub mod text;
mod verdict;

pub use absence::expected_namespaces;
pub use endpoints::endpoints;
pub use gaps::{Measured, Tries};
pub use hang::{Pace, Wait};
pub use judge::{Judge, SavedState, expectation, objects_of};
pub use span::SpanJudge;
pub use verdict::{CheckError, Result};
