//! Splits and sorts manifests. They are parsed only to sort them; kubectl gets their own text.

mod declared;
mod document;
mod error;
mod hook;
mod order;
mod split;
#[cfg(test)]
mod tests;

pub use declared::{Declared, GeneratedField, Installation, Renders};
pub use document::Document;
pub use error::ManifestError;
pub use hook::Hook;
pub use order::{hooks_in_order, sort_for_install};
pub use split::{join, read};
