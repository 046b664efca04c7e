//! Helm's values: their keys, how they merge, and the sets of them that are tried.

mod configuration;
mod key;
mod merge;
#[cfg(test)]
mod tests;

pub use configuration::{Circumstance, Configuration, Part, Setting, Trust};
pub use key::{Key, Segment};
pub use merge::{is_collection, is_truthy, leaves, merge, nested, remove, strings};
