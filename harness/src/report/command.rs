//! Commands as a terminal showed them. Only a command starts a line with `$`.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};

use super::text::{brief_excerpt, clock, excerpt, printable};
use crate::record::{Entry, Event, Exit};

#[derive(Clone, Debug, Default)]
pub struct Command {
    pub line: String,
    pub output: String,
    pub end: Option<(Exit, DateTime<Utc>)>,
}

/// Commands can overlap, so they are collected by the number that their events carry.
pub fn collect(commands: &mut BTreeMap<u64, Command>, entry: &Entry) {
    match &entry.event {
        Event::CommandStarted { command, line } => {
            commands.entry(*command).or_default().line.clone_from(line);
        }
        Event::Output { command, text } if let Some(command) = commands.get_mut(command) => {
            command.output += text;
        }
        Event::CommandEnded { command, exit } if let Some(command) = commands.get_mut(command) => {
            command.end = Some((*exit, entry.at));
        }
        _ => {}
    }
}

impl Command {
    pub fn succeeded(&self) -> bool {
        self.end.is_some_and(|(exit, _)| exit.is_success())
    }

    /// `$ command`, never shortened. A script's later lines start with `>`, as in a shell.
    pub fn prompt(&self) -> String {
        let line = printable(&self.line).trim_end().replace('\n', "\n> ");
        format!("$ {line}\n")
    }

    /// The output, whole or in about `max_lines`, and how the command ended.
    pub fn result(&self, max_lines: Option<usize>) -> String {
        let end = match self.end {
            Some((exit, at)) => format!("[{exit} at {}]\n", clock(at)),
            None => "[unfinished: the record holds no end of this command]\n".into(),
        };
        let excerpt = max_lines.map(|max| match self.succeeded() {
            true => brief_excerpt(&self.output, max),
            false => excerpt(&self.output, max),
        });
        as_output(excerpt.as_ref().unwrap_or(&self.output)) + &end
    }

    pub fn transcript(&self, max_lines: Option<usize>) -> String {
        self.prompt() + &self.result(max_lines)
    }
}

/// Whole lines. One that looks like a command or an exit line is indented by a space.
pub fn as_output(text: &str) -> String {
    let line = |line: &str| match line.starts_with('$') || line.starts_with("[exit ") {
        true => format!(" {line}\n"),
        false => format!("{line}\n"),
    };
    printable(text).lines().map(line).collect()
}
