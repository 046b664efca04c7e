//! Runs a step's checks on the cluster.

pub mod availability;
pub mod in_order;
pub mod network_policies;
pub mod polled;
pub mod span;
