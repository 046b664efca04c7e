//! Splits and sorts manifests. They are parsed only to sort them; kubectl gets their own text.

pub mod argocd;
pub mod chart;
mod contents;
mod declared;
mod document;
mod error;
mod further_renders;
mod order;
mod scopes;
mod split;
mod stateless;
#[cfg(test)]
mod tests;
pub mod versions;

pub use contents::Contents;
pub use declared::{ChartFacts, Compared, Declared, GeneratedField, Installation, Variation};
pub use document::Document;
pub use error::ManifestError;
pub use further_renders::{FurtherRenders, differs_beyond_generated};
pub use order::{hooks_in_order, sort_for_install, sync_rank};
pub use scopes::Scopes;
pub use split::{join, read, read_all, split};
pub use stateless::is_stateless;
