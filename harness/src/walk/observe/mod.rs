//! What a step changed on the cluster.

pub mod audit_trail;
pub mod inventory;
pub mod observed;
pub mod settle;
