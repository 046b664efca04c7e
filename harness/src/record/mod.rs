//! Appends events to a walk's record, masked, and reads them back.

mod read;
#[cfg(test)]
mod samples;
mod write;

#[cfg(test)]
pub use read::parse;
pub use read::read;
pub use write::{Observer, Recorder};

pub const FILE_NAME: &str = "events.jsonl";
