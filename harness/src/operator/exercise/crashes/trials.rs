//! Kills the operator at each point, and repeats those that change the outcome.

use std::collections::VecDeque;
use std::time::Duration;

use super::history::{History, Recording};
use super::outcome::Outcome;
use super::point::Point;
use super::policy::{self, Hold};
use super::write::Verb;
use crate::api::{ApiError, DryRun};
use crate::deploy::Result;
use crate::finding::operator::crash_changes_outcome;
use crate::kube::custom::{Chance, Family};
use crate::operator::exercise::bench::Bench;
use crate::operator::exercise::controls::TO_BUILD;
use crate::operator::exercise::course::{Aim, Round};
use crate::operator::exercise::fault::Fault;
use crate::operator::exercise::kubectl;
use crate::operator::exercise::seen::{Seen, Usual};
use crate::record::{CoverageGap, Tally};
use crate::scenario::Trial;

const POLICY_TIMEOUT: Duration = Duration::from_secs(20);
pub struct Crashes {
    pub due: VecDeque<Point>,
    pub tally: Tally,
    pub faults: Vec<Fault>,
    history: History,
    /// In what a deletion leaves.
    chance: Chance,
    known: Vec<Outcome>,
}

impl Crashes {
    /// The error says why the operator cannot be killed between two writes.
    pub fn new(histories: Option<[History; 2]>, bench: &Bench) -> Result<Self, &'static str> {
        let [mut history, other] = histories.ok_or("the audit log could not be read")?;
        let store = bench
            .ctx
            .now()
            .store(policy::KINDS[0])
            .map(|it| it.kind.version.clone());
        (store.filter(|it| it == "v1")).ok_or("that takes Kubernetes 1.30 or later")?;
        if bench.operator.workloads.iter().any(|it| it.kind() == "pod") {
            return Err("nothing would replace its pod");
        }
        let others = Vec::from_iter(
            other
                .creation
                .iter()
                .chain(&other.deletion)
                .map(|it| &it.id),
        );
        for write in history.creation.iter_mut().chain(&mut history.deletion) {
            write.name.take_if(|_| !others.contains(&&write.id));
        }
        let due = Point::all(&history, bench.original(), bench.width);
        Ok(Self {
            tally: Tally {
                tried: Vec::new(),
                total: due.len(),
            },
            due: due.into(),
            faults: Vec::new(),
            chance: Chance::between(&history.remains, &other.remains),
            history,
            known: Vec::new(),
        })
    }

    pub async fn try_next(&mut self, bench: &mut Bench<'_>) -> Result<()> {
        let is_deletion = self.due.front().is_some_and(|it| it.is_deletion);
        let alike = self
            .due
            .iter()
            .take_while(|it| it.is_deletion == is_deletion)
            .count();
        let points = Vec::from_iter(self.due.drain(..alike.min(bench.width)));
        bench.announce(
            "crashes between two writes",
            points.iter().map(|it| it.moment(&self.history)),
        );
        let mut suspects = self.crash_at(&points, Round::First, bench).await?;
        // Neighbouring points often end alike, and one is enough to show that.
        let mut seen = self.known.clone();
        suspects.retain(|(_, outcomes)| {
            let is_new = outcomes.iter().any(|it| !it.is_among(&seen));
            seen.extend(outcomes.clone());
            is_new
        });
        if suspects.is_empty() || bench.is_down {
            return Ok(());
        }
        let points = Vec::from_iter(suspects.iter().map(|it| it.0));
        bench.announce(
            "the repeat of crashes that changed the outcome",
            points.iter().map(|it| it.moment(&self.history)),
        );
        for (point, mut outcomes) in self.crash_at(&points, Round::Repeat, bench).await? {
            outcomes.retain(|it| suspects.iter().any(|(_, earlier)| it.is_among(earlier)));
            if outcomes.iter().any(|it| !it.is_among(&self.known)) {
                let clauses = outcomes
                    .iter()
                    .map(|it| it.clause(bench.original()))
                    .collect();
                self.faults.push(Fault {
                    rule: &crash_changes_outcome::RULE,
                    draft: crash_changes_outcome::draft(point.moment(&self.history), clauses),
                    trial: Some(Trial::Crashes),
                    fields: Vec::new(),
                });
                self.known.extend(outcomes);
            }
        }
        Ok(())
    }

    /// All of the points are of one kind. Returns where each copy that ends otherwise was really stopped.
    async fn crash_at(
        &mut self,
        points: &[Point],
        round: Round,
        bench: &mut Bench<'_>,
    ) -> Result<Vec<(Point, Vec<Outcome>)>> {
        let (is_deletion, copies) = (points[0].is_deletion, bench.new_copies(points.len()));
        if is_deletion {
            bench.create(&copies).await?;
            bench.settle_new(&copies, Aim::Ready).await?;
        }
        if !self.hold(&copies, points, bench).await? {
            self.due.clear();
            let why = "the API server did not put the admission policy in force that holds its writes back";
            bench
                .ctx
                .deploy
                .recorder()
                .emit(CoverageGap::NoCrashTrials(why.into()));
            bench.remove(&copies).await?;
            return Ok(Vec::new());
        }
        let recording = Recording::start(bench).await;
        match is_deletion {
            true => kubectl::delete("copies", &bench.heads(&copies), bench.ctx).await?,
            false => bench.create(&copies).await?,
        }
        let has_got_there = |at: usize, seen: &Seen| {
            let done = &points[at].writes(&self.history)[..points[at].done];
            is_deletion
                || seen.children.count() >= done.iter().filter(|it| it.verb == Verb::Create).count()
        };
        bench
            .settle(&copies, TO_BUILD * bench.usual.patience, has_got_there)
            .await?;
        let recorded = recording.finish(bench).await;
        bench.restart_operator().await?;
        let is_as_usual =
            |bench: &Bench, _, it: &Seen| self.outcomes(is_deletion, it, &bench.usual).is_empty();
        let ends = bench.settle_in(round, &copies, is_as_usual).await?;
        let mut found = Vec::new();
        for ((copy, end), planned) in copies
            .iter()
            .zip(&ends)
            .zip(points)
            .filter(|_| !bench.is_down)
        {
            let done = recorded.writes(copy, bench).unwrap_or_default().len();
            let point = Point {
                is_deletion,
                done: done.min(planned.done),
            };
            // If the policy could not tell the next write, the copy was not stopped where it was meant to be.
            let Some(next) = point
                .writes(&self.history)
                .get(point.done)
                .filter(|_| done < point.writes(&self.history).len())
            else {
                continue;
            };
            self.tally.add((is_deletion || point.done > 0).then(|| {
                let work = if is_deletion { "deletion" } else { "creation" };
                format!("{next} (write {} of a {work})", point.done + 1)
            }));
            found.push((point, self.outcomes(is_deletion, end, &bench.usual)));
        }
        found.retain(|(_, outcomes)| !outcomes.is_empty());
        bench.remove(&copies).await?;
        if bench.has_crashed() {
            bench.restart_operator().await?;
        }
        Ok(found)
    }

    /// Returns whether the policy is in force.
    async fn hold(&self, copies: &[Family], points: &[Point], bench: &Bench<'_>) -> Result<bool> {
        let holds = Vec::from_iter(copies.iter().zip(points).map(|(copy, &point)| {
            let mut allowed = point.writes(&self.history)[..point.done].to_vec();
            for name in allowed.iter_mut().flat_map(|it| &mut it.name) {
                *name = name.replace(&self.history.marker, &copy.marker);
            }
            Hold {
                marker: &copy.marker,
                allowed,
            }
        }));
        let (ctx, round) = (bench.ctx, bench.copies.count().to_string());
        let pods = bench.operator.pods(&ctx.now());
        let uids = Vec::from_iter(pods.iter().map(|it| it.uid()));
        kubectl::apply(
            "crash-points",
            policy::manifests(&holds, &uids, &round).iter(),
            ctx,
        )
        .await?;
        let (probe, deadline) = (policy::probe(&round), ctx.clock.deadline(POLICY_TIMEOUT));
        while !deadline.has_passed() {
            match ctx
                .deploy
                .mirror
                .api()
                .dry_run(&probe, DryRun::Create, &ctx.now())
                .await
            {
                Err(ApiError::Refused { code: 403, .. }) => return Ok(true),
                _ => ctx.pause().await?,
            }
        }
        Ok(false)
    }

    fn outcomes(&self, is_deletion: bool, end: &Seen, usual: &Usual) -> Vec<Outcome> {
        let mismatches = match is_deletion {
            _ if end.is_neglected => return Vec::new(),
            true => end.remains.mismatches(&self.history.remains, &self.chance),
            // A child may have to wait for a pod that this cluster has no room for.
            false if end.is_obstructed && usual.ready_when.is_some() => return Vec::new(),
            false => end.children.mismatches(&usual.children, &usual.chance),
        };
        let unready = end.why_unready.clone().filter(|_| !is_deletion);
        (mismatches.into_iter().map(Outcome::Differs))
            .chain(unready.map(Outcome::Unready))
            .collect()
    }

    pub async fn remove_policy(bench: &Bench<'_>) -> Result<()> {
        let now = bench.ctx.now();
        let objects = Vec::from_iter(policy::ids().iter().filter_map(|id| now.get(id)).cloned());
        kubectl::delete("crash-points", &objects, bench.ctx).await
    }
}
