//! What a reader must not conclude from the walk.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{HookOutcome, Operation, Status, listed};
use crate::report::outline::{Block, list};
use crate::report::phrases;
use crate::report::text::{sentence, summary};
use crate::report::walk::{Item, Walk};

/// What the record shows to be missing, then what the scenario says is.
pub fn section(walk: &Walk) -> Block {
    let missed = walk.steps.iter().filter(|step| step.started.is_none());
    let missed: Vec<_> = missed.map(|s| format!("“{}”", s.info.name)).collect();
    let mut gaps = match missed.len() {
        0 => vec![],
        count if count == walk.steps.len() => vec!["No step ran.".into()],
        _ => vec![format!("The walk did not reach {}.", listed(missed, 8))],
    };
    if walk.any_step_started() {
        if !walk.runs_containers() {
            let simulated = "No container ran. Pods were only marked ready and Jobs complete, so \
                the walk says nothing of what the package's own programs, hooks and webhooks do.";
            gaps.push(simulated.into());
        }
        add_hooks_not_run(walk, &mut gaps);
        add_actions_not_taken(walk, &mut gaps);
        if walk.clusters.first().is_some_and(|c| c.nodes.len() == 1) {
            gaps.push("The cluster had one node, so nothing was spread over several.".into());
        }
        let summaries = (walk.baseline.iter()).chain(walk.inventories().map(|i| &i.summary));
        for (kind, why) in BTreeMap::from_iter(summaries.flat_map(|s| &s.unreadable)) {
            let gap = format!("{kind} could not always be read, so changes to it may be missing");
            gaps.push(format!("{gap}: {}", sentence(&summary(why))));
        }
    }
    gaps.extend_from_slice(&walk.info.not_covered);
    list(&gaps).section("gaps", "What the walk did not cover")
}

fn add_hooks_not_run(walk: &Walk, gaps: &mut Vec<String>) {
    let items = walk.steps.iter().flat_map(|step| &step.items);
    let seen = items.filter_map(Item::hook);
    for package in &walk.packages {
        let key = &package.key;
        let mut missed: BTreeSet<_> = package.hooks.iter().map(|hook| hook.phase).collect();
        missed.retain(|phase| !seen.clone().any(|h| h.package == *key && h.phase == *phase));
        if !missed.is_empty() {
            let hooks = format!("{} hooks of package {key}", listed(missed, 9));
            gaps.push(format!("The {hooks} were not seen to run."));
        }
    }
    let unfinished = seen.filter(|hook| hook.outcome == HookOutcome::Unfinished);
    gaps.extend(unfinished.map(phrases::hook));
}

fn add_actions_not_taken(walk: &Walk, gaps: &mut Vec<String>) {
    let (mut taken, mut was_compared) = (Vec::new(), false);
    for step in walk.started_steps() {
        // An action that was meant to be refused does not show what a real one does.
        if let Some(action) = step.info.action.as_ref().filter(|a| !a.expects_refusal) {
            taken.push(action.operation);
            let was_reached = step.end.status == Status::Passed || walk.clusters.len() > 1;
            was_compared |= action.compare_fresh && was_reached;
        }
    }
    let mut missing = vec![
        (Operation::Upgrade, "no upgrade"),
        (Operation::Rollback, "no rollback"),
        (Operation::Delete, "no delete"),
    ];
    missing.retain(|(operation, _)| !taken.contains(operation));
    if !missing.is_empty() {
        let missing = missing.iter().map(|(_, phrase)| phrase);
        gaps.push(format!("The walk made {}.", listed(missing, 3)));
    }
    if taken.contains(&Operation::Upgrade) && !was_compared {
        gaps.push("The upgraded cluster was not compared with a fresh install.".into());
    }
}
