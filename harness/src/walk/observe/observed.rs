//! What the walk knows after a step, and the checks that are judged on that.

use std::ops::Range;
use std::sync::Arc;

use super::settle::Settled;
use crate::action::ExerciseResult;
use crate::check;
use crate::finding::{
    Diagnosis, Facts, Findings, History, Ownership, OwnershipEntry, PackageStep, diagnose,
};
use crate::kube::{Change, Inventory, Leftover, Request, Snapshot, Writes, name_actors};
use crate::record::{Event, RuleId, Status, Verdict};
use crate::scenario::{Action, Check, Subject};
use crate::walk::session::Session;
use crate::walk::step::action_result::{Acted, TargetResult};

#[derive(Clone, Default)]
pub struct Observed {
    /// The inventory after `setup`.
    pub baseline: Arc<Inventory>,
    pub inventory: Arc<Inventory>,
    /// Since the step before.
    pub changes: Vec<Change>,
    pub ownership: Ownership,
    pub history: History,
    pub findings: Findings,
    /// Of the last action.
    pub diagnosis: Diagnosis,
}

impl Observed {
    /// What the walk would know if the next step ended now, and the events of its findings.
    pub fn after_step(
        &self,
        Acted(session, step, result): Acted,
        settled: Settled,
        requests: Option<&[Request]>,
    ) -> (Self, Vec<Event>) {
        let journal = session.mirror.follow().unread();
        let after = Inventory::of(settled.snapshot);
        let mut next = Self {
            baseline: self.baseline.clone(),
            changes: after.changes_since(&self.inventory),
            inventory: Arc::new(after),
            ownership: self.ownership.clone(),
            history: self.history.clone(),
            findings: self.findings.clone(),
            diagnosis: Diagnosis::default(),
        };
        let now = &next.inventory.snapshot;
        let writes = Writes::new(requests.unwrap_or_default(), now);
        name_actors(&mut next.changes, &writes);
        if !step.exercises() {
            (next.history).enter(&journal, requests.unwrap_or_default(), now);
        }
        let has_failed = matches!(&result.outcome, Err(it) if it.status == Status::Failed);
        let mut refusal = result.failure.clone().filter(|_| has_failed);
        if let Some(it) = &mut refusal {
            it.pulls = session.pulls.all(now);
        }
        let package_step = |it: &TargetResult| PackageStep {
            operation: it.target.operation,
            phases: it.target.phases.clone(),
            declared: Arc::new(it.target.rendered.declared(now)),
            previous: it.previous.as_ref().map(|it| Arc::new(it.declared(now))),
            dry_runs: it.dry_runs.clone(),
            purged: it.target.purged.clone(),
            given_up_on: it.given_up_on.clone(),
            failure: refusal.clone(),
            is_done: result.succeeded(),
            has_failed: result.outcome.is_err(),
            is_installed: it.is_installed,
        };
        let hook_runs = |it: &TargetResult| {
            let mut hooks = it.planned_hooks.clone();
            journal.iter().for_each(|entry| hooks.observe(entry));
            hooks.runs
        };
        let packages = Vec::from_iter(result.targets.iter().map(package_step));
        let hooks = Vec::from_iter(result.targets.iter().map(hook_runs));
        next.ownership.enter(&OwnershipEntry {
            step: &step.name,
            packages: &packages,
            writes,
            is_users: result.is_users,
            changes: &next.changes,
            hooks: &hooks.concat(),
            after: &next.inventory,
        });
        // What an exploration asked of the server is no package's doing, so no rule judges that.
        if step.explores() {
            let charts = result.explored.iter().map(|it| &it.chart);
            let events = Vec::from_iter(charts.flat_map(|it| next.findings.review_options(it)));
            return (next, events);
        }
        // The same goes for what kindwalk did to an operator and to the copies.
        if step.exercises() {
            let review = |it: &ExerciseResult| {
                next.findings
                    .review_exercise(&it.exercised, it.package.clone())
            };
            let events = result.exercised.as_ref().map(review);
            return (next, events.unwrap_or_default());
        }
        let (mut events, checked_rules) = (Vec::new(), checked_rules(session));
        for index in to_review(&packages, now) {
            let facts = Facts {
                package: packages.get(index),
                acted_on: &packages,
                is_on_a_stack: step.action.as_ref().is_some_and(Action::is_on_a_stack),
                baseline: &self.baseline,
                before: &self.inventory,
                after: &next.inventory,
                changes: &next.changes,
                journal: &journal,
                hooks: hooks.get(index).map_or(&[], Vec::as_slice),
                stuck: &settled.stuck,
                ownership: &next.ownership,
                history: &next.history,
                requests,
                user_state: &result.user_state,
                is_trial: step.is_trial,
                checked_rules: &checked_rules,
                is_audit: session.plan.file.is_none(),
                capabilities: session.capabilities(),
            };
            next.diagnosis = diagnose(&facts, refusal.as_ref());
            events.extend(next.findings.review(&facts, &next.diagnosis));
        }
        (next, events)
    }

    pub fn leftovers(&self) -> Vec<Leftover> {
        self.ownership.leftovers(&self.inventory, &self.baseline)
    }

    /// `None` for a check on something other than `changes`, `leftovers` or `finding`.
    pub fn judge(&self, check: &Check) -> Option<Verdict> {
        let (now, findings) = (&*self.inventory, &self.findings);
        Some(match &check.subject {
            Subject::Changes(wanted) => check::changes::judge(wanted, &self.changes, now),
            Subject::Leftovers(allowed) => check::leftovers::judge(allowed, &self.leftovers(), now),
            Subject::Finding(wanted) if findings.is_unknown(&wanted.rule) => {
                Verdict::unknown("the API server's audit log could not be read")
            }
            Subject::Finding(wanted) => {
                let was_tried = findings.was_tried(&wanted.rule);
                check::finding::judge(wanted, &findings.open(), was_tried, &now.snapshot)
            }
            _ => return None,
        })
    }
}

fn checked_rules(session: &Session) -> Vec<RuleId> {
    let checks = (session.scenario.all_steps()).flat_map(|step| &step.expect);
    let rules = checks.filter_map(|check| match &check.subject {
        Subject::Finding(wanted) => Some(wanted.rule.clone()),
        _ => None,
    });
    rules.collect()
}

/// The positions of the packages that the rules judge; with no package, they still judge the step once.
/// A script that fails does so once, and that is put down to the first package that it left unfinished.
fn to_review(packages: &[PackageStep], now: &Snapshot) -> Range<usize> {
    if packages.iter().all(|step| step.is_done) {
        return 0..packages.len().max(1);
    }
    let unfinished = packages.iter().position(|step| step.looks_unfinished(now));
    let position = unfinished.unwrap_or(packages.len() - 1);
    position..position + 1
}
