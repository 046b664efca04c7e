//! What stood at the end, and the clean-up.

use indexmap::IndexMap;

use super::kinds::{amount, prefix, rank, tally};
use crate::model::{Leftover, Status, Teardown, listed};
use crate::report::text::{capitalized, closed, spelled};
use crate::report::walk::Walk;

/// More keys of node state than this under one prefix make one row.
const FOLD: usize = 3;

pub fn end_state(walk: &Walk) -> Option<String> {
    let Some(leftovers) = &walk.leftovers else {
        let ran = walk.started_steps().next().is_some();
        return ran.then(|| "The record does not say what stood in the cluster at the end.".into());
    };
    if leftovers.is_empty() {
        return Some("After the last step, the cluster held nothing beyond its baseline.".into());
    }
    let things = match tally(leftovers.iter().map(|leftover| &leftover.id), 5) {
        (kinds, true) => kinds,
        (kinds, false) => format!("{}, among them {kinds}", spelled(leftovers.len(), "thing")),
    };
    Some(format!(
        "After the last step, beyond its baseline, the cluster held {things}."
    ))
}

/// What was left, the step in which it appeared, and who wrote it.
pub fn leftover_rows(walk: &Walk) -> Vec<[String; 3]> {
    let mut leftovers: Vec<_> = walk.leftovers.iter().flatten().collect();
    leftovers.sort_by_cached_key(|leftover| (rank(leftover.id.kind()), leftover.id.clone()));
    let mut groups = IndexMap::<_, Vec<&Leftover>>::new();
    for leftover in leftovers {
        let id = &leftover.id;
        let place = prefix(id).unwrap_or(id.rest());
        let key = (id.kind(), place, &leftover.step, &leftover.manager);
        groups.entry(key).or_default().push(leftover);
    }
    let mut rows = Vec::new();
    for ((kind, place, step, manager), group) in groups {
        let row = |what| [what, step.clone(), manager.clone().unwrap_or_default()];
        if group.len() > FOLD {
            rows.push(row(format!(
                "{kind}/{place}* ({})",
                amount(group.len(), kind)
            )));
        } else {
            rows.extend(group.iter().map(|leftover| row(leftover.id.to_string())));
        }
    }
    rows
}

/// A sentence each on the clusters, the default kubeconfig and the diagnostics.
pub fn clean_up(walk: &Walk) -> Vec<String> {
    let mut sentences: Vec<_> = walk.teardowns.iter().map(teardown).collect();
    let unaccounted = walk.teardowns.len() < walk.clusters.len();
    if unaccounted || (sentences.is_empty() && walk.status == Status::Interrupted) {
        let warning = "The record does not show that the walk's cluster was deleted. \
                       If one is left, `kindwalk clean` removes it.";
        sentences.push(warning.into());
    } else if sentences.is_empty() {
        sentences.push("No cluster came up.".into());
    }
    if let Some((before, after)) = &walk.kubeconfig {
        sentences.push(kubeconfig(before.as_deref(), after.as_deref()));
    }
    sentences.extend(diagnostics(&walk.diagnostics));
    sentences
}

pub fn teardown(teardown: &Teardown) -> String {
    match teardown {
        Teardown::Removed { cluster, proof } => {
            format!("The cluster {cluster} was deleted. {}", closed(proof))
        }
        Teardown::Kept {
            cluster,
            kubeconfig,
        } => format!(
            "The cluster {cluster} was kept, as asked. Its kubeconfig is {kubeconfig}, and \
             `kindwalk clean` removes it."
        ),
        Teardown::Failed { cluster, problem } => {
            format!(
                "The cluster {cluster} could not be deleted: {}",
                closed(problem)
            )
        }
    }
}

pub fn kubeconfig(before: Option<&str>, after: Option<&str>) -> String {
    match (before, after) {
        (None, None) => "There was no default kubeconfig before the walk, and none after.".into(),
        (Some(hash), _) if before == after => {
            format!("The default kubeconfig is as it was: its SHA-256 is {hash} before and after.")
        }
        _ => format!(
            "The default kubeconfig changed while the walk ran: its SHA-256 was {}, and is {}.",
            before.unwrap_or("none (no such file)"),
            after.unwrap_or("none (no such file)")
        ),
    }
}

pub fn diagnostics(files: &[String]) -> Option<String> {
    let count = capitalized(&spelled(files.len(), "file"));
    let names = listed(files, 8);
    (!files.is_empty()).then(|| format!("{count} went into diagnostics/: {names}."))
}
