//! What a reader must not conclude from the walk.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;

use crate::kube::HookOutcome;
use crate::record::{Aspect, CoverageGap, NotTested, Operation, Section, Status};
use crate::report::text::gist;
use crate::report::walk::{Item, Step, Walk};
use crate::wording::sentence;

impl Walk {
    /// For programs. A gap that concerns several aspects is listed for each.
    pub fn not_tested(&self) -> Vec<NotTested> {
        let worded = |(what, gap): (_, CoverageGap)| NotTested {
            what,
            reason: gap.to_string(),
        };
        Gaps::of(self).0.into_iter().map(worded).collect()
    }

    /// For people, who need each gap only once.
    pub fn gaps(&self) -> Vec<String> {
        let all = Gaps::of(self).0;
        let is_new = |at: &usize| all[..*at].iter().all(|(_, it)| *it != all[*at].1);
        let new = (0..all.len()).filter(is_new);
        new.map(|at| all[at].1.to_string()).collect()
    }
}

struct Gaps(Vec<(Aspect, CoverageGap)>);

impl Gaps {
    /// First what is particular to this walk, then what many walks leave out.
    fn of(walk: &Walk) -> Self {
        let (mut gaps, has_started) = (Self(Vec::new()), walk.any_step_started());
        gaps.add_earlier_tries(walk);
        gaps.add_steps_not_run(walk);
        if has_started && !walk.runs_containers() && !walk.has_only_api_server() {
            gaps.add(CoverageGap::SimulatedNodes);
        }
        for reason in walk.info.not_covered.iter().cloned() {
            let what = Aspect::Other;
            gaps.add(CoverageGap::Stated(NotTested { what, reason }));
        }
        (walk.not_covered.iter()).for_each(|it| gaps.add(CoverageGap::Stated(it.clone())));
        if has_started {
            for rules in walk.packages.iter().map(|it| it.via.rules()) {
                (rules.follows.into_iter())
                    .for_each(|it| gaps.add(CoverageGap::RouteTool(rules.name, it)));
            }
            gaps.add_unreadable_kinds(walk);
            gaps.add_hooks_not_run(walk);
            gaps.add_actions_not_planned(walk);
            gaps.add_inputs_not_tried(walk);
            if walk.clusters.first().is_some_and(|it| it.nodes.len() == 1) {
                gaps.add(CoverageGap::OneNode);
            }
        }
        gaps
    }

    fn add(&mut self, gap: CoverageGap) {
        self.add_under(gap.aspect(), gap);
    }

    /// Both versions of a package, and both clusters of a comparison, may have the same gap.
    fn add_under(&mut self, what: Aspect, gap: CoverageGap) {
        let new = Some((what, gap)).filter(|it| !self.0.contains(it));
        self.0.extend(new);
    }

    fn add_earlier_tries(&mut self, walk: &Walk) {
        let all = walk.info.earlier_tries.clone();
        if let Some((first, last)) = all.first().cloned().zip(all.last().cloned()) {
            self.add(match walk.is_audited_alone() {
                true => CoverageGap::AuditedAlone { last, all },
                false => CoverageGap::OwnValues { first, all },
            });
        }
    }

    fn add_unreadable_kinds(&mut self, walk: &Walk) {
        let summaries = (walk.baseline.iter()).chain(walk.inventories().map(|it| &it.summary));
        for (kind, why) in BTreeMap::from_iter(summaries.flat_map(|it| &it.unreadable)) {
            let (kind, why) = (kind.clone(), sentence(&gist(why)));
            self.add(CoverageGap::UnreadableKind { kind, why });
        }
    }

    fn add_steps_not_run(&mut self, walk: &Walk) {
        let is_skipped = |step: &&Step| step.end.status == Status::Skipped;
        for skipped in walk.started_steps().filter(is_skipped) {
            let (step, why) = (skipped.info.name.clone(), gist(skipped.end.problem()));
            let gap = CoverageGap::Skipped { step, why };
            self.add_under(aspect(skipped.operation()), gap);
        }
        let missed = walk.steps.iter().filter(|step| step.started.is_none());
        let gap = CoverageGap::NotReached(missed.clone().map(|it| it.info.name.clone()).collect());
        for what in missed.map(Step::operation).map(aspect) {
            // A step that only repeats what another did is not all of that stage.
            let is_alike = |it: &Step| aspect(it.operation()) == what && !is_skipped(&it);
            match walk.started_steps().any(is_alike) {
                true => self.add(gap.clone()),
                false => self.add_under(what, gap.clone()),
            }
        }
    }

    /// Only the last version of each release counts, since nobody can change an earlier one's hooks.
    fn add_hooks_not_run(&mut self, walk: &Walk) {
        let items = walk.steps.iter().flat_map(|step| &step.items);
        let seen = items.filter_map(Item::hook);
        let tested = (walk.steps.iter()).filter(|step| step.info.section != Section::Setup);
        let tested = tested
            .flat_map(|step| walk.package_actions(step))
            .filter(|it| it.operation != Operation::Rollback)
            .map(|it| ((&it.package.release, &it.package.namespace), it.package));
        let latest = IndexMap::<_, _>::from_iter(tested);
        for package in latest.values().filter(|_| walk.runs_containers()) {
            let mut missed: BTreeSet<_> = package.hooks.iter().map(|hook| hook.phase).collect();
            for hook in seen.clone().filter(|it| it.package == package.key) {
                missed.remove(&hook.phase);
            }
            if !missed.is_empty() {
                let phases = Vec::from_iter(missed);
                self.add(CoverageGap::HooksNotRun(package.title(), phases));
            }
        }
        for hook in seen.filter(|hook| hook.outcome == HookOutcome::Unfinished) {
            self.add(CoverageGap::HookUnfinished(hook.phase, hook.id.clone()));
        }
    }

    fn add_actions_not_planned(&mut self, walk: &Walk) {
        // An action that was meant to be refused does not show what a real one does.
        let planned = walk.steps.iter().filter_map(|it| it.info.action.as_ref());
        let planned = Vec::from_iter(planned.filter(|it| !it.expects_refusal));
        let is_planned = |operation| planned.iter().any(|it| it.operation == operation);
        let was_done = |operation| walk.actions().any(|it| it.operation == operation);
        let mut missing = vec![Operation::Upgrade, Operation::Rollback, Operation::Delete];
        if is_planned(Operation::Explore) && !walk.plans_a_deploy() {
            missing.insert(0, Operation::Install);
        }
        missing.retain(|&it| it == Operation::Install || !is_planned(it) && !was_done(it));
        missing.retain(|&it| it != Operation::Upgrade || !walk.is_audited_alone());
        for what in missing.iter().map(|&it| aspect(Some(it))) {
            self.add_under(what, CoverageGap::NotPlanned(missing.clone()));
        }
        for tried in walk.tried().iter().filter(|it| !it.was_installed) {
            self.add(CoverageGap::NotInstalledAlone(tried.package.title()));
        }
        if was_done(Operation::Upgrade) && !planned.iter().any(|it| it.compare_fresh) {
            self.add(CoverageGap::NotCompared);
        }
    }

    /// What only a user would bring: other values, objects of their own, and data.
    fn add_inputs_not_tried(&mut self, walk: &Walk) {
        let is_explored = |key: &String| {
            walk.explorations()
                .any(|it| it.package == *key && !it.only_own_values)
        };
        let mut packages = walk.tried().into_iter().map(|it| it.package);
        if packages.any(|it| it.values.is_some() && !is_explored(&it.key)) {
            self.add(CoverageGap::OtherValues);
        }
        let started = Vec::from_iter(walk.started_steps().filter_map(Step::operation));
        if walk.has_run_a_script() {
            return;
        }
        let is_upgraded = walk.actions().any(|it| it.operation == Operation::Upgrade);
        let has_crds = walk.packages.iter().any(|it| it.crds > 0);
        if is_upgraded && has_crds && !started.contains(&Operation::Apply) {
            self.add(CoverageGap::NoCustomResources);
        }
        if walk.has_tested_data() {
            return;
        }
        let mut changes = walk.inventories().flat_map(|it| &it.changes);
        if changes.any(|it| it.id.kind() == "persistentvolumeclaim") {
            self.add(CoverageGap::NoData);
        }
        if walk.has_rolled_back_over_data() {
            self.add(CoverageGap::RollbackOfData);
        }
    }
}

fn aspect(operation: Option<Operation>) -> Aspect {
    match operation {
        Some(Operation::Install) => Aspect::Install,
        Some(Operation::Upgrade) => Aspect::Upgrade,
        Some(Operation::Restart) => Aspect::Restart,
        Some(Operation::Rollback) => Aspect::Rollback,
        Some(Operation::Delete) => Aspect::Uninstall,
        Some(Operation::Explore) => Aspect::Options,
        Some(Operation::Exercise) => Aspect::Operator,
        _ => Aspect::Steps,
    }
}
