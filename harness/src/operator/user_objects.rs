//! Makes each step last until the operator has dealt with the user's custom resources.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::OperatorContext;
use super::audit_tail::AuditTail;
use super::object_wait::ObjectWait;
use super::pods::Operator;
use super::pulse::Sighting;
use super::user_object::{Progress, Revision, UserObject};
use crate::clock::Clock;
use crate::deploy::Result;
use crate::kube::custom::{ReadyCheck, is_custom};
use crate::kube::{Id, Object, Snapshot, error_lines, items};
use crate::record::{Aspect, CoverageGap, NotTested};
use crate::wording::{listed, shortened};

/// For how long nothing must happen, once the operator has had news.
const QUIET: Duration = Duration::from_secs(3);

#[derive(Clone, Default)]
pub struct UserObjects {
    pub(super) all: IndexMap<Id, UserObject>,
    pub(super) log: AuditTail,
    /// What the operator did instead, when it last acted on none of them.
    instead: String,
}

impl UserObjects {
    /// Takes the custom resources among them. `before` is the cluster before they were applied.
    pub fn track(
        &mut self,
        manifests: &[Arc<Object>],
        ready: Option<&ReadyCheck>,
        before: &Snapshot,
        now: &Snapshot,
    ) {
        for manifest in manifests.iter().filter(|it| is_custom(&it.id, now)) {
            let new = || UserObject::new(manifest.clone(), ready.cloned(), before.clone());
            let object = self.all.entry(manifest.id.clone()).or_insert_with(new);
            object.manifest = manifest.clone();
        }
    }

    pub fn forget(&mut self, ids: &[Id]) {
        self.all.retain(|id, _| !ids.contains(id));
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn has(&self, id: &Id) -> bool {
        self.all.contains_key(id)
    }

    pub fn any_is_acted_on(&self) -> bool {
        self.all.values().any(UserObject::is_acted_on)
    }

    /// Returns those that were ready and no longer are, each with the reason. `None` if none was ready.
    pub async fn wait(&mut self, ctx: OperatorContext<'_>) -> Result<Option<Vec<(Id, String)>>> {
        let (running, is_obstructed) = (
            Clock::default(),
            self.all.values().any(UserObject::is_obstructed),
        );
        let ctx = ctx.unless_obstructed(is_obstructed, &running);
        let (started, now) = (ctx.time(), ctx.deploy.mirror.sync().await?);
        if !self.all.values().all(UserObject::is_acted_on) {
            self.log.read(ctx.cluster).await;
        }
        let exists = |id: &&Id| {
            now.get(id)
                .is_some_and(|it| it.terminating_since().is_none())
        };
        let with_operator = |id: &Id| Some((id.clone(), Operator::of(id, &self.log, ctx)?));
        let served = Vec::from_iter(self.all.keys().filter(exists).filter_map(with_operator));
        let mut quiet = Duration::ZERO;
        for (id, operator) in &served {
            let object = &self.all[id];
            if object.waited_for != revision(id, operator, &now) {
                quiet = QUIET;
                // It may have no need to read a kind that it has so far left alone.
                if object.is_acted_on() {
                    operator.until_serving(&mut self.log, ctx).await?;
                }
            }
        }
        let objects = Vec::from_iter(served.iter().map(|(id, _)| &self.all[id]));
        let now = until_dealt_with(&objects, quiet, ctx).await?;
        let sightings = Vec::from_iter(objects.iter().map(|it| Sighting::of(&it.family, &now)));
        let mut unready = objects.iter().any(|it| it.is_ready()).then(Vec::new);
        for ((id, operator), seen) in served.iter().zip(&sightings) {
            let object = &mut self.all[id];
            let progress = object.progress_in(seen, &now);
            match (&progress, &mut unready) {
                (Progress::Unready { why, .. }, Some(all)) if object.is_ready() => {
                    all.push((id.clone(), why.clone()));
                }
                (Progress::Ready(when), _) if object.ready_when.is_none() => {
                    (object.ready_when, object.took) = (Some(when.clone()), ctx.time() - started);
                }
                _ => {}
            }
            (object.progress, object.waited_for) = (progress, revision(id, operator, &now));
        }
        if let Some(((_, operator), seen)) = served.first().zip(sightings.first())
            && !self.any_is_acted_on()
        {
            self.instead = what_it_did(operator, seen, ctx).await;
        }
        Ok(unready)
    }

    /// At the end of a walk: what was not tested, and the sentences that keep it from passing.
    pub fn conclude(&self) -> (Vec<CoverageGap>, Vec<String>) {
        let (mut gaps, mut doubts) = (Vec::new(), Vec::new());
        let (mut unserved, mut untouched) = (Vec::new(), Vec::new());
        for (id, object) in self.all.iter().filter(|(_, it)| it.ready_when.is_none()) {
            match &object.progress {
                _ if object.waited_for.is_none() => unserved.push(id.clone()),
                Progress::Untouched => untouched.push(id.clone()),
                Progress::Unready { why, has_children }
                    if object.given.is_some() || !has_children =>
                {
                    doubts.push(format!("The user's {id} never got ready: {why}."));
                }
                Progress::Unready { why, .. } | Progress::Obstructed(why) => {
                    gaps.push(CoverageGap::NeverReady(id.clone(), why.clone()));
                }
                Progress::Ready(_) => {}
            }
        }
        // Samples of other kinds often need what a test cluster lacks.
        if self
            .all
            .values()
            .any(|it| it.ready_when.is_some() && it.given.is_none())
        {
            let reason = |it: String| NotTested {
                what: Aspect::Operator,
                reason: it,
            };
            gaps.extend(doubts.drain(..).map(reason).map(CoverageGap::Stated));
        }
        gaps.extend((!unserved.is_empty()).then_some(CoverageGap::NoOperator(unserved)));
        match (untouched.is_empty(), self.any_is_acted_on()) {
            (true, _) => {}
            (false, true) => gaps.push(CoverageGap::NotActedOn(untouched)),
            (false, false) => doubts.push(format!(
                "The operator never acted on {}: it wrote no status and made no child.{}",
                listed(untouched, 3),
                self.instead
            )),
        }
        (gaps, doubts)
    }
}

fn revision(id: &Id, operator: &Operator, now: &Snapshot) -> Option<Revision> {
    let live = now.get(id);
    Some(Revision {
        uid: live.map(|it| it.uid().to_owned()).unwrap_or_default(),
        generation: live.and_then(|it| it.generation()),
        operator: operator.runs(now),
    })
}

/// At the step's timeout, they are taken as they are.
async fn until_dealt_with(
    objects: &[&UserObject],
    quiet: Duration,
    ctx: OperatorContext<'_>,
) -> Result<Snapshot> {
    let mut wait = ObjectWait::new(objects, quiet, ctx.time());
    ctx.deploy.commands.renew_deadline();
    loop {
        let now = ctx.now();
        match wait.awaited(&now, ctx.time(), Instant::now()) {
            Some(what) if !ctx.deploy.commands.deadline().has_passed() => {
                ctx.deploy.recorder().waiting(&what);
            }
            _ => return Ok(now),
        }
        ctx.pause().await?;
    }
}

async fn what_it_did(operator: &Operator, seen: &Sighting, ctx: OperatorContext<'_>) -> String {
    let has_finalizer = |it: &Arc<Object>| !items(&it.metadata()["finalizers"]).is_empty();
    let mut text = String::new();
    text.extend(
        (seen.head.as_ref().is_some_and(has_finalizer)).then_some(" It only added a finalizer."),
    );
    let log = operator.log(false, ctx).await;
    match error_lines(&log).last() {
        Some((line, _)) => text + &format!(" The last error in its log is “{}”.", shortened(line)),
        None => text + " Its log has no error. Does it watch that namespace?",
    }
}
