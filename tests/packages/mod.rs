//! Packages from every source, on both routes, and the steps around them.

pub mod fixtures;
mod helm;
pub mod kubectl;
mod parity;
mod real;
mod rendering;
pub mod shared;
mod sources;
pub mod steps;
