//! Commands as a terminal showed them. Only a command starts a line with `$`.

use chrono::{DateTime, Utc};

use super::text::{clock, excerpt, printable};
use super::walk::Command;
use crate::model::Exit;

/// `$ command`; a script's later lines start with `>`, as a shell prompts for them.
pub fn prompt(line: &str) -> String {
    format!("$ {}\n", printable(line).trim_end().replace('\n', "\n> "))
}

/// Output in whole lines. One that could pass for a command or its end is moved in by a space.
pub fn output(text: &str) -> String {
    let mut shown = String::with_capacity(text.len() + 1);
    for line in printable(text).lines() {
        if line.starts_with('$') || line.starts_with("[exit ") {
            shown.push(' ');
        }
        shown.push_str(line);
        shown.push('\n');
    }
    shown
}

pub fn ending(end: Option<(Exit, DateTime<Utc>)>) -> String {
    match end {
        Some((exit, at)) => format!("[{exit} at {}]\n", clock(at)),
        None => "[unfinished: the record holds no end of this command]\n".into(),
    }
}

/// The command, at most about `most` lines of its output, and how it ended.
pub fn abridged(command: &Command, most: usize) -> String {
    // The command itself is never cut: it is printed as it was run.
    prompt(&command.line) + &output(&excerpt(&command.output, most)) + &ending(command.end)
}
