//! Packages from every source, on both routes, and the steps around them.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/walk.rs"]
mod walk;

mod all;
mod fixtures;
mod helm;
mod kubectl;
mod parity;
mod real;
mod rendering;
mod shared;
mod sources;
mod steps;
