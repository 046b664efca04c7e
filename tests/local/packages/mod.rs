//! Packages from every source, on both routes, and the steps around them.

pub mod helm;
pub mod kubectl;
mod real;
pub mod rendering;
pub mod shared;
mod sources;
pub mod steps;
