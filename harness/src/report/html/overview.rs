//! Pictures of the whole walk: its timeline, its CRDs and node labels, and its time.

use std::collections::{BTreeMap, BTreeSet};

use super::parts::{badge, bar, each, escape, message, paragraph, table};
use crate::model::{InventorySummary, Section, counted};
use crate::report::text::duration;
use crate::report::walk::{Step, Walk};
use crate::report::words;

const ROWS_SHOWN: usize = 60;
/// With more steps than this, a column has room only for the number.
const NAMED_STEPS: usize = 7;

pub fn timeline(walk: &Walk) -> String {
    if walk.started_steps().next().is_none() {
        return String::new();
    }
    let rows = each(&walk.steps, |step| {
        let (number, name) = (step.number, escape(&step.title()));
        let (name, span) = match step.began {
            Some(began) => (
                format!("<a href=\"#step-{number}\">{name}</a>"),
                bar(
                    step.status,
                    began / walk.seconds,
                    step.seconds / walk.seconds,
                ) + &format!("<small>{}</small>", duration(step.seconds)),
            ),
            None => (name, String::new()),
        };
        format!(
            "<li><span class=\"number\">{number}</span><div><strong>{name}</strong>\
             <p>{}</p></div><div class=\"span\">{span}</div>{}</li>\n",
            message(&words::saw(walk, step)),
            badge(step.status)
        )
    });
    format!("<ol class=\"timeline\">{rows}</ol>\n")
}

/// CRD generations and node labels after each step.
pub fn across_steps(walk: &Walk) -> String {
    let main = walk
        .steps
        .iter()
        .filter(|s| s.info.section != Section::Setup);
    let summaries = main.filter_map(|step| Some((step, &step.inventory.as_ref()?.summary)));
    let summaries: Vec<_> = summaries.collect();
    let empty = InventorySummary::default();
    let baseline = walk.baseline.as_ref().unwrap_or(&empty);
    figures("Generation of each CRD", baseline, &summaries, |s| &s.crds)
        + &figures("Node labels added", baseline, &summaries, |s| {
            &s.node_labels
        })
}

/// A row for each name whose figure ever differs from the baseline's. A figure that a step moved
/// stands out.
fn figures<T: PartialEq + std::fmt::Display>(
    heading: &str,
    baseline: &InventorySummary,
    summaries: &[(&Step, &InventorySummary)],
    of: impl Fn(&InventorySummary) -> &BTreeMap<String, T>,
) -> String {
    let mut names = BTreeSet::new();
    for (_, summary) in summaries {
        for (one, other) in [(of(summary), of(baseline)), (of(baseline), of(summary))] {
            let moved = one.iter().filter(|(name, n)| other.get(*name) != Some(n));
            names.extend(moved.map(|(name, _)| name));
        }
    }
    if names.is_empty() {
        return String::new();
    }
    let rows = each(names.iter().take(ROWS_SHOWN), |name| {
        let mut last = of(baseline).get(*name);
        let cells = each(summaries, |(_, summary)| {
            let now = of(summary).get(*name);
            let (class, text) = match (std::mem::replace(&mut last, now), now) {
                (None, None) => ("none", "·".into()),
                (Some(_), None) => ("removed", "gone".into()),
                (None, Some(now)) => ("added", now.to_string()),
                (Some(was), Some(now)) if was != now => ("changed", now.to_string()),
                (Some(_), Some(now)) => ("same", now.to_string()),
            };
            format!("<td><span class=\"{class}\">{text}</span></td>")
        });
        let name = if name.is_empty() { "(no prefix)" } else { name };
        format!("<tr><td><code>{}</code></td>{cells}</tr>\n", escape(name))
    });
    let head = each(summaries, |(step, _)| {
        let (number, name) = (step.number, escape(&step.info.name));
        let label = match summaries.len() {
            ..=NAMED_STEPS => format!("{number}. {name}"),
            _ => number.to_string(),
        };
        format!("<th><a href=\"#step-{number}\" title=\"{name}\">{label}</a></th>")
    });
    let hidden = names.len().checked_sub(ROWS_SHOWN).filter(|n| *n > 0);
    let hidden = each(hidden, |count| {
        paragraph(&format!(
            "The table leaves out {}.",
            counted(count, "more row")
        ))
    });
    format!(
        "<div class=\"frame\"><table class=\"figures\"><thead><tr><th>{heading}</th>{head}</tr>\
         </thead><tbody>\n{rows}</tbody></table></div>\n{hidden}"
    )
}

pub fn time_spent(walk: &Walk) -> String {
    let rows = words::time_spent(walk).into_iter().map(|share| {
        vec![
            escape(share.work),
            bar("", 0.0, share.percent / 100.0),
            duration(share.seconds),
            format!("{:.0}%", share.percent),
        ]
    });
    table("time", &[], rows)
}
