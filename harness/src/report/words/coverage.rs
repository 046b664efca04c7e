//! What a reader must not conclude from the walk.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{ActionInfo, HookOutcome, HookPhase, Operation, Status, listed};
use crate::report::text::{closed, cut_line, headline};
use crate::report::walk::{Step, Walk};

/// What the record shows to be missing, then what the scenario says is.
pub fn not_covered(walk: &Walk) -> Vec<String> {
    let mut gaps = Vec::new();
    gaps.extend(steps_not_reached(walk));
    if walk.started_steps().next().is_some() {
        if walk.is_simulated() {
            let simulated = "No container ran. Pods were only marked ready and Jobs complete, so \
                the walk says nothing of what the package's own programs, hooks and webhooks do.";
            gaps.push(simulated.into());
        }
        gaps.extend(hooks_not_run(walk));
        gaps.extend(actions_not_taken(walk));
        if walk.clusters.first().is_some_and(|c| c.nodes.len() == 1) {
            gaps.push("The cluster had one node, so nothing was spread over several.".into());
        }
        gaps.extend(unreadable(walk));
    }
    gaps.extend(walk.info.not_covered.iter().cloned());
    gaps
}

fn steps_not_reached(walk: &Walk) -> Option<String> {
    let missed = walk.steps.iter().filter(|step| step.began.is_none());
    let names: Vec<_> = missed.map(|s| format!("“{}”", s.info.name)).collect();
    match names.len() {
        0 => None,
        count if count == walk.steps.len() => Some("No step ran.".into()),
        _ => Some(format!("The walk did not reach {}.", listed(names, 8))),
    }
}

fn hooks_not_run(walk: &Walk) -> Vec<String> {
    let seen = walk.steps.iter().flat_map(Step::hooks);
    let seen: BTreeSet<_> = seen.map(|hook| (&hook.package, hook.phase)).collect();
    let mut gaps = Vec::new();
    for package in &walk.packages {
        let phases = package.hooks.iter().map(|hook| hook.phase);
        let missed: BTreeSet<HookPhase> = phases
            .filter(|phase| !seen.contains(&(&package.key, *phase)))
            .collect();
        if !missed.is_empty() {
            let (phases, key) = (listed(missed, 9), &package.key);
            gaps.push(format!(
                "The {phases} hooks of package {key} were not seen to run."
            ));
        }
    }
    let hooks = walk.steps.iter().flat_map(Step::hooks);
    let unfinished = hooks.filter(|hook| hook.outcome == HookOutcome::Unfinished);
    gaps.extend(unfinished.map(|hook| super::hook(hook.phase, &hook.id, hook.outcome)));
    gaps
}

fn actions_not_taken(walk: &Walk) -> Vec<String> {
    // An action that was meant to be refused does not show what a real one does.
    fn real(step: &Step) -> Option<&ActionInfo> {
        step.info.action.as_ref().filter(|a| !a.expects_refusal)
    }
    let taken = |verb| {
        walk.started_steps()
            .filter_map(real)
            .any(|a| a.operation == verb)
    };
    let verbs = [
        (Operation::Upgrade, "no upgrade"),
        (Operation::Rollback, "no rollback"),
        (Operation::Delete, "no delete"),
    ];
    let missing = verbs.into_iter().filter(|(verb, _)| !taken(*verb));
    let missing: Vec<_> = missing.map(|(_, words)| words).collect();
    let mut gaps = Vec::new();
    if !missing.is_empty() {
        gaps.push(format!("The walk made {}.", listed(missing, 3)));
    }
    let compared = walk.started_steps().any(|step| {
        let came_to_it = step.status == Status::Passed || walk.clusters.len() > 1;
        came_to_it && real(step).is_some_and(|action| action.compare_fresh)
    });
    if taken(Operation::Upgrade) && !compared {
        gaps.push("The upgraded cluster was not compared with a fresh install.".into());
    }
    gaps
}

fn unreadable(walk: &Walk) -> Vec<String> {
    let inventories = walk.steps.iter().filter_map(|step| step.inventory.as_ref());
    let summaries = walk.baseline.iter().chain(inventories.map(|i| &i.summary));
    let kinds: BTreeMap<_, _> = summaries.flat_map(|summary| &summary.unreadable).collect();
    let sentence = |(kind, why): (&String, &String)| {
        let why = closed(&cut_line(headline(why).0));
        format!("{kind} could not always be read, so changes to it may be missing: {why}")
    };
    kinds.into_iter().map(sentence).collect()
}
