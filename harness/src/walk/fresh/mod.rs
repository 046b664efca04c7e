//! `compareFresh`: the same package, installed on a second cluster.

pub mod compare;
pub mod needless;
pub mod second_cluster;
