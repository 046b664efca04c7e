//! An exploration from start to end.

use std::cmp::Reverse;
use std::sync::atomic::Ordering::Relaxed;

use super::changes::{compare_manifests, compare_values};
use super::confirm::{Confirmation, Confirmed, Replays};
use super::early::{EarlyLook, Renders};
use super::findings::{described, findings};
use super::leads::{own_leads, unbatched_leads, worth_a_replay};
use super::plan::{Pack, Solver};
use super::render::{Batches, Helm, Rendering, Work};
use super::request::{ExploreError, Explored, Obstacle, Request, Server};
use super::schedule::{Schedule, schedule};
use super::search::{Lead, Search};
use super::start::{Started, start};
use super::symptom::Symptom;
use super::trials::{Trials, is_comparable};
use super::values::Configuration;
use super::{crds, ignored, reach};
use crate::finding::options::Weight;
use crate::finding::{Age, OptionFinding};
use crate::wording::listed;

/// The share of the work that each part has, in percent.
const FOR_PACKS: Work = 50;
const FOR_THE_SEARCH: Work = 30;
const FOR_REPLAYS: Work = 20;
/// On top of those, where there is an old version.
const FOR_CHANGES: Work = 25;

pub struct Run<'a> {
    pub request: &'a Request,
    pub helm: &'a Helm,
    /// Waits until there is one.
    pub server: &'a dyn Fn() -> Result<Server, ExploreError>,
    pub early: Option<EarlyLook<'a>>,
}

impl Run<'_> {
    pub fn explore(&self) -> Result<Explored, ExploreError> {
        let mut started = start(self.request, self.request.kubernetes.as_deref(), self.helm)?;
        if let (Rendering::Failed(_), Some(early)) = (&started.0.plain, &self.early) {
            let has_old_rendered = started.1.iter().any(|it| it.plain.failure().is_none());
            early.tell_all(Ok(self.why_unrenderable(&started.0, has_old_rendered)));
        }
        // A chart may refuse the version of Kubernetes that was only a guess.
        if started.0.plain.failure().is_some() && self.request.kubernetes.is_none() {
            let kubernetes = (self.server)()?.kubernetes;
            if !started.0.is_for(&kubernetes) {
                started = start(self.request, Some(&kubernetes), self.helm)?;
            }
        }
        let (new, old) = started;
        let old_failure = old.as_ref().and_then(|it| it.plain.failure());
        let old = old.filter(|_| old_failure.is_none());
        if let Some(why) = new.plain.failure() {
            // A walk that deploys the chart says itself why that fails.
            let is_told = matches!(new.plain, Rendering::Failed(_)) && !self.request.is_deployed;
            let findings = is_told.then(|| self.why_unrenderable(&new, old.is_some()));
            return Ok(Explored {
                findings: findings.unwrap_or_default(),
                obstacles: vec![Obstacle::DoesNotRender(why)],
                ..Explored::default()
            });
        }
        let mut explored = self.try_options(&new, old.as_ref())?;
        explored
            .obstacles
            .extend(old_failure.map(Obstacle::OldDoesNotRender));
        explored
            .obstacles
            .extend(new.target.model.obstacles.clone());
        explored
            .findings
            .sort_by_key(|it| (Reverse(it.severity()), it.age));
        explored.reach.ran_out_of_time = self.helm.ran_out_of_time.load(Relaxed);
        if explored.reach.ran_out_of_time
            && explored.reach.configurations <= 1
            && self.request.tries_options
        {
            explored.obstacles.push(Obstacle::NoTime);
        }
        Ok(explored)
    }

    /// A second of budget buys less than a second of work, so that a slower machine gets as far.
    fn share(&self, percent: Work) -> Work {
        let work = self.request.budget.as_millis() * 2 / 3 * percent as u128 / 100;
        Work::try_from(work).unwrap_or(Work::MAX)
    }

    /// A part has what those before it have left, and its own share even if they took more than theirs.
    fn limit(&self, before: Work, own: Work) -> Work {
        self.share(before)
            .max(self.helm.spent())
            .saturating_add(self.share(own))
    }

    fn try_options(&self, new: &Started, old: Option<&Started>) -> Result<Explored, ExploreError> {
        let (helm, mut explored) = (self.helm, Explored::default());
        let versions = Vec::from_iter([new].into_iter().chain(old));
        let mut both = helm.side_by_side(&versions, |it| Batches::start(&it.target, helm))?;
        let (mut batches, mut old_batches) = (both.remove(0), both.pop());
        if let Some(why) = departure(&batches, new) {
            explored.obstacles.push(Obstacle::CannotBeDriven(why));
            return Ok(explored);
        }
        if let Some(why) = old_batches
            .as_ref()
            .zip(old)
            .and_then(|(it, old)| departure(it, old))
        {
            explored.obstacles.push(Obstacle::OldDoesNotRender(why));
            old_batches = None;
        }
        let (solver, room) = (
            &Solver::new(&new.target.model),
            self.share(FOR_PACKS).saturating_sub(helm.spent()),
        );
        let tries_options = self.request.tries_options;
        self.look_early(|it| {
            let (new, old) = ((new, &batches), old.zip(old_batches.as_ref()));
            it.at_own_values(Renders { solver, new, old }, self.request)
        });
        let mut schedule = match tries_options {
            true => schedule(solver, &batches, old_batches.as_ref(), room),
            false => Schedule::default(),
        };
        render_packs(&mut batches, old_batches.as_mut(), &schedule.packs)?;
        if tries_options {
            let (new, old) = ((new, &batches), old.zip(old_batches.as_ref()));
            self.look_early(|it| it.at_options(Renders { solver, new, old }, &schedule.packs));
        }
        let server = Some((self.server)()?);
        let mut trials = Trials::new(batches, old_batches, &schedule.packs, server);
        let leads = match tries_options {
            true => self.search(&mut trials, solver, &mut schedule)?,
            false => Vec::new(),
        };

        // The last quarter of the time is kept for the replays.
        *helm.deadline.lock() += self.request.budget / 4;
        let replays = |it: &Started| {
            Replays::knowing(it.is_for(&trials.kubernetes).then(|| it.plain.clone()))
        };
        let mut confirmation = Confirmation {
            new: replays(new),
            old: old.map(replays).unwrap_or_default(),
            trials: &mut trials,
            limit: self.limit(FOR_PACKS + FOR_THE_SEARCH, FOR_REPLAYS),
            untried: Vec::new(),
        };
        explored.findings = ignored::given_values(solver, &mut confirmation)?;
        if tries_options {
            let offered = ignored::offered_keys(solver, &mut confirmation)?;
            let mut confirmed = confirmation.confirm(leads)?;
            confirmed.extend(crds::breaking_changes(
                solver,
                confirmation.trials,
                self.request.is_deployed,
            )?);
            let found = findings(confirmed, &new.target, &confirmation.trials.kubernetes);
            explored.findings = [found, explored.findings, offered].concat();
            let untried = std::mem::take(&mut confirmation.untried);
            explored.reach = reach::reach(&confirmation.trials.new, &schedule, untried);
        }
        confirmation.limit = self.limit(0, FOR_CHANGES);
        *helm.deadline.lock() += self.request.budget / 4;
        if let Some((notes, finding)) =
            compare_values(solver, &mut confirmation, &explored.findings)?
        {
            explored.upgrade_notes.push(notes);
            // A key that the package does not set breaks nothing for its user.
            explored.findings.extend(finding.filter(|_| tries_options));
        }
        if !self.request.is_deployed {
            explored.upgrade_notes.extend(compare_manifests(&trials)?);
        }
        explored.obstacles.extend(runaways(&trials.new));
        explored.reach.unserved_kinds = Vec::from_iter(trials.referee.unserved_kinds);
        Ok(explored)
    }

    fn look_early(&self, look: impl FnOnce(&EarlyLook)) {
        if let Some(early) = &self.early {
            self.helm.off_the_clock(|| look(early));
        }
    }

    fn search(
        &self,
        trials: &mut Trials,
        solver: &Solver,
        schedule: &mut Schedule,
    ) -> Result<Vec<Lead>, ExploreError> {
        let (mut own, target) = (trials.observe_own()?, trials.target());
        let mut search = Search {
            trials,
            solver,
            known: own.iter().map(Symptom::signature).collect(),
            limit: self.limit(FOR_PACKS, FOR_THE_SEARCH),
            skipped: Vec::new(),
        };
        let found = search.run(&schedule.packs)?;
        schedule.cut_off.extend(search.skipped);
        own.retain(|it| !(self.request.is_deployed && it.is_found_by_deploying()));
        let leads = own_leads(own, solver.model).chain(found);
        Ok(worth_a_replay(leads.chain(unbatched_leads(target)), target))
    }

    fn why_unrenderable(
        &self,
        Started { target, plain }: &Started,
        has_old_rendered: bool,
    ) -> Vec<OptionFinding> {
        let age = match &self.request.old {
            Some(_) if has_old_rendered => Age::New,
            Some(_) => Age::Preexisting,
            None => Age::Unknown,
        };
        let symptom = Symptom::of_failure(plain, &target.model);
        let lead = symptom.map(|it| Lead::new(Configuration::default(), it, Weight::Full));
        let confirmed = Vec::from_iter(lead.map(|lead| Confirmed { lead, age }));
        findings(confirmed, target, &target.kubernetes)
    }
}

/// That takes no server, so it comes first: the cluster may still be starting.
fn render_packs(
    new: &mut Batches,
    old: Option<&mut Batches>,
    packs: &[Pack],
) -> Result<(), ExploreError> {
    let packs = || packs.iter().map(|it| &it.configuration);
    new.render(packs())?;
    let comparable = packs().filter(|it| is_comparable(it) && new.get(it).is_whole());
    old.map_or(Ok(()), |old| old.render(comparable))
}

/// How the copy for batches fails where the chart itself does not.
fn departure(batches: &Batches, started: &Started) -> Option<String> {
    let is_garbled = batches.base().is_whole() != started.plain.is_whole();
    let garbled = is_garbled.then(|| "It prints something else than the chart itself.".into());
    batches.base().failure().or(garbled)
}

/// The least configuration with which Helm ran away, since the larger ones only repeat it.
fn runaways(batches: &Batches) -> Option<Obstacle> {
    let all = batches
        .all()
        .filter_map(|(configuration, made)| match made {
            Rendering::Runaway(how) => Some((
                configuration.len(),
                listed(described(configuration), 5),
                *how,
            )),
            _ => None,
        });
    all.min()
        .map(|(_, values, how)| Obstacle::Runaway { values, how })
}
