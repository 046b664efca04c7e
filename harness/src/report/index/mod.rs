//! The index over many walks: scenarios against Kubernetes versions and dates.

mod entry;
mod news;
mod overview;
mod page;

pub use entry::IndexEntry;
pub use page::{index_html, index_markdown};
