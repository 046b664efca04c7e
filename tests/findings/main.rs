//! Every rule, raised and narrowly missed, against a real API server. The walks are in scenarios/.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/walk.rs"]
mod walk;

mod all;
mod blame;
mod deletes;
mod fail_on;
mod faults;
mod found;
mod on_kind;
mod subjects;
mod upgrades;
