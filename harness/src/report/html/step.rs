//! One step: its commands, checks and changes.

use super::parts::{badge, diff, each, escape, fold, message, paragraph, prose, table, verbatim};
use crate::model::{Status, counted};
use crate::report::text::{closed, cut_line, duration, excerpt, headline, is_diff};
use crate::report::transcript;
use crate::report::walk::{Check, Command, Inventory, Item, Step, Walk};
use crate::report::words::{self, Passage};

/// Output is folded here, so there is room for more than in Markdown.
const OUTPUT_LINES: usize = 400;
const CHANGE_LINES: usize = 1000;
/// Longer text starts folded.
const OPEN_LINES: usize = 16;
const FOLDED_KEYS: usize = 5;

pub fn step(walk: &Walk, step: &Step) -> String {
    let mut html = format!(
        "<article class=\"card step\" id=\"step-{number}\"><h3><span class=\"number\">{number}</span>\
         <span class=\"name\">{}</span><small>{}</small>{}</h3>\n",
        escape(&step.title()),
        duration(step.seconds),
        badge(step.status),
        number = step.number,
    );
    html += &prose(step.info.note.as_deref());
    html += &paragraph(&closed(&words::did(walk, step)));
    html += &each(&step.problem, |text| problem(step.status, text));
    html += &items(walk, &step.items);
    html += &checks(&step.checks);
    html += &each(&step.inventory, changes);
    html + "</article>\n"
}

pub fn problem(status: Status, text: &str) -> String {
    let (first, rest) = headline(text);
    let (first, rest) = (paragraph(first), quoted(rest));
    format!("<div class=\"callout {status}\">{first}{rest}</div>\n")
}

pub fn items(walk: &Walk, items: &[Item]) -> String {
    each(words::passages(walk, items), |passage| match passage {
        Passage::Commands(run) => format!("<div class=\"shell\">{}</div>\n", each(run, command)),
        Passage::Remark(sentence, text) if text.trim().is_empty() => paragraph(&sentence),
        Passage::Remark(sentence, text) => {
            let open = text.lines().count() <= OPEN_LINES;
            fold("", &message(&sentence), &quoted(text), open)
        }
    })
}

fn quoted(text: &str) -> String {
    let text = transcript::output(&excerpt(text, OUTPUT_LINES));
    if is_diff(&text) {
        diff(&text)
    } else {
        verbatim(&text)
    }
}

fn command(command: &Command) -> String {
    let fine = command.end.is_some_and(|(exit, _)| exit.is_success());
    let mut ending = command
        .end
        .map_or("unfinished".into(), |end| end.0.to_string());
    let lines = command.output.lines().count();
    if lines > 0 {
        ending = format!("{}, {ending}", counted(lines, "line"));
    }
    let summary = format!(
        "<code>{}</code><small class=\"{}\">{ending}</small>",
        escape(transcript::prompt(&command.line).trim_end()),
        if fine { "" } else { "failed" }
    );
    let output = transcript::output(&excerpt(&command.output, OUTPUT_LINES));
    let output = verbatim(&(output + &transcript::ending(command.end)));
    fold("command", &summary, &output, !fine)
}

fn checks(checks: &[Check]) -> String {
    let rows = checks.iter().map(|check| {
        vec![
            escape(&cut_line(&check.expected)),
            escape(excerpt(&check.seen, OPEN_LINES * 4).trim_end()),
            badge(words::truth(check.truth)),
        ]
    });
    table("checks", &["Expected", "Seen", "Check"], rows)
}

fn changes(inventory: &Inventory) -> String {
    let sentence = escape(&closed(&words::describe_changes(&inventory.changes)));
    let sentence = format!("<strong>Changes.</strong> {sentence}");
    if inventory.changes.is_empty() {
        return format!("<p>{sentence}</p>\n");
    }
    let list = excerpt(
        &words::change_list(&inventory.changes, FOLDED_KEYS),
        CHANGE_LINES,
    );
    let open = list.lines().count() <= OPEN_LINES;
    fold("", &sentence, &diff(&list), open)
}
