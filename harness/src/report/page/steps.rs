//! Each step: its action, commands, checks and changes.

use super::items::{MAX_OPEN_LINES, clues, items, max_lines, problem, verbatim};
use crate::kube::Change;
use crate::record::{ActionInfo, Operation, Status, Truth};
use crate::report::document::outline::*;
use crate::report::phrases;
use crate::report::text::{brief_excerpt, excerpt, truncated};
use crate::report::walk::{Step, Walk};
use crate::wording::{listed, sentence};

pub fn sections(walk: &Walk, format: Format) -> Block {
    let cards = walk.started_steps().map(|step| card(walk, step, format));
    Block::Sequence(cards.collect()).styled("steps")
}

fn card(walk: &Walk, step: &Step, format: Format) -> Block {
    let badge = format.pick(None, Some(status(step.end.status)));
    let heading = spans!["Step ", text(step.number), ": ", step.title(), badge];
    let mut outcome = text(phrases::outcome("The step", &step.end));
    if step.end.status != Status::Passed {
        outcome = strong(outcome);
    }
    let summary = spans![sentence(&describe_action(walk, step)), " ", outcome];
    // The top of the report has the clues of the step that failed the walk.
    let is_at_the_top = (walk.failed_step()).is_some_and(|it| it.number == step.number);
    let details = blocks![
        (step.end.problem.as_ref()).map(|it| problem(it, step.end.status, format)),
        (!is_at_the_top).then(|| clues(&step.clues, format)),
        items(&step.items, format),
        checks(step, format),
        (step.inventory.as_ref()).map(|inventory| changes(&inventory.changes, format)),
    ];
    let content = blocks![
        step.info.note.clone().map(Block::Prose),
        details.folded(summary, step.end.status != Status::Passed),
    ];
    let section = content.section(format!("step-{}", step.number), heading);
    section.styled("card")
}

/// A Markdown cell holds one line, so there the lines of a failed check, or of one with gaps, follow the table.
fn checks(step: &Step, format: Format) -> Block {
    let rows = step.checks.iter().map(|check| {
        let lines: Vec<_> = check.seen.lines().map(str::trim).collect();
        let one_line = truncated(&lines.join("; ").replace(":; ", ": "));
        vec![
            text(truncated(&check.expected)),
            text(format.pick(one_line, excerpt(&check.seen, 64))),
            badge(phrases::truth(check.truth), check.truth != Truth::True),
        ]
    });
    let mut blocks = vec![table(&["Expected", "Seen", "Check"], rows).styled("checks")];
    for check in step.checks.iter().filter(|_| format == Format::Markdown) {
        let is_notable = check.truth != Truth::True || !check.gaps.is_empty();
        if is_notable && check.seen.trim_end().contains('\n') {
            let intro = format!("In full, the check “{}” saw:", truncated(&check.expected));
            blocks.push(verbatim(&check.seen, max_lines(format)).folded(message(&intro), true));
        }
    }
    Block::Sequence(blocks)
}

fn changes(changes: &[Change], format: Format) -> Block {
    let summary = sentence(&phrases::changes(changes));
    let list = brief_excerpt(&phrases::change_list(changes), format.pick(60, 1000));
    let is_open = list.lines().count() <= MAX_OPEN_LINES;
    Block::Code("diff", list).folded(spans![strong("Changes."), " ", summary], is_open)
}

/// `Installed old 1.0.0 through kubectl`.
pub fn describe_action(walk: &Walk, step: &Step) -> String {
    if step.started.is_none() {
        return "Not run".into();
    }
    let Some(action) = &step.info.action else {
        return "Only looked".into();
    };
    let mut action = action.clone();
    if let [(operation, key)] = &step.prepared[..] {
        (action.operation, action.target) = (*operation, Some(key.clone()));
    }
    let (plain, past) = match action.operation {
        Operation::Hooks if !walk.runs_containers() => ("simulate", "Simulated"),
        operation => operation.verbs(),
    };
    // Checks run only after an action that succeeded.
    let done = step.end.status == Status::Passed || step.unmet_checks().next().is_some();
    let object = object(walk, step, &action);
    match (done, action.expects_refusal) {
        (_, true) => format!("Tried to {plain} {object}, expecting a refusal"),
        (false, false) => format!("Tried to {plain} {object}"),
        (true, false) if action.compare_fresh && step.end.status == Status::Passed => {
            format!("{past} {object}, and compared that with a fresh install")
        }
        (true, false) => format!("{past} {object}"),
    }
}

fn object(walk: &Walk, step: &Step, action: &ActionInfo) -> String {
    let target = action.target.as_deref().unwrap_or("the package");
    if let Some(explored) = &step.explored {
        let against = explored.against.iter().map(|it| format!(", against {it}"));
        return explored.title() + &String::from_iter(against);
    }
    match action.operation {
        Operation::Run => return "a script".into(),
        Operation::Apply | Operation::Remove | Operation::Patch => return target.into(),
        _ => {}
    }
    let package = walk.package(target);
    let title = |key: &String| walk.package(key).map_or(key.clone(), |it| it.title());
    let mut text = match package.filter(|package| package.version.is_some()) {
        _ if !step.acted_on.is_empty() => listed(step.acted_on.iter().map(title), 8),
        Some(package) => package.title(),
        None if action.target.is_some() => format!("package {target}"),
        None => target.into(),
    };
    if action.operation == Operation::Hooks {
        let phase = action.phase.map(|phase| format!("{phase} "));
        return format!("the {}hooks of {text}", phase.unwrap_or_default());
    }
    if action.operation == Operation::Reapply {
        text += " again";
    }
    match package {
        _ if action.scripted => text += " with a script",
        _ if matches!(
            action.operation,
            Operation::Restart | Operation::Explore | Operation::Exercise
        ) => {}
        Some(package) => text += &format!(" through {}", package.via),
        None => {}
    }
    if action.without_hooks {
        text += ", without hooks";
    }
    text
}
