//! Judges `changes`, `leftovers` and `finding` checks on what one inventory showed.

use std::time::Duration;

use crate::check;
use crate::finding::{Findings, Ownership, UPGRADE_DIFFERS_FROM_FRESH};
use crate::model::{Change, Inventory, Leftover, Verdict};
use crate::scenario::{Check, Step, Subject};

/// What the walk knows after a step.
pub(super) struct Observed {
    pub inventory: Inventory,
    pub ownership: Ownership,
    pub findings: Findings,
}

impl Observed {
    pub fn leftovers(&self, baseline: &Inventory) -> Vec<Leftover> {
        self.ownership.leftovers(&self.inventory, baseline)
    }

    /// `None` for a check on something else.
    pub fn judge(
        &self,
        check: &Check,
        changes: &[Change],
        baseline: &Inventory,
    ) -> Option<Verdict> {
        let (now, findings) = (&self.inventory, &self.findings);
        Some(match &check.subject {
            Subject::Changes(wanted) => check::changes::judge(wanted, changes, now),
            Subject::Leftovers(allowed) => {
                check::leftovers::judge(allowed, &self.leftovers(baseline), now)
            }
            Subject::Finding(wanted) => {
                let was_tried = findings.was_tried(&wanted.rule);
                check::finding::judge(wanted, &findings.open(), was_tried, &now.snapshot)
            }
            _ => return None,
        })
    }

    pub fn first_unmet<'s>(
        &self,
        step: &'s Step,
        changes: &[Change],
        baseline: &Inventory,
    ) -> Option<&'s Check> {
        // The comparison with a fresh install comes later, and does its own waiting.
        let mut checks = step.expect.iter().filter(|c| !is_on_the_comparison(c));
        checks.find(|check| {
            self.judge(check, changes, baseline)
                .is_some_and(|verdict| !verdict.is_true())
        })
    }
}

fn is_on_the_comparison(check: &Check) -> bool {
    matches!(&check.subject, Subject::Finding(f) if f.rule.as_str() == UPGRADE_DIFFERS_FROM_FRESH)
}

/// How long the step's checks give the upgraded cluster and the fresh one to agree.
pub(super) fn time_to_agree(step: &Step) -> Duration {
    let wants_none = |check: &&Check| matches!(&check.subject, Subject::Finding(f) if f.absent);
    let checks = step.expect.iter().filter(|c| is_on_the_comparison(c));
    let times = checks.filter(wants_none).filter_map(|check| check.within);
    times.max().unwrap_or_default()
}
