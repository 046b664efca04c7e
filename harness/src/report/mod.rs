//! Turns a record into what people and programs read. No I/O and no clock: the same entries give
//! the same bytes.
//!
//! `reader` builds a [`Walk`] from the record. `page` and `index` decide what a report says, as an
//! `outline`, which `markdown` and `html` write.

mod accepting;
mod actions;
mod command;
mod coverage;
mod diff;
mod html;
mod index;
mod json;
mod junit;
mod log;
mod markdown;
mod outline;
mod page;
mod phrases;
mod reader;
#[cfg(test)]
mod tests;
mod text;
mod top;
mod tried;
mod verdict;
mod walk;

pub use accepting::{HOW_TO_ACCEPT, unused_acceptances};
pub use diff::{Pair, diff, diff_runs, pairs, regressions};
pub use index::{IndexEntry, index_html, index_markdown};
pub use json::result_json;
pub use junit::junit;
pub use log::{LogWriter, log};
pub use page::{html, markdown};
pub use phrases::quote_clues;
pub use text::{duration, excerpt, one_line, printable};
pub use top::Headline;
pub use walk::Walk;
