//! What a reader must not conclude from the walk.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};

use super::phrases;
use super::text::{gist, sentence};
use super::walk::{Item, Step, Walk};
use crate::model::{HookOutcome, Operation, Section, Status, listed};

const SIMULATED: &str = "The nodes were simulated: no container ran, so the package's programs, hooks and webhooks \
                         did nothing. `--provider kind` would test them.";

impl Walk {
    /// What was not tested: first what is particular to this walk, then what many walks leave out.
    pub fn gaps(&self) -> Vec<String> {
        let mut gaps = Vec::new();
        if self.any_step_started() {
            add_steps_not_run(self, &mut gaps);
            gaps.extend((!self.runs_containers()).then(|| SIMULATED.to_owned()));
        }
        // Both versions of a package, and both clusters of a comparison, may say the same.
        gaps.extend(
            IndexSet::<_>::from_iter(&self.info.not_covered)
                .into_iter()
                .cloned(),
        );
        if self.any_step_started() {
            add_unreadable_kinds(self, &mut gaps);
            add_hooks_not_run(self, &mut gaps);
            add_actions_not_taken(self, &mut gaps);
            if self.clusters.first().is_some_and(|it| it.nodes.len() == 1) {
                gaps.push("The cluster had one node, so nothing was spread over several.".into());
            }
        }
        gaps
    }
}

fn add_unreadable_kinds(walk: &Walk, gaps: &mut Vec<String>) {
    let summaries = (walk.baseline.iter()).chain(walk.inventories().map(|it| &it.summary));
    for (kind, why) in BTreeMap::from_iter(summaries.flat_map(|it| &it.unreadable)) {
        let gap = format!("{kind} could not always be read, so changes to it may be missing");
        gaps.push(format!("{gap}: {}", sentence(&gist(why))));
    }
}

fn add_steps_not_run(walk: &Walk, gaps: &mut Vec<String>) {
    for step in walk
        .started_steps()
        .filter(|it| it.end.status == Status::Skipped)
    {
        let why = gist(step.end.problem.as_deref().unwrap_or_default());
        gaps.push(format!("“{}” was skipped. {why}", step.info.name));
    }
    let missed = walk.steps.iter().filter(|step| step.started.is_none());
    let missed = Vec::from_iter(missed.map(|step| format!("“{}”", step.info.name)));
    gaps.extend(
        (!missed.is_empty()).then(|| format!("The walk did not reach {}.", listed(missed, 5))),
    );
}

/// Only the last version of each release counts, since nobody can change an earlier one's hooks.
fn add_hooks_not_run(walk: &Walk, gaps: &mut Vec<String>) {
    let items = walk.steps.iter().flat_map(|step| &step.items);
    let seen = items.filter_map(Item::hook);
    let tested = walk
        .steps
        .iter()
        .filter(|step| step.info.section != Section::Setup);
    let tested = tested.flat_map(|step| walk.package_actions(step));
    let tested = tested.filter(|(operation, _)| *operation != Operation::Rollback);
    let latest =
        IndexMap::<_, _>::from_iter(tested.map(|(_, it)| ((&it.release, &it.namespace), it)));
    for package in latest.values().filter(|_| walk.runs_containers()) {
        let mut missed: BTreeSet<_> = package.hooks.iter().map(|hook| hook.phase).collect();
        missed.retain(|phase| {
            !seen
                .clone()
                .any(|it| it.package == package.key && it.phase == *phase)
        });
        if !missed.is_empty() {
            let hooks = format!("{} hooks of {}", listed(missed, 9), package.title());
            gaps.push(format!("The {hooks} were not seen to run."));
        }
    }
    let unfinished = seen.filter(|hook| hook.outcome == HookOutcome::Unfinished);
    gaps.extend(unfinished.map(phrases::hook));
}

fn add_actions_not_taken(walk: &Walk, gaps: &mut Vec<String>) {
    // An action that was meant to be refused does not show what a real one does.
    let action = |step: &Step| step.info.action.clone().filter(|it| !it.expects_refusal);
    let planned = Vec::from_iter(walk.steps.iter().filter_map(action));
    let has = |operation| planned.iter().any(|it| it.operation == operation);
    let mut missing = vec![
        (Operation::Upgrade, "no upgrade"),
        (Operation::Rollback, "no rollback"),
        (Operation::Delete, "no delete"),
    ];
    missing.retain(|(operation, _)| !has(*operation));
    if !missing.is_empty() {
        let missing = missing.iter().map(|(_, phrase)| phrase);
        gaps.push(format!("The walk made {}.", listed(missing, 3)));
    }
    let mut started = walk.started_steps().filter_map(action);
    if started.any(|it| it.operation == Operation::Upgrade) {
        if !planned.iter().any(|it| it.compare_fresh) {
            gaps.push("The upgraded cluster was not compared with a fresh install.".into());
        }
        let has_crds = walk.packages.iter().any(|it| it.crds > 0);
        if has_crds && !has(Operation::Apply) && !has(Operation::Run) {
            gaps.push("No custom resource of a user's went through the upgrade. An audit takes some with `--objects`.".into());
        }
    }
}
