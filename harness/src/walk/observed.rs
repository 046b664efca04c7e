//! What the walk knows after a step, and the checks that are judged on that.

use std::sync::Arc;

use super::action::ActionResult;
use super::session::Session;
use super::settle::Settled;
use crate::check;
use crate::finding::{Facts, Findings, Ownership, OwnershipEntry, PackageStep};
use crate::model::{Change, Event, Inventory, Leftover, Verdict};
use crate::scenario::{Check, Subject};

#[derive(Default)]
pub(super) struct Observed {
    /// The inventory after `setup`.
    pub baseline: Arc<Inventory>,
    pub inventory: Arc<Inventory>,
    /// Since the step before.
    pub changes: Vec<Change>,
    pub ownership: Ownership,
    pub findings: Findings,
}

impl Observed {
    /// What the walk would know if the next step ended now, and the events of its findings.
    pub fn after_step(
        &self,
        session: &Session,
        step: &str,
        result: &ActionResult,
        settled: Settled,
    ) -> (Self, Vec<Event>) {
        let journal = session.mirror.follow().unread();
        let after = Inventory::of(settled.snapshot);
        let mut next = Self {
            baseline: self.baseline.clone(),
            changes: after.changes_since(&self.inventory),
            inventory: Arc::new(after),
            ownership: self.ownership.clone(),
            findings: self.findings.clone(),
        };
        let package = result.target.as_ref().map(|target| PackageStep {
            operation: target.operation,
            phases: target.phases.clone(),
            declared: Arc::new(target.rendered.declared(&next.inventory.snapshot)),
            is_done: result.succeeded,
            has_failed: result.outcome.is_err(),
            is_installed: result.is_installed,
        });
        let mut hooks = result.planned_hooks.clone();
        journal.iter().for_each(|entry| hooks.observe(entry));
        next.ownership.enter(&OwnershipEntry {
            step,
            package: package.as_ref(),
            is_users: result.is_users,
            changes: &next.changes,
            hooks: &hooks.runs,
            after: &next.inventory,
        });
        let facts = Facts {
            package: package.as_ref(),
            baseline: &self.baseline,
            before: &self.inventory,
            after: &next.inventory,
            changes: &next.changes,
            journal: &journal,
            hooks: &hooks.runs,
            stuck: &settled.stuck,
            ownership: &next.ownership,
            capabilities: session.capabilities(),
        };
        let events = next.findings.review(step, &facts);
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
            Subject::Finding(wanted) => {
                let was_tried = findings.was_tried(&wanted.rule);
                check::finding::judge(wanted, &findings.open(), was_tried, &now.snapshot)
            }
            _ => return None,
        })
    }
}
