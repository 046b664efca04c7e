//! What is read first, in every output: the verdict, the worst findings, and what was not tested.

pub mod accepting;
mod coverage;
mod options;
pub mod top;
mod tried;
pub mod upgrade_notes;
mod users;
mod verdict;
