//! What was run, and what came of each step.

use indexmap::IndexSet;

use super::steps::describe_action;
use crate::kube::Change;
use crate::record::{Operation, Severity, Status};
use crate::report::document::outline::*;
use crate::report::phrases;
use crate::report::text::{capitalized, duration, gist, spelled};
use crate::report::walk::{Step, Walk};
use crate::wording::{in_backticks, sentence};

pub fn section(walk: &Walk, format: Format) -> Block {
    // Never zero, since it is divided by.
    let total = walk.end.seconds.max(0.001);
    let rows = walk.steps.iter().map(|step| {
        let (end, result) = (&step.end, status(step.end.status));
        let time = spans![format.pick(", ", " "), duration(end.seconds)];
        let time = step.started.map(|_| time);
        let bar = (step.started).map(|start| Inline::Bar(start / total, end.seconds / total));
        vec![
            step_link(step),
            text(describe_action(walk, step)),
            message(&describe_result(walk, step)),
            styled(end.status, spans![result, styled("small", time), bar]),
        ]
    });
    let head = ["Step", "What was done", "What came of it", "Result"];
    let time = duration(walk.end.seconds);
    let place = (walk.kubernetes().zip(walk.provider)).map(|(version, provider)| {
        format!("The walk took {time}, on Kubernetes {version} from the {provider} provider.")
    });
    blocks![
        walk.info.about.clone().map(Block::Prose),
        place.map(text),
        walk.any_step_started().then(|| table(&head, rows)),
    ]
    .section("timeline", "What was run")
}

pub fn step_link(step: &Step) -> Inline {
    let name = spans![text(step.number), ". ", step.title()];
    match step.started {
        Some(_) => link(format!("#step-{}", step.number), name),
        None => name,
    }
}

/// The step's problem, else its worst finding, else what it achieved. Then the other rules that it raised.
fn describe_result(walk: &Walk, step: &Step) -> String {
    let raised = Vec::from_iter(walk.raised_in(step));
    let harmful = (raised.iter()).filter(|it| it.finding.severity > Severity::Note);
    let harmful = harmful.map(|it| &it.as_raised);
    let refusal = walk.refusal_of(step);
    let worst = refusal.or(harmful.rev().max_by_key(|it| it.severity));
    let (result, told) = match (&step.end.problem, worst) {
        (Some(problem), _) if refusal.is_none() => (gist(problem), None),
        (_, Some(finding)) => (first_clause(&finding.message).into(), Some(&finding.rule)),
        _ => (achievement(step), None),
    };
    let rules = raised.iter().map(|it| &walk.first_cause(it).finding.rule);
    let rules = IndexSet::<_>::from_iter(rules.filter(|&rule| Some(rule) != told));
    match rules.is_empty() {
        true => sentence(&result),
        false => format!("{} See {}.", sentence(&result), in_backticks(rules, 6)),
    }
}

/// The finding's own section has the rest.
fn first_clause(message: &str) -> &str {
    message.split_once("; ").map_or(message, |(first, _)| first)
}

fn achievement(step: &Step) -> String {
    let Some(inventory) = &step.inventory else {
        return String::new();
    };
    let action = step.info.action.as_ref();
    let done = match step.operation() {
        _ if action.is_some_and(|it| it.expects_refusal) => "It was refused, as expected",
        _ if (step.explored.iter()).any(|it| it.reach.configurations == 0) => "No option was tried",
        Some(Operation::Explore | Operation::Exercise) => "No fault above a note showed",
        _ if inventory.changes.is_empty() && step.checks.is_empty() => "Nothing changed",
        Some(Operation::Install | Operation::Upgrade | Operation::Rollback) => "It went through",
        Some(Operation::Restart) => "The pods came back",
        Some(Operation::Test) => "The tests passed",
        Some(Operation::Delete) => "It was uninstalled",
        _ => "",
    };
    // Of a package's step, only what reaches beyond the package is news.
    let is_news = |it: &&Change| done.is_empty() || it.id.kind() == "crd" || it.id.is_node_state();
    let news = Vec::from_iter(inventory.changes.iter().filter(is_news).cloned());
    let mut sentences = vec![done.to_owned()];
    sentences.extend(step.verified.map(|it| phrases::verified(it).into()));
    sentences.extend((!news.is_empty()).then(|| phrases::changes(&news)));
    if !step.checks.is_empty() && step.end.status == Status::Passed {
        sentences.push(capitalized(&spelled(step.checks.len(), "check")) + " held");
    }
    sentences.retain(|it| !it.is_empty());
    sentences.join(". ")
}
