//! The rules that need containers. The walks are in tests/findings.

mod cases;
mod containers;
mod failures;
pub mod operator;
