//! Tables over the whole walk: its timeline, its CRDs and node labels, and its time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::iter::once;

use super::steps::describe_action;
use crate::model::{InventorySummary, Section, Status, Work, listed};
use crate::report::outline::{
    Block, Format, Inline, blocks, code, link, message, spans, status, styled, table, text,
};
use crate::report::phrases;
use crate::report::text::{duration, excess, sentence, summary};
use crate::report::walk::{Step, Walk};

const MAX_ROWS: usize = 60;

pub fn timeline(walk: &Walk, format: Format) -> Block {
    // Never zero, since it is divided by.
    let total = walk.end.seconds.max(0.001);
    let rows = walk.steps.iter().map(|step| {
        let (end, result) = (&step.end, status(step.end.status));
        let time = spans![format.pick(", ", " "), duration(end.seconds)];
        let time = (end.status != Status::Skipped).then_some(time);
        let bar = (step.started).map(|start| Inline::Bar(start / total, end.seconds / total));
        vec![
            step_link(step),
            text(describe_action(walk, step)),
            message(&describe_result(walk, step)),
            styled(end.status, spans![result, styled("small", time), bar]),
        ]
    });
    let head = ["Step", "What the walk did", "What it saw", "Result"];
    table(&head, rows).section("timeline", "The answer in brief")
}

fn step_link(step: &Step) -> Inline {
    let name = spans![text(step.number), ". ", step.title()];
    match step.started {
        Some(_) => link(format!("#step-{}", step.number), name),
        None => name,
    }
}

/// The step's problem, else its changes, and the findings that it raised.
fn describe_result(walk: &Walk, step: &Step) -> String {
    let mut sentences = Vec::new();
    if let Some(problem) = &step.end.problem {
        sentences.push(summary(problem));
    } else if let Some(inventory) = &step.inventory {
        let refused = step.info.action.as_ref().is_some_and(|a| a.expects_refusal);
        if refused && step.end.status == Status::Passed {
            sentences.push("It was refused".into());
        }
        sentences.push(phrases::changes(&inventory.changes));
    }
    let raised = walk
        .findings
        .iter()
        .filter(|it| step.raised.contains(&it.finding.number));
    let causes = BTreeSet::from_iter(raised.map(|it| walk.first_cause(it).finding.number));
    match &Vec::from_iter(causes)[..] {
        [] => {}
        [only] => sentences.push(format!("See finding {only}")),
        all => sentences.push(format!("See findings {}", listed(all, 6))),
    }
    sentences.iter().map(|text| sentence(text) + " ").collect()
}

/// CRD generations and node labels after each step.
pub fn after_each_step(walk: &Walk) -> Block {
    blocks![
        figures(walk, "Generation of each CRD", |summary| &summary.crds),
        figures(walk, "Node labels added", |summary| &summary.node_labels),
    ]
    .section("across", "After each step")
}

/// A row for each name whose figure ever differs from the baseline's, and a column for each step.
fn figures<T: PartialEq + Display>(
    walk: &Walk,
    heading: &str,
    of: fn(&InventorySummary) -> &BTreeMap<String, T>,
) -> Block {
    let steps = (walk.started_steps()).filter(|step| step.info.section != Section::Setup);
    let columns = steps.filter_map(|step| Some((step, of(&step.inventory.as_ref()?.summary))));
    let columns: Vec<_> = columns.collect();
    let empty = BTreeMap::new();
    let baseline = walk.baseline.as_ref().map_or(&empty, of);
    let mut names = BTreeSet::new();
    for (_, figures) in &columns {
        let all = figures.keys().chain(baseline.keys());
        names.extend(all.filter(|name| figures.get(*name) != baseline.get(*name)));
    }
    let rows = names.iter().take(MAX_ROWS).map(|&name| {
        let mut last = baseline.get(name);
        let cells = columns.iter().map(|(_, figures)| {
            let now = figures.get(name);
            match (std::mem::replace(&mut last, now), now) {
                (None, None) => styled("none", "·"),
                (Some(_), None) => styled("removed", "gone"),
                (None, Some(now)) => styled("added", text(now)),
                (Some(was), Some(now)) if was != now => styled("changed", text(now)),
                (Some(_), Some(now)) => styled("same", text(now)),
            }
        });
        let name = code(if name.is_empty() { "(no prefix)" } else { name });
        once(name).chain(cells).collect()
    });
    let head = once(text(heading)).chain(columns.iter().map(|(step, _)| step_link(step)));
    let hidden = excess(names.len(), MAX_ROWS, "more row");
    blocks![
        Block::Table(head.collect(), rows.collect()).styled("figures"),
        hidden.map(|rows| text(format!("The table leaves out {rows}."))),
    ]
}

/// The longest first.
pub fn time_spent(walk: &Walk) -> Block {
    let measured: f64 = walk.spent.values().sum();
    let total = walk.end.seconds.max(measured);
    let spent = walk.spent.iter().filter(|(_, seconds)| **seconds >= 0.0005);
    let mut spent: Vec<_> = spent.map(|(work, s)| (label(*work), *s)).collect();
    spent.sort_by(|a, b| b.1.total_cmp(&a.1));
    if measured > 0.0 && total - measured >= total / 100.0 {
        spent.push(("Everything else", total - measured));
    }
    let rows = spent.into_iter().map(|(work, seconds)| {
        let share = seconds / total;
        let time = styled("note", spans![duration(seconds), Inline::Bar(0.0, share)]);
        vec![work.into(), time, text(format!("{:.0}%", share * 100.0))]
    });
    table(&["Work", "Time", "Share"], rows).section("time", "Where the time went")
}

fn label(work: Work) -> &'static str {
    match work {
        Work::Cluster => "Starting the cluster",
        Work::Render => "Rendering packages",
        Work::Action => "The steps' actions",
        Work::Checks => "Checks",
        Work::Inventory => "Settling and inventory",
        Work::CompareFresh => "Comparing with a fresh install",
        Work::Diagnostics => "Collecting diagnostics",
        Work::Teardown => "Deleting the cluster",
    }
}
