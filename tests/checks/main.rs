//! Every check, passing and failing, against a real API server.

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/walk.rs"]
mod walk;

#[macro_use]
mod cases;

mod false_passes;
mod inventory;
mod objects;
mod on_kind;
mod redefined;
mod time;
