//! What to change in a custom resource, from its manifest and its CRD's schema. No I/O, and no chance.

mod conventions;
mod edit;
mod fields;
mod order;
mod samples;
#[cfg(test)]
mod tests;

pub use edit::Edit;
pub use order::Plan;
