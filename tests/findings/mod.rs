//! Every rule, raised and narrowly missed, against a real API server. The walks are in scenarios/.

mod blame;
mod deletes;
mod fail_on;
mod faults;
pub mod found;
mod on_kind;
mod subjects;
mod upgrades;
pub mod walks;
