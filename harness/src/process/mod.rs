//! The only place that starts a program.

mod capture;
mod command;
mod commands;
mod env;
mod error;
mod group;
mod group_note;
mod relay;
mod runner;
mod terminal;

pub use capture::{clean_text, last_lines};
pub use command::Cmd;
pub use commands::{Commands, Output};
pub use env::Env;
pub use error::CommandError;
pub use group::Daemon;
pub use group_note::NotedGroup;
pub use runner::{Finished, ProcessError, Runner};
