//! Who an object belongs to, and who changed it.

mod authors;
mod owners;
mod reactions;
mod user_edits;

pub use owners::{Ownership, OwnershipEntry};
pub use user_edits::UserEdits;
