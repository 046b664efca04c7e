//! The inventory after each step: what changed, who owns it, and what the rules find.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use tokio::time::Instant;

use super::action::ActionResult;
use super::checks::{announce, report_verdict};
use super::failure::Result;
use super::inventory_checks::Observed;
use super::session::Session;
use super::settle::{Settled, settle};
use crate::finding::{Facts, Findings, OwnershipEntry, PackageStep};
use crate::model::{
    Change, Event, ImageInfo, Inventory, JournalEntry, Object, Snapshot, is_noise, is_significant,
    text,
};
use crate::scenario::{Step, Subject};

pub(super) struct Inventories {
    /// The inventory after `setup`.
    baseline: Inventory,
    latest: Observed,
    /// The images that the walk's pods ran.
    images: BTreeSet<ImageInfo>,
    /// See [`settle`].
    given_up: HashSet<String>,
}

/// What the walk would know if the step ended now.
struct Review {
    observed: Observed,
    changes: Vec<Change>,
    journal: Vec<JournalEntry>,
    finding_events: Vec<Event>,
}

impl Inventories {
    pub fn new(first: Snapshot) -> Self {
        let baseline = Inventory::of(first);
        Self {
            latest: Observed {
                inventory: baseline.clone(),
                ownership: Default::default(),
                findings: Default::default(),
            },
            baseline,
            images: BTreeSet::new(),
            given_up: HashSet::new(),
        }
    }

    pub fn latest(&self) -> &Observed {
        &self.latest
    }

    pub fn findings_mut(&mut self) -> &mut Findings {
        &mut self.latest.findings
    }

    pub fn set_baseline(&mut self) -> Event {
        self.baseline = self.latest.inventory.clone();
        Event::Baseline(self.baseline.summary(&self.baseline))
    }

    pub fn end_state(&self) -> Event {
        Event::EndState {
            leftovers: self.latest.leftovers(&self.baseline),
            images: self.images.iter().cloned().collect(),
        }
    }

    /// With `may_wait`, the step goes on for as long as a check on the inventory has `within` left.
    pub async fn take(
        &mut self,
        session: &Session<'_>,
        step: &Step,
        result: &ActionResult,
        may_wait: bool,
    ) -> Result<Vec<Change>> {
        let (started, mut follower) = (Instant::now(), session.mirror.follow());
        let may_wait = may_wait && step.expect.iter().any(|check| check.within.is_some());
        let review = loop {
            follower.unread();
            let (began, hooks) = (Instant::now(), result.planned_hooks.clone());
            let settled = settle(session, &mut self.given_up, step.timeout, hooks).await?;
            let review = self.review(session, step, result, settled);
            let unmet = || {
                review
                    .observed
                    .first_unmet(step, &review.changes, &self.baseline)
            };
            let Some((check, deadline)) = may_wait
                .then(unmet)
                .flatten()
                .and_then(|check| Some((check, started + check.within?)))
                .filter(|(_, deadline)| began < *deadline)
            else {
                break review;
            };
            announce(session, check);
            let next_change = async {
                while !follower.unread().iter().any(is_significant) {
                    follower.changed().await;
                }
            };
            let _ = tokio::time::timeout_at(deadline, next_change).await;
        };
        session.emit(Event::Changes {
            changes: review.changes.clone(),
            summary: review.observed.inventory.summary(&self.baseline),
        });
        if session.runs_containers() {
            self.add_images(&review.journal);
        }
        for event in review.finding_events {
            session.emit(event);
        }
        self.latest = review.observed;
        Ok(review.changes)
    }

    fn review(
        &self,
        session: &Session,
        step: &Step,
        result: &ActionResult,
        settled: Settled,
    ) -> Review {
        let journal = session.mirror.follow().unread();
        let (before, after) = (&self.latest.inventory, Inventory::of(settled.snapshot));
        let changes = after.changes_since(before);
        let package = result.target.as_ref().map(|target| PackageStep {
            operation: target.operation,
            phases: target.phases.clone(),
            declared: Arc::new(target.rendered.declared(&after.snapshot)),
            is_done: result.succeeded,
            has_failed: result.outcome.is_err(),
            is_installed: result.is_installed,
        });
        let mut hooks = result.planned_hooks.clone();
        journal.iter().for_each(|entry| hooks.observe(entry));
        let (mut ownership, mut findings) =
            (self.latest.ownership.clone(), self.latest.findings.clone());
        ownership.enter(&OwnershipEntry {
            step: &step.name,
            package: package.as_ref(),
            is_users: result.is_users,
            changes: &changes,
            hooks: &hooks.runs,
            after: &after,
        });
        let facts = Facts {
            package: package.as_ref(),
            baseline: &self.baseline,
            before,
            after: &after,
            changes: &changes,
            journal: &journal,
            hooks: &hooks.runs,
            stuck: &settled.stuck,
            ownership: &ownership,
            capabilities: session.capabilities(),
        };
        let finding_events = findings.review(&step.name, &facts);
        Review {
            observed: Observed {
                inventory: after,
                ownership,
                findings,
            },
            changes,
            journal,
            finding_events,
        }
    }

    /// Runs the step's `changes`, `leftovers` and `finding` checks.
    pub fn check(&mut self, session: &Session, step: &Step, changes: &[Change]) -> Result<()> {
        for check in &step.expect {
            let started = std::time::Instant::now();
            let Some(verdict) = self.latest.judge(check, changes, &self.baseline) else {
                continue;
            };
            if let Subject::Finding(wanted) = &check.subject
                && verdict.is_true()
                && !wanted.absent
            {
                for event in self.latest.findings.expect(&wanted.rule, &wanted.subjects) {
                    session.emit(event);
                }
            }
            report_verdict(session, check, verdict, started)?;
        }
        Ok(())
    }

    fn add_images(&mut self, journal: &[JournalEntry]) {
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
