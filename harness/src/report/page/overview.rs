//! Tables over the whole walk: its CRDs and node labels, and its time.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::iter::once;

use super::timeline::step_link;
use crate::kube::InventorySummary;
use crate::record::{Section, Work};
use crate::report::document::outline::*;
use crate::report::text::{duration, excess};
use crate::report::walk::Walk;
use crate::wording::shown_of;

const MAX_ROWS: usize = 60;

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
    let shown = names.iter().take(shown_of(names.len(), MAX_ROWS));
    let rows = shown.map(|&name| {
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
