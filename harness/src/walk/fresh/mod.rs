//! `compareFresh`: the same package, installed on a second cluster.

pub mod compare;
pub mod second_cluster;
