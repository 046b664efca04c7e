//! The rules, on what real tools do. Their finer points are tested in their own files.
//! The walks are in tests/findings.

mod blame;
pub mod cases;
mod data;
mod deletes;
mod faults;
pub mod gitops;
pub mod limits;
pub mod simulation;
mod stack;
mod subjects;
mod upgrade_aftermath;
mod upgrades;
pub mod walks;
