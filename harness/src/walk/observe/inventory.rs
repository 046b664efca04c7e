//! Takes the inventory after each step, records it, and runs the checks on it.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::audit_trail::AuditTrail;
use super::observed::Observed;
use super::settle::{Activity, settle};
use crate::check;
use crate::cluster::Preload;
use crate::finding::UPGRADE_DIFFERS_FROM_FRESH;
use crate::kube::{
    Change, Id, ImageRef, Inventory, Request, Snapshot, Writes, is_noise, is_significant,
    name_actors,
};
use crate::record::{Event, ImageInfo, Verdict};
use crate::scenario::{Check, Step, Subject};
use crate::walk::check::in_order::{announce, report_verdict};
use crate::walk::failure::Result;
use crate::walk::session::Session;
use crate::walk::step::action_result::Acted;

#[derive(Clone, Default)]
pub struct Inventories {
    pub latest: Observed,
    /// The images that the walk's pods ran.
    images: BTreeSet<ImageInfo>,
    /// All that has been in the cluster, if only within a step.
    ever_seen: imbl::OrdSet<Id>,
    /// See [`settle`].
    given_up: HashSet<String>,
    audit_trail: AuditTrail,
    /// Between the packages of a list: the inventory before the step, and the requests since.
    unfinished_step: Option<(Arc<Inventory>, Vec<Request>)>,
}

impl Inventories {
    pub fn new(first: Snapshot) -> Self {
        let mut new = Self {
            audit_trail: AuditTrail::new(first.clone()),
            ..Self::default()
        };
        new.latest.inventory = Arc::new(Inventory::of(first));
        new.latest.baseline = new.latest.inventory.clone();
        new.ever_seen.extend(new.latest.inventory.ids().cloned());
        new
    }

    pub fn set_baseline(&mut self) -> Event {
        self.latest.baseline = self.latest.inventory.clone();
        Event::Baseline(self.latest.baseline.summary(&self.latest.baseline))
    }

    pub fn end_state(&self) -> Event {
        Event::EndState {
            leftovers: self.latest.leftovers(),
            images: self.images.iter().cloned().collect(),
        }
    }

    /// With `may_wait`, the step goes on for as long as a check on the inventory has `within` left.
    pub async fn take(&mut self, acted: Acted<'_>, may_wait: bool) -> Result<()> {
        let Acted(session, step, _) = acted;
        let mut follower = session.mirror.follow();
        let deadline = |check: &Check| check.within.map(|it| session.pulls.clock.deadline(it));
        let deadlines = Vec::from_iter(step.expect.iter().map(deadline));
        let may_wait = may_wait && step.expect.iter().any(|check| check.within.is_some());
        let (next, finding_events) = loop {
            follower.unread();
            // The last look begins after the time is up.
            let running = deadlines.iter().map(Option::as_ref);
            let running = Vec::from_iter(running.map(|it| it.filter(|it| !it.has_passed())));
            let (next, events) = self.observe(acted).await?;
            // The comparison with a fresh install comes later, and does its own waiting.
            let is_unmet = |check: &Check| {
                may_wait
                    && !is_on_the_comparison(check)
                    && next.judge(check).is_some_and(|it| !it.is_true())
            };
            let mut checks = step.expect.iter().zip(running);
            let Some((check, Some(deadline))) = checks.find(|(check, _)| is_unmet(check)) else {
                break (next, events);
            };
            announce(session, check);
            let next_change = async {
                while !follower.unread().iter().any(is_significant) {
                    follower.changed().await;
                }
            };
            deadline.race(next_change).await;
        };
        self.unfinished_step = None;
        self.audit_trail.take();
        session.emit(Event::Changes {
            changes: next.changes.iter().map(Change::abridged).collect(),
            summary: next.inventory.summary(&next.baseline),
        });
        self.commit(session, next, finding_events);
        Ok(())
    }

    /// After a package of a list that is not the last, so that the rules judge each by itself.
    pub async fn take_between(&mut self, acted: Acted<'_>) -> Result<()> {
        let (next, finding_events) = self.observe(acted).await?;
        let before = self.latest.inventory.clone();
        self.commit(acted.0, next, finding_events);
        let (_, requests) = self.unfinished_step.get_or_insert((before, Vec::new()));
        requests.extend(self.audit_trail.take());
        Ok(())
    }

    async fn observe(&mut self, acted: Acted<'_>) -> Result<(Observed, Vec<Event>)> {
        let Acted(session, step, result) = acted;
        let journal_len = session.mirror.journal_len();
        if session.runs_containers() {
            let earlier = &self.latest.history.refusals;
            self.audit_trail.wait_for_repeats(session, earlier).await;
        } else {
            // Most of the log is read in the time that the cluster must stay quiet anyway.
            self.audit_trail.read(session).await;
        }
        let hooks = result.targets.iter().map(|it| it.planned_hooks.clone());
        let has_controllers = self.audit_trail.may_have_controllers(session);
        let activity = Activity::new(hooks.collect(), has_controllers);
        let settled = settle(session, &mut self.given_up, step.timeout, activity).await?;
        // On kind a read costs a command, so it is left out if nothing has happened since the last.
        if settled.has_waited || session.mirror.journal_len() > journal_len {
            self.audit_trail.read(session).await;
        }
        let requests = self.audit_trail.last_read();
        let (mut next, events) = self.latest.after_step(acted, settled, requests);
        if let Some((before, earlier)) = &self.unfinished_step {
            let requests = [earlier, requests.unwrap_or_default()].concat();
            next.changes = next.inventory.changes_since(before);
            let writes = Writes::new(&requests, &next.inventory.snapshot);
            name_actors(&mut next.changes, &writes);
        }
        Ok((next, events))
    }

    fn commit(&mut self, session: &Session, next: Observed, finding_events: Vec<Event>) {
        session.emit_all(finding_events);
        let journal = session.mirror.follow().unread();
        let objects = journal.iter().filter_map(|entry| entry.delta.object());
        let changed = next.changes.iter().map(|change| &change.id);
        let ids = objects.map(|object| &object.id).chain(changed);
        self.ever_seen.extend(ids.cloned());
        self.latest = next;
        if session.runs_containers() {
            self.add_images(session);
        }
    }

    /// Runs the step's `changes`, `leftovers` and `finding` checks.
    pub fn check(&mut self, session: &Session, step: &Step) -> Result<()> {
        for check in &step.expect {
            let started = std::time::Instant::now();
            let Some(mut verdict) = self.latest.judge(check) else {
                continue;
            };
            if let Subject::Finding(wanted) = &check.subject
                && verdict.is_true()
            {
                let (findings, seen) = (&mut self.latest.findings, &self.ever_seen);
                if !wanted.absent {
                    session.emit_all(findings.expect(&wanted.rule, &wanted.subjects));
                } else if let Some(why) =
                    check::finding::unknown_subject(wanted, &findings.open(), seen)
                {
                    verdict = Verdict::new(false, format!("{}, and {why}", verdict.seen));
                }
            }
            report_verdict(session, check, verdict.into(), started)?;
        }
        Ok(())
    }

    fn add_images(&mut self, session: &Session) {
        let journal = session.mirror.follow().unread();
        let objects = journal.iter().filter_map(|entry| entry.delta.object());
        let pods = objects.filter(|object| object.id.kind() == "pod" && !is_noise(object));
        let pods = pods.filter(|pod| self.latest.baseline.object(&pod.id).is_none());
        for status in pods.flat_map(|pod| pod.container_statuses()) {
            let id = &*status.image_id;
            if !id.is_empty() {
                let digest = id.rsplit_once('@').map_or(id, |(_, digest)| digest);
                let name = status.image.clone();
                // A node knows a loaded image by its archive alone.
                let is_pulled = id.contains('@') && !id.contains("import-");
                let digest = match session.cluster.preload_of(&ImageRef::new(&name)) {
                    Some(Preload::Loaded { digest }) if !is_pulled => digest,
                    _ => digest.to_owned(),
                };
                self.images.insert(ImageInfo { name, digest });
            }
        }
    }
}

pub fn is_on_the_comparison(check: &Check) -> bool {
    matches!(&check.subject, Subject::Finding(f) if f.rule.as_str() == UPGRADE_DIFFERS_FROM_FRESH)
}
