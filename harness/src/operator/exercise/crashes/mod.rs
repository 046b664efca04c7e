//! Kills the operator between two of its writes, and compares the end with that of an undisturbed copy.
//!
//! An admission policy lets the operator's pods make only the writes before that point. Their successors are free.

mod history;
mod outcome;
mod point;
mod policy;
mod trials;
mod write;

pub use history::{History, Recording};
pub use trials::Crashes;
