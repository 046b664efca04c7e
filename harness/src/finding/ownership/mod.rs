//! Who an object belongs to, and who changed it.

pub mod authors;
pub mod origin;
pub mod owners;
pub mod reactions;
pub mod user_edits;
