//! Every check, passing and failing, against a real API server.

#[macro_use]
mod cases;

mod availability_on_kind;
pub mod false_passes;
pub mod inventory;
pub mod objects;
mod on_kind;
pub mod redefined;
mod scripts;
pub mod time;
