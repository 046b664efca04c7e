//! Makes copies, and waits for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::copies::{Copies, is_applied};
use super::kubectl;
use super::seen::{Seen, Usual};
use crate::api::DryRun;
use crate::deploy::Result;
use crate::kube::custom::{Children, Family, has_status, objections};
use crate::kube::{Id, Object, Snapshot, differences, shape};
use crate::operator::OperatorContext;
use crate::operator::audit_tail::AuditTail;
use crate::operator::pods::{Operator, Runs};
use crate::operator::pulse::{Pulse, Sighting};
use crate::record::Wait;

/// How much longer than its patience a wait lasts, if the copies never stop changing.
const MAX_CHURN: Duration = Duration::from_secs(60);

pub struct Bench<'a> {
    pub ctx: OperatorContext<'a>,
    pub operator: Operator,
    pub log: &'a mut AuditTail,
    pub copies: Copies,
    pub usual: Usual,
    /// How many copies the cluster is given at once.
    pub width: usize,
    /// The operator's pods when they last began to work.
    pub runs: Runs,
    /// It did not come back, so nothing more can be tried.
    pub is_down: bool,
    pub started: Duration,
    pub budget: Duration,
    /// What is being tried, for the terminal.
    pub activity: String,
    /// Every copy so far, with its last manifest.
    pub made: BTreeMap<Id, (Family, Object)>,
    /// The texts that edits have set. The operator may have made an object of such a name.
    pub made_up: BTreeSet<String>,
}

impl Bench<'_> {
    pub fn original(&self) -> &Id {
        &self.copies.original.id
    }

    pub fn has_time(&self) -> bool {
        !self.is_down && self.ctx.time() - self.started < self.budget
    }

    /// Says what comes next, in the log and on the terminal.
    pub fn announce(&mut self, activity: &str, details: impl IntoIterator<Item = String>) {
        self.activity = activity.into();
        let lines = std::iter::once(format!("Trying {activity}.")).chain(details);
        (self.ctx.deploy.recorder()).notice(Vec::from_iter(lines).join("\n"));
    }

    pub fn new_copies(&mut self, count: usize) -> Vec<Family> {
        let now = self.ctx.now();
        (0..count).map(|_| self.copies.next(now.clone())).collect()
    }

    /// Whether the server would create a copy with this content.
    pub async fn admits(&self, copy: &Family, content: &Value) -> bool {
        let (manifest, now) = (self.copies.manifest(copy, content), self.ctx.now());
        let api = self.ctx.deploy.mirror.api();
        api.dry_run(&manifest, DryRun::Create, &now).await.is_ok()
    }

    pub async fn write(&mut self, contents: &[(&Family, &Value)]) -> Result<()> {
        for (copy, content) in contents {
            let changed = differences(&self.copies.content, content);
            changed
                .iter()
                .flat_map(|it| it.after)
                .for_each(|it| add_texts(it, &mut self.made_up));
            let made = ((*copy).clone(), self.copies.manifest(copy, content));
            self.made.insert(copy.head.clone(), made);
        }
        let bodies = contents
            .iter()
            .map(|(copy, _)| &self.made[&copy.head].1.body);
        kubectl::apply("copies", bodies, self.ctx).await?;
        self.ctx
            .deploy
            .mirror
            .sync_kinds(&[self.original().kind()])
            .await?;
        Ok(())
    }

    /// With the user's own content.
    pub async fn create(&mut self, copies: &[Family]) -> Result<()> {
        let content = self.copies.content.clone();
        self.write(&Vec::from_iter(copies.iter().map(|it| (it, &content))))
            .await
    }

    pub fn has_crashed(&self) -> bool {
        self.operator.has_crashed_since(&self.runs, &self.ctx.now())
    }

    /// Waits until nothing happens to any of them, and for `patience` unless each `is_done`. A crash ends the wait.
    pub async fn settle(
        &self,
        copies: &[Family],
        patience: Duration,
        is_done: impl Fn(usize, &Seen) -> bool,
    ) -> Result<Vec<Seen>> {
        let (ctx, started) = (self.ctx, self.ctx.time());
        let (mut pulse, mut last) = (Pulse::new(started), None);
        loop {
            let journal_len = ctx.deploy.mirror.journal_len();
            let (now, time) = (ctx.now(), ctx.time());
            let is_stale = last.take_if(|(len, _)| *len != journal_len).is_some();
            let look = || Vec::from_iter(copies.iter().map(|it| Sighting::of(it, &now)));
            let (_, sightings) = last.get_or_insert_with(|| (journal_len, look()));
            let idle = pulse.idle(sightings, time);
            let is_over = idle >= patience.max(self.usual.quiet)
                || time - started >= patience + MAX_CHURN
                || is_stale && self.has_crashed();
            if is_over || idle >= self.usual.quiet {
                let both = copies.iter().zip(sightings.iter().cloned());
                let all = Vec::from_iter(both.map(|(copy, it)| self.seen(copy, it, &now)));
                if is_over || all.iter().enumerate().all(|(at, it)| is_done(at, it)) {
                    return Ok(all);
                }
            }
            self.show_progress();
            ctx.pause().await?;
        }
    }

    pub fn show_progress(&self) {
        let (spent, budget) = (
            (self.ctx.time() - self.started).as_secs(),
            self.budget.as_secs(),
        );
        let wait = Wait::from(format!("the operator, in {}", self.activity));
        let wait = wait.with_progress(format!(" ({spent} s of a budget of {budget} s)"));
        self.ctx.deploy.recorder().waiting(wait);
    }

    fn seen(&self, copy: &Family, sighting: Sighting, now: &Snapshot) -> Seen {
        let rename = |text: &str| self.copies.as_original(copy, text);
        let (head, members) = (sighting.head.as_deref(), &sighting.members);
        let is_lasting = |it: &&Arc<Object>| it.owners().is_empty();
        let mut remains = Children::of(
            &Vec::from_iter(members.iter().filter(is_lasting).cloned()),
            &rename,
        );
        head.inspect(|_| remains.add(self.original().clone()));
        let why_unready = self.usual.ready_when.as_ref().and_then(|when| match head {
            Some(head) => when.why_unmet(head, members, now),
            None => Some("it does not exist".into()),
        });
        let manifest = self.made.get(&copy.head).map(|(_, it)| it);
        Seen {
            children: Children::of(members, &rename),
            remains,
            objections: head
                .iter()
                .flat_map(|it| self.objections(copy, it, now))
                .collect(),
            has_status: head.is_some_and(|it| has_status(it, now)),
            why_unready: why_unready.map(|it| rename(&it)),
            is_obstructed: Family::obstacle(members, now).is_some(),
            is_refused: !manifest
                .zip(head)
                .is_some_and(|(it, live)| is_applied(it, live)),
            is_neglected: false,
            sighting,
        }
    }

    /// In a form that is the same for each copy.
    pub fn objections(&self, copy: &Family, head: &Object, now: &Snapshot) -> Vec<String> {
        let all = objections(head, now).into_iter();
        all.map(|it| shape(&self.copies.as_original(copy, &it)))
            .collect()
    }

    pub fn heads(&self, copies: &[Family]) -> Vec<Arc<Object>> {
        let now = self.ctx.now();
        copies
            .iter()
            .filter_map(|it| now.get(&it.head))
            .cloned()
            .collect()
    }
}

fn add_texts(value: &Value, all: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => drop(all.insert(text.clone())),
        Value::Array(items) => items.iter().for_each(|it| add_texts(it, all)),
        Value::Object(fields) => fields.values().for_each(|it| add_texts(it, all)),
        _ => {}
    }
}
