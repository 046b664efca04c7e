//! The inventory after a step, its findings, and the checks on those.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::WalkFailure;
use super::action::ActionResult;
use super::settle::Settled;
use super::walker::Walker;
use crate::check;
use crate::finding::{Facts, Findings, Ownership, OwnershipEntry, PackageStep};
use crate::model::{
    Change, Event, ImageInfo, Inventory, JournalEntry, Object, Verdict, is_noise, is_significant,
    text,
};
use crate::scenario::{Action, Check, Step, Subject};

/// What the walk would know if it took the step to be over now.
struct Review {
    after: Inventory,
    changes: Vec<Change>,
    ownership: Ownership,
    findings: Findings,
    journal: Vec<JournalEntry>,
    events: Vec<Event>,
}

impl Walker<'_> {
    /// With `may_wait`, the step goes on for as long as a check on the inventory has `within` left.
    pub async fn take_stock(
        &mut self,
        step: &Step,
        acted: &ActionResult,
        may_wait: bool,
    ) -> Result<Vec<Change>, WalkFailure> {
        let (started, mirror) = (tokio::time::Instant::now(), self.mirror.clone());
        let mut follower = mirror.follow();
        let may_wait = may_wait && step.expect.iter().any(|check| check.within.is_some());
        let review = loop {
            follower.unread();
            let began = tokio::time::Instant::now();
            let settled = self.settle(step.timeout, acted.planned_hooks.clone());
            let settled = settled.await?;
            let review = self.review(step, acted, settled);
            let unmet = may_wait.then(|| self.first_unmet(step, &review)).flatten();
            let Some((check, deadline)) = unmet
                .and_then(|check| Some((check, started + check.within?)))
                .filter(|(_, deadline)| began < *deadline)
            else {
                break review;
            };
            self.recorder()
                .waiting(&format!("this: {}", check::expectation(check)));
            let news = async {
                while !follower.unread().iter().any(is_significant) {
                    follower.changed().await;
                }
            };
            let _ = tokio::time::timeout_at(deadline, news).await;
        };
        self.tell(Event::Changes {
            changes: review.changes.clone(),
            summary: review.after.summary(&self.baseline),
        });
        self.note_images(&review.journal);
        for event in review.events {
            self.tell(event);
        }
        (self.latest, self.ownership, self.findings) =
            (review.after, review.ownership, review.findings);
        Ok(review.changes)
    }

    fn review(
        &self,
        step: &Step,
        acted: &ActionResult,
        Settled { snapshot, stuck }: Settled,
    ) -> Review {
        let journal = self.mirror.follow().unread();
        let after = Inventory::of(snapshot);
        let changes = after.changes_since(&self.latest);
        let package = acted.intent.as_ref().map(|intent| PackageStep {
            operation: intent.operation,
            phases: intent.phases(),
            declared: Arc::new(intent.rendered.declared(&after.snapshot)),
            is_done: acted.is_done,
            has_failed: acted.outcome.is_err(),
            is_installed: self.packages.is_installed(&intent.rendered.installation),
        });
        let mut hooks = acted.planned_hooks.clone();
        journal.iter().for_each(|entry| hooks.observe(entry));
        let (mut ownership, mut findings) = (self.ownership.clone(), self.findings.clone());
        ownership.enter(&OwnershipEntry {
            step: &step.name,
            package: package.as_ref(),
            is_users: matches!(
                step.action,
                Some(
                    Action::Apply(_)
                        | Action::Remove(_)
                        | Action::Run(crate::scenario::Script { acts_as: None, .. })
                )
            ),
            changes: &changes,
            hooks: &hooks.runs,
            after: &after,
        });
        let facts = Facts {
            package: package.as_ref(),
            baseline: &self.baseline,
            before: &self.latest,
            after: &after,
            changes: &changes,
            journal: &journal,
            hooks: &hooks.runs,
            stuck: &stuck,
            ownership: &ownership,
            capabilities: self.config.choice.provider.capabilities(),
        };
        let events = findings.review(&step.name, &facts);
        Review {
            after,
            changes,
            ownership,
            findings,
            journal,
            events,
        }
    }

    fn first_unmet<'s>(&self, step: &'s Step, review: &Review) -> Option<&'s Check> {
        // The comparison with a fresh install comes later, and does its own waiting.
        let mut checks = step.expect.iter().filter(|c| !is_on_the_comparison(c));
        checks.find(|check| {
            let (after, ownership, findings) = (&review.after, &review.ownership, &review.findings);
            self.judge_inventory(check, &review.changes, after, ownership, findings)
                .is_some_and(|verdict| !verdict.is_true())
        })
    }

    /// `None` for a check on something else.
    fn judge_inventory(
        &self,
        check: &Check,
        changes: &[Change],
        now: &Inventory,
        ownership: &Ownership,
        findings: &Findings,
    ) -> Option<Verdict> {
        Some(match &check.subject {
            Subject::Changes(wanted) => check::changes::judge(wanted, changes, now),
            Subject::Leftovers(allowed) => {
                check::leftovers::judge(allowed, &ownership.leftovers(now, &self.baseline), now)
            }
            Subject::Finding(wanted) => {
                let was_tried = findings.was_tried(&wanted.rule);
                check::finding::judge(wanted, &findings.open(), was_tried, &now.snapshot)
            }
            _ => return None,
        })
    }

    pub fn checks_on_the_inventory(
        &mut self,
        step: &Step,
        changes: &[Change],
    ) -> Result<(), WalkFailure> {
        for check in &step.expect {
            let started = Instant::now();
            let (now, ownership, findings) = (&self.latest, &self.ownership, &self.findings);
            let Some(verdict) = self.judge_inventory(check, changes, now, ownership, findings)
            else {
                continue;
            };
            if let Subject::Finding(wanted) = &check.subject
                && verdict.is_true()
                && !wanted.absent
            {
                for event in self.findings.expect(&wanted.rule, &wanted.subjects) {
                    self.tell(event);
                }
            }
            self.conclude(check, verdict, started)?;
        }
        Ok(())
    }

    fn note_images(&mut self, journal: &[JournalEntry]) {
        if self.is_simulated() {
            return;
        }
        let objects = journal.iter().filter_map(|entry| entry.delta.object());
        let is_the_walks = |pod: &&Arc<Object>| {
            pod.id.kind() == "pod" && !is_noise(pod) && self.baseline.object(&pod.id).is_none()
        };
        for status in objects
            .filter(is_the_walks)
            .flat_map(|pod| pod.container_statuses())
        {
            let id = text(&status["imageID"]);
            if !id.is_empty() {
                let digest = id.rsplit_once('@').map_or(id, |(_, digest)| digest);
                self.images.insert(ImageInfo {
                    name: text(&status["image"]).to_owned(),
                    digest: digest.to_owned(),
                });
            }
        }
    }
}

fn is_on_the_comparison(check: &Check) -> bool {
    matches!(&check.subject, Subject::Finding(f) if f.rule.as_str() == crate::finding::UPGRADE_DIFFERS_FROM_FRESH)
}

/// For how long the step's checks let the upgraded cluster and the fresh one come to agree.
pub(super) fn time_to_agree(step: &Step) -> Duration {
    let wants_none = |check: &&Check| matches!(&check.subject, Subject::Finding(f) if f.absent);
    let checks = step.expect.iter().filter(|c| is_on_the_comparison(c));
    let times = checks.filter(wants_none).filter_map(|check| check.within);
    times.max().unwrap_or_default()
}
