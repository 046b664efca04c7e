//! The inventory after a step, its findings, and the checks on those.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Ending;
use super::action::Acted;
use super::settle::Settled;
use super::walker::Walker;
use crate::check;
use crate::finding::{Board, Facts, Ledger, LedgerEntry, PackageStep};
use crate::model::{
    Change, Event, ImageInfo, Inventory, Moment, Object, Rule, Verdict, is_noise, is_significant,
    text,
};
use crate::scenario::{Action, Check, Step, Subject};

/// What the walk would know if it took the step to be over now.
struct Review {
    after: Inventory,
    changes: Vec<Change>,
    ledger: Ledger,
    board: Board,
    moments: Vec<Moment>,
    findings: Vec<Event>,
}

impl Walker<'_> {
    /// With `may_wait`, the step goes on for as long as a check on the inventory has `within` left.
    pub async fn take_stock(
        &mut self,
        step: &Step,
        acted: &Acted,
        may_wait: bool,
    ) -> Result<Vec<Change>, Ending> {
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
            stock: review.after.stock(&self.baseline),
        });
        self.note_images(&review.moments);
        for event in review.findings {
            self.tell(event);
        }
        (self.latest, self.ledger, self.board) = (review.after, review.ledger, review.board);
        Ok(review.changes)
    }

    fn review(&self, step: &Step, acted: &Acted, Settled { snapshot, stuck }: Settled) -> Review {
        let moments = self.mirror.follow().unread();
        let after = Inventory::of(snapshot);
        let changes = after.changes_since(&self.latest);
        let package = acted.intent.as_ref().map(|intent| PackageStep {
            deed: intent.deed,
            declared: Arc::new(intent.rendered.declared(&after.snapshot)),
            is_done: acted.is_done,
            has_failed: acted.outcome.is_err(),
            is_installed: self.packages.is_installed(&intent.rendered.installation),
        });
        let mut hooks = acted.planned_hooks.clone();
        moments.iter().for_each(|moment| hooks.see(moment));
        let (mut ledger, mut board) = (self.ledger.clone(), self.board.clone());
        ledger.enter(&LedgerEntry {
            step: &step.name,
            package: package.as_ref(),
            is_users: matches!(
                step.action,
                Some(Action::Apply(_) | Action::Remove(_) | Action::Run { role: None, .. })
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
            moments: &moments,
            hooks: &hooks.runs,
            stuck: &stuck,
            ledger: &ledger,
            is_simulated: self.is_simulated(),
        };
        let findings = board.review(&step.name, &facts);
        Review {
            after,
            changes,
            ledger,
            board,
            moments,
            findings,
        }
    }

    fn first_unmet<'s>(&self, step: &'s Step, review: &Review) -> Option<&'s Check> {
        // The comparison with a fresh install comes later, and does its own waiting.
        let mut checks = step.expect.iter().filter(|c| !is_on_the_comparison(c));
        checks.find(|check| {
            let (after, ledger, board) = (&review.after, &review.ledger, &review.board);
            self.judge_inventory(check, &review.changes, after, ledger, board)
                .is_some_and(|verdict| !verdict.is_true())
        })
    }

    /// `None` for a check on something else.
    fn judge_inventory(
        &self,
        check: &Check,
        changes: &[Change],
        now: &Inventory,
        ledger: &Ledger,
        board: &Board,
    ) -> Option<Verdict> {
        Some(match &check.subject {
            Subject::Changes(wanted) => check::changes::judge(wanted, changes, now),
            Subject::Leftovers(allowed) => {
                check::leftovers::judge(allowed, &ledger.leftovers(now, &self.baseline), now)
            }
            Subject::Finding(wanted) => {
                let was_tried = board.was_tried(wanted.rule);
                check::finding::judge(wanted, &board.open(), was_tried, &now.snapshot)
            }
            _ => return None,
        })
    }

    pub fn checks_on_the_inventory(
        &mut self,
        step: &Step,
        changes: &[Change],
    ) -> Result<(), Ending> {
        for check in &step.expect {
            let started = Instant::now();
            let (now, ledger, board) = (&self.latest, &self.ledger, &self.board);
            let Some(verdict) = self.judge_inventory(check, changes, now, ledger, board) else {
                continue;
            };
            if let Subject::Finding(wanted) = &check.subject
                && verdict.is_true()
                && !wanted.absent
            {
                for event in self.board.expect(wanted.rule, &wanted.subjects) {
                    self.tell(event);
                }
            }
            self.conclude(check, verdict, started)?;
        }
        Ok(())
    }

    fn note_images(&mut self, moments: &[Moment]) {
        if self.is_simulated() {
            return;
        }
        let objects = moments.iter().filter_map(|moment| moment.delta.object());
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
    matches!(&check.subject, Subject::Finding(f) if f.rule == Rule::UpgradeDiffersFromFresh)
}

/// For how long the step's checks let the upgraded cluster and the fresh one come to agree.
pub(super) fn time_to_agree(step: &Step) -> Duration {
    let wants_none = |check: &&Check| matches!(&check.subject, Subject::Finding(f) if f.absent);
    let checks = step.expect.iter().filter(|c| is_on_the_comparison(c));
    let times = checks.filter(wants_none).filter_map(|check| check.within);
    times.max().unwrap_or_default()
}
