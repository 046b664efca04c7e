//! Packages from every source, on both routes, and the steps around them.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/walk.rs"]
mod walk;

mod fixtures;
mod helm;
mod kubectl;
mod parity;
mod real;
mod rendering;
mod sources;
mod steps;
