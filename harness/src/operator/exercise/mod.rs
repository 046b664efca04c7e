//! Exercises an operator with copies of a user's object, and compares each with undisturbed ones.

mod baseline;
mod bench;
mod children;
mod controls;
mod copies;
mod course;
mod crashes;
mod edits;
mod fault;
mod kubectl;
mod odd_values;
mod operator_crash;
mod removal;
mod schedule;
mod seen;

pub use fault::Fault;
pub use schedule::run;
