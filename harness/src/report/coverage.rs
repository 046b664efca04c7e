//! What a reader must not conclude from the walk.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};

use super::phrases;
use super::text::{gist, sentence};
use super::walk::{Item, Step, Walk};
use crate::kube::HookOutcome;
use crate::record::{Aspect, NotTested, Operation, Section, Status};
use crate::wording::listed;

const SIMULATED: &str = "The nodes were simulated: no container ran, so the package's programs, hooks and webhooks \
                         did nothing. `--provider kind` would test them.";

impl Walk {
    /// First what is particular to this walk, then what many walks leave out.
    pub fn not_tested(&self) -> Vec<NotTested> {
        let (mut gaps, has_started) = (Gaps::default(), self.any_step_started());
        add_earlier_tries(self, &mut gaps);
        add_steps_not_run(self, &mut gaps);
        if has_started && !self.runs_containers() {
            gaps.add(Aspect::Containers, SIMULATED);
        }
        (self.info.not_covered.iter()).for_each(|it| gaps.add(Aspect::Other, it));
        (self.not_covered.iter()).for_each(|it| gaps.add(it.what, &it.reason));
        if has_started {
            add_unreadable_kinds(self, &mut gaps);
            add_hooks_not_run(self, &mut gaps);
            add_actions_not_planned(self, &mut gaps);
            add_inputs_not_tried(self, &mut gaps);
            if self.clusters.first().is_some_and(|it| it.nodes.len() == 1) {
                gaps.add(
                    Aspect::Nodes,
                    "The cluster had one node, so nothing was spread over several.",
                );
            }
        }
        gaps.0
    }

    /// The same for people, who need each reason only once.
    pub fn gaps(&self) -> Vec<String> {
        let reasons = self.not_tested().into_iter().map(|it| it.reason);
        Vec::from_iter(IndexSet::<_>::from_iter(reasons))
    }
}

#[derive(Default)]
struct Gaps(Vec<NotTested>);

impl Gaps {
    /// Both versions of a package, and both clusters of a comparison, may say the same.
    fn add(&mut self, what: Aspect, reason: impl Into<String>) {
        let gap = NotTested::new(what, reason);
        if !self.0.contains(&gap) {
            self.0.push(gap);
        }
    }
}

fn add_earlier_tries(walk: &Walk, gaps: &mut Gaps) {
    let tries = &walk.info.earlier_tries;
    let (Some(first), Some(last)) = (tries.first(), tries.last()) else {
        return;
    };
    let folders = listed(tries.iter().map(|it| format!("`{}`", it.folder)), 9);
    let see = format!("See the report in {folders}, beside this one.");
    if walk.is_audited_alone() {
        let why = phrases::previous_failure(&last.failure);
        gaps.add(
            Aspect::Upgrade,
            format!("The upgrade, since {why}. {} {see}", sentence(&last.why)),
        );
    } else {
        let why = phrases::previous_failure(&first.failure);
        let gap = format!(
            "An upgrade that keeps these values, since with them {why}. It got values of its own."
        );
        gaps.add(Aspect::Options, format!("{gap} {see}"));
    }
}

fn add_unreadable_kinds(walk: &Walk, gaps: &mut Gaps) {
    let summaries = (walk.baseline.iter()).chain(walk.inventories().map(|it| &it.summary));
    for (kind, why) in BTreeMap::from_iter(summaries.flat_map(|it| &it.unreadable)) {
        let gap = format!("{kind} could not always be read, so changes to it may be missing");
        gaps.add(Aspect::Kinds, format!("{gap}: {}", sentence(&gist(why))));
    }
}

fn add_steps_not_run(walk: &Walk, gaps: &mut Gaps) {
    for step in walk
        .started_steps()
        .filter(|it| it.end.status == Status::Skipped)
    {
        let why = gist(step.end.problem.as_deref().unwrap_or_default());
        gaps.add(
            aspect(step),
            format!("“{}” was skipped. {why}", step.info.name),
        );
    }
    let missed = walk.steps.iter().filter(|step| step.started.is_none());
    let names = listed(
        missed.clone().map(|step| format!("“{}”", step.info.name)),
        5,
    );
    for step in missed {
        // A step that only repeats what another did is not all of that stage.
        let is_alike = |it: &Step| aspect(it) == aspect(step) && it.end.status != Status::Skipped;
        let what = if walk.started_steps().any(is_alike) {
            Aspect::Steps
        } else {
            aspect(step)
        };
        gaps.add(what, format!("The walk did not reach {names}."));
    }
}

fn aspect(step: &Step) -> Aspect {
    match step.info.action.as_ref().map(|it| it.operation) {
        Some(Operation::Install) => Aspect::Install,
        Some(Operation::Upgrade) => Aspect::Upgrade,
        Some(Operation::Restart) => Aspect::Restart,
        Some(Operation::Rollback) => Aspect::Rollback,
        Some(Operation::Delete) => Aspect::Uninstall,
        _ => Aspect::Steps,
    }
}

/// Only the last version of each release counts, since nobody can change an earlier one's hooks.
fn add_hooks_not_run(walk: &Walk, gaps: &mut Gaps) {
    let items = walk.steps.iter().flat_map(|step| &step.items);
    let seen = items.filter_map(Item::hook);
    let tested = walk
        .steps
        .iter()
        .filter(|step| step.info.section != Section::Setup);
    let tested = tested.flat_map(|step| walk.package_actions(step));
    let tested = tested
        .filter(|it| it.operation != Operation::Rollback)
        .map(|it| it.package);
    let latest = IndexMap::<_, _>::from_iter(tested.map(|it| ((&it.release, &it.namespace), it)));
    for package in latest.values().filter(|_| walk.runs_containers()) {
        let mut missed: BTreeSet<_> = package.hooks.iter().map(|hook| hook.phase).collect();
        missed.retain(|phase| {
            !seen
                .clone()
                .any(|it| it.package == package.key && it.phase == *phase)
        });
        if !missed.is_empty() {
            let hooks = format!("{} hooks of {}", listed(missed, 9), package.title());
            gaps.add(Aspect::Hooks, format!("The {hooks} were not seen to run."));
        }
    }
    let unfinished = seen.filter(|hook| hook.outcome == HookOutcome::Unfinished);
    unfinished.for_each(|it| gaps.add(Aspect::Hooks, phrases::hook(it)));
}

fn add_actions_not_planned(walk: &Walk, gaps: &mut Gaps) {
    // An action that was meant to be refused does not show what a real one does.
    let planned = walk.steps.iter().filter_map(|it| it.info.action.as_ref());
    let planned = Vec::from_iter(planned.filter(|it| !it.expects_refusal));
    let is_planned = |operation| planned.iter().any(|it| it.operation == operation);
    let was_done = |operation| walk.actions().any(|it| it.operation == operation);
    let mut missing = vec![
        (Operation::Upgrade, Aspect::Upgrade, "no upgrade"),
        (Operation::Rollback, Aspect::Rollback, "no rollback"),
        (Operation::Delete, Aspect::Uninstall, "no delete"),
    ];
    missing.retain(|(operation, ..)| !is_planned(*operation) && !was_done(*operation));
    missing.retain(|(_, what, _)| *what != Aspect::Upgrade || !walk.is_audited_alone());
    let names = listed(missing.iter().map(|(.., phrase)| phrase), 3);
    for (_, what, _) in missing {
        gaps.add(what, format!("The walk made {names}."));
    }
    for tried in walk.tried().iter().filter(|it| !it.was_installed) {
        let title = tried.package.title();
        gaps.add(
            Aspect::Install,
            format!("{title} was not installed by itself, as by a new user."),
        );
    }
    if was_done(Operation::Upgrade) && !planned.iter().any(|it| it.compare_fresh) {
        gaps.add(
            Aspect::Fresh,
            "The upgraded cluster was not compared with a fresh install.",
        );
    }
}

/// What only a user would bring: other values, objects of their own, and data.
fn add_inputs_not_tried(walk: &Walk, gaps: &mut Gaps) {
    if walk.tried().iter().any(|it| it.package.values.is_some()) {
        gaps.add(
            Aspect::Options,
            "The chart was not tried with other values.",
        );
    }
    let actions = || {
        walk.started_steps()
            .filter_map(|it| it.info.action.as_ref())
    };
    let has = |operation| actions().any(|it| it.operation == operation);
    if has(Operation::Run) {
        return;
    }
    let is_upgraded = walk.actions().any(|it| it.operation == Operation::Upgrade);
    if is_upgraded && !has(Operation::Apply) && walk.packages.iter().any(|it| it.crds > 0) {
        let gap = "No custom resource of a user's went through the upgrade. An audit takes some with `--objects`.";
        gaps.add(Aspect::Objects, gap);
    }
    let mut changes = walk.inventories().flat_map(|it| &it.changes);
    if changes.any(|it| it.id.kind() == "persistentvolumeclaim") {
        gaps.add(
            Aspect::Data,
            "No data was written to its volumes and read back.",
        );
    }
}
