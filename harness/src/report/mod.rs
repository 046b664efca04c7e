//! Turns a record into what people and programs read. No I/O and no clock: the same entries give
//! the same bytes.
//!
//! `reader` builds a [`Walk`] from the record. `page` and `index` decide what a report says, as an
//! outline, which `document` writes. They and the terminal all start with the `summary`.

mod actions;
mod command;
mod diff;
mod document;
mod index;
mod json;
mod junit;
mod log;
mod page;
mod phrases;
mod reader;
mod summary;
#[cfg(test)]
mod tests;
mod text;
mod walk;

pub use diff::{Pair, diff, diff_runs, pairs, regressions};
pub use index::{IndexEntry, index_html, index_markdown};
pub use json::result_json;
pub use junit::junit;
pub use log::{LogWriter, log};
pub use page::{html, markdown};
pub use phrases::quote_clues;
pub use summary::accepting::{HOW_TO_ACCEPT, unused_acceptances};
pub use summary::top::Headline;
pub use text::{duration, excerpt, one_line, printable};
pub use walk::Walk;
