//! What was left in the cluster after the last step, and the clean-up.

use indexmap::IndexMap;

use super::items::items;
use crate::kube::Id;
use crate::record::Status;
use crate::report::document::outline::*;
use crate::report::phrases::{collapsed, diagnostics, kubeconfig, prefix, rank, tally, teardown};
use crate::report::text::{excess, spelled};
use crate::report::walk::Walk;
use crate::wording::shown_of;

/// More keys of node state than this under one prefix become one row.
const MAX_KEYS: usize = 3;

pub fn section(walk: &Walk, format: Format) -> Block {
    let (rows, max_rows) = (leftover_rows(walk), format.pick(30, 200));
    let max_rows = shown_of(rows.len(), max_rows);
    let hidden = excess(rows.len(), max_rows, "more row");
    let hidden = hidden.map(|rows| format!("The table leaves out {rows}; `events.jsonl` has all."));
    let head = ["What remained", "Appeared in", "Written by"];
    blocks![
        summary(walk).map(|summary| message(&summary)),
        table(&head, rows.into_iter().take(max_rows)),
        hidden.map(|sentence| message(&sentence)),
        items(&walk.after_steps, format),
        list(&clean_up(walk)),
    ]
    .section("end", "The end state, and clean-up")
}

fn summary(walk: &Walk) -> Option<String> {
    let Some(leftovers) = &walk.leftovers else {
        let ran = walk.any_step_started();
        return ran.then(|| "The record does not say what stood in the cluster at the end.".into());
    };
    let held = "After the last step, beyond its baseline, the cluster held";
    let count = spelled(leftovers.len(), "thing");
    Some(match tally(leftovers.iter().map(|l| &l.id), 5) {
        _ if leftovers.is_empty() => {
            "After the last step, the cluster held nothing beyond its baseline.".into()
        }
        (kinds, true) => format!("{held} {kinds}."),
        (kinds, false) => format!("{held} {count}, among them {kinds}."),
    })
}

fn leftover_rows(walk: &Walk) -> Vec<Vec<Inline>> {
    let mut leftovers: Vec<_> = walk.leftovers.iter().flatten().collect();
    leftovers.sort_by_cached_key(|leftover| (rank(leftover.id.kind()), leftover.id.clone()));
    let mut groups = IndexMap::<_, Vec<&Id>>::new();
    for leftover in leftovers {
        let (id, manager) = (&leftover.id, leftover.manager.as_deref());
        let name = prefix(id).unwrap_or(id.rest());
        let key = (id.kind(), name, &leftover.step, manager);
        groups.entry(key).or_default().push(id);
    }
    let mut rows = Vec::new();
    for ((kind, prefix, step, manager), ids) in groups {
        let row = |what| vec![what, text(step), text(manager.unwrap_or_default())];
        if ids.len() > MAX_KEYS {
            rows.push(row(code(collapsed(kind, prefix, ids.len()))));
        } else {
            rows.extend(ids.into_iter().map(code).map(row));
        }
    }
    rows
}

/// A sentence each on the clusters, the default kubeconfig and the diagnostics.
fn clean_up(walk: &Walk) -> Vec<String> {
    let mut sentences: Vec<_> = walk.teardowns.iter().map(teardown).collect();
    let unaccounted = walk.teardowns.len() < walk.clusters.len();
    if unaccounted || (sentences.is_empty() && walk.end.status == Status::Interrupted) {
        let warning = "The record does not show that the walk's cluster was deleted. \
                       If one is left, `kindwalk clean` removes it.";
        sentences.push(warning.into());
    } else if sentences.is_empty() {
        sentences.push("No cluster came up.".into());
    }
    sentences.extend(walk.kubeconfig.iter().map(|(was, is)| kubeconfig(was, is)));
    sentences.extend(diagnostics(&walk.diagnostics));
    sentences
}
