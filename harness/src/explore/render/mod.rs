//! Has Helm render configurations: many at once in a copy of the chart, or one on the chart itself.

mod batch;
mod command;
mod copy;
mod helm;
mod lint;
mod output;
mod printer;
mod replay;
mod request;
mod target;
#[cfg(test)]
pub(super) mod tests;

pub use batch::Batches;
pub use helm::{Helm, Work, write};
pub use output::{Rendering, Schemas};
pub use target::Target;
