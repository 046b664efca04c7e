//! Commands, hooks, remarks and problems, within a step or between steps.

use crate::kube::HookOutcome;
use crate::record::{Clue, Status};
use crate::report::command::{Command, as_output};
use crate::report::document::outline::*;
use crate::report::phrases;
use crate::report::text::{capitalized, excerpt, headline, spelled};
use crate::report::walk::Item;
use crate::wording::{counted, listed};

/// Longer text starts folded.
pub const MAX_OPEN_LINES: usize = 16;

/// The limit for text that explains a failure.
pub fn max_lines(format: Format) -> usize {
    format.pick(60, 400)
}

pub fn items(items: &[Item], format: Format) -> Block {
    // Hook objects that do not run, such as ServiceAccounts, share one sentence.
    let (mut supporting, mut others) = (Vec::new(), Vec::new());
    for item in items {
        match item {
            Item::Hook(hook) if hook.outcome == HookOutcome::Created => supporting.push(&hook.id),
            _ => others.push(item),
        }
    }
    let groups = others.chunk_by(|a, b| a.command().and(b.command()).is_some());
    let groups = groups.map(|group| match group[0] {
        Item::Command(_) => commands(group.iter().filter_map(|item| item.command()), format),
        Item::Hook(hook) => message(&phrases::hook(hook)).into(),
        Item::Remark(sentence, text) => {
            let is_open = text.lines().count() <= MAX_OPEN_LINES;
            verbatim(text, max_lines(format)).folded(message(sentence), is_open)
        }
    });
    let count = spelled(supporting.len(), "supporting object");
    let created = match &supporting[..] {
        [] => String::new(),
        [only] => format!("{} was created as a hook.", phrases::named(only)),
        all => format!("{count} were created for the hooks: {}.", listed(all, 6)),
    };
    let created = message(&capitalized(&created));
    blocks![Block::Sequence(groups.collect()), created]
}

fn commands<'a>(commands: impl Iterator<Item = &'a Command>, format: Format) -> Block {
    if format == Format::Html {
        return Block::Sequence(commands.map(folded_command).collect()).styled("shell");
    }
    let transcripts = commands.map(|command| match command.succeeded() {
        true => command.transcript(Some(30)),
        false => command.transcript(Some(max_lines(format))),
    });
    Block::Code("console", transcripts.collect())
}

fn folded_command(command: &Command) -> Block {
    let mut result = (command.end).map_or("unfinished".into(), |(exit, _)| exit.to_string());
    if let lines @ 1.. = command.output.lines().count() {
        result = format!("{}, {result}", counted(lines, "line"));
    }
    let failed = !command.succeeded();
    let result = styled(if failed { "small failed" } else { "small" }, result);
    let output = Block::Code("console", command.result(Some(max_lines(Format::Html))));
    output.folded(spans![code(command.prompt().trim_end()), result], failed)
}

pub fn problem(problem: &str, status: Status, format: Format) -> Block {
    let (first, rest) = headline(problem);
    let content = blocks![
        message(&capitalized(first)),
        verbatim(rest, max_lines(format))
    ];
    content.styled(format!("callout {status}"))
}

pub fn clues(clues: &[Clue], format: Format) -> Block {
    let quote = |it: &Clue| {
        verbatim(&it.lines.join("\n"), max_lines(format)).folded(message(&phrases::clue(it)), true)
    };
    Block::Sequence(clues.iter().map(quote).collect())
}

/// Text that is not a command, and cannot be taken for one.
pub fn verbatim(text: &str, max_lines: usize) -> Block {
    let is_diff = text.lines().any(|line| line.starts_with("@@ "));
    let language = if is_diff { "diff" } else { "text" };
    Block::Code(language, as_output(&excerpt(text, max_lines)))
}
