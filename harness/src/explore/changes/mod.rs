//! What becomes of the old version's values in the new one.
//!
//! The templates say which keys to suspect, and renders of both versions say what each does.

mod broken;
mod compare;
mod defaults;
mod effect;
mod keys;
mod renames;
mod side;
mod wording;

pub use compare::{compare_manifests, compare_values};
