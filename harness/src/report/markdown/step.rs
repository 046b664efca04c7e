//! The section of one step.

use super::page::{Page, escape, prose};
use crate::model::{Status, Truth};
use crate::report::text::{closed, cut_line, excerpt, headline, is_diff};
use crate::report::transcript;
use crate::report::walk::{Check, Item, Step, Walk};
use crate::report::words::{self, Passage};

const OUTPUT_LINES: usize = 30;
/// For what failed, and for a step's changes.
const DETAIL_LINES: usize = 60;
const FOLDED_KEYS: usize = 5;

pub fn write(page: &mut Page, walk: &Walk, step: &Step) {
    page.block(&format!(
        "## Step {}: {}",
        step.number,
        escape(&step.title())
    ));
    page.block(&prose(step.info.note.as_deref().unwrap_or_default()));
    let outcome = words::outcome("The step", step.status, step.seconds);
    let did = escape(&closed(&words::did(walk, step)));
    match step.status {
        Status::Passed => page.block(&format!("{did} {outcome}")),
        _ => page.block(&format!("{did} **{outcome}**")),
    }
    if let Some(text) = &step.problem {
        problem(page, text);
    }
    items(page, walk, &step.items);
    checks(page, &step.checks);
    if let Some(inventory) = &step.inventory {
        let sentence = closed(&words::describe_changes(&inventory.changes));
        page.block(&format!("**Changes.** {}", escape(&sentence)));
        let list = words::change_list(&inventory.changes, FOLDED_KEYS);
        page.fence("diff", &excerpt(&list, DETAIL_LINES));
    }
}

pub fn problem(page: &mut Page, problem: &str) {
    let (first, rest) = headline(problem);
    page.text(first);
    verbatim(page, rest, DETAIL_LINES);
}

pub fn items(page: &mut Page, walk: &Walk, items: &[Item]) {
    for passage in words::passages(walk, items) {
        match passage {
            Passage::Commands(commands) => {
                let blocks = commands.iter().map(|command| {
                    let fine = command.end.is_some_and(|(exit, _)| exit.is_success());
                    transcript::abridged(command, if fine { OUTPUT_LINES } else { DETAIL_LINES })
                });
                page.fence("console", &blocks.collect::<String>());
            }
            Passage::Remark(sentence, text) => {
                page.text(&sentence);
                verbatim(page, text, DETAIL_LINES);
            }
        }
    }
}

/// Text that is not a command, and cannot be taken for one.
pub fn verbatim(page: &mut Page, text: &str, most: usize) {
    let language = if is_diff(text) { "diff" } else { "text" };
    page.fence(language, &transcript::output(&excerpt(text, most)));
}

fn checks(page: &mut Page, checks: &[Check]) {
    let rows = checks.iter().map(|check| {
        let result = match check.truth {
            Truth::True => words::truth(check.truth).to_owned(),
            truth => format!("**{}**", words::truth(truth)),
        };
        let seen = check.seen.lines().map(str::trim).collect::<Vec<_>>();
        let seen = cut_line(&seen.join("; ").replace(":; ", ": "));
        vec![escape(&cut_line(&check.expected)), escape(&seen), result]
    });
    page.table(&["Expected", "Seen", "Check"], rows);
    for check in checks.iter().filter(|check| check.truth != Truth::True) {
        if check.seen.trim_end().contains('\n') {
            page.text(&format!(
                "In full, the check “{}” saw:",
                cut_line(&check.expected)
            ));
            verbatim(page, &check.seen, DETAIL_LINES);
        }
    }
}
