//! Chooses the values to try. No I/O.

mod conventions;
mod packs;
mod probes;
mod samples;
mod satisfy;
mod solver;
#[cfg(test)]
mod tests;
mod watchlist;

pub use conventions::{mark, marks};
pub use packs::{Pack, pack};
pub use probes::{Probe, Risk, object_probes, probes};
pub use samples::{changed_sample, sample, suffixed};
pub use solver::Solver;
