//! Turns a record into what people and programs read. No I/O and no clock: the same entries give
//! the same bytes.

mod diff;
mod fold;
mod html;
mod index;
mod json;
mod junit;
mod log;
mod markdown;
#[cfg(test)]
mod tests;
mod text;
mod transcript;
mod walk;
mod words;

pub use diff::diff;
pub use html::html;
pub use index::{IndexEntry, index_html, index_markdown};
pub use json::result_json;
pub use junit::junit;
pub use log::{LogWriter, log};
pub use markdown::markdown;
pub use text::{duration, excerpt, one_line, printable};
pub use walk::Walk;
