//! Every check, passing and failing.

pub mod false_passes;
pub mod inventory;
pub mod objects;
pub mod redefined;
mod scripts;
pub mod time;
