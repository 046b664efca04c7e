//! What keeps a walk from passing though nothing failed: it could not test what it was asked to.

use indexmap::IndexMap;

use super::action_result::{Acted, ActionResult};
use crate::action::{ActionError, Packages};
use crate::finding::limits::Lack;
use crate::record::{CoverageGap, Event, InstallFailure, PreviousFailure, Status};
use crate::scenario::{Action, ExpectedExit};
use crate::walk::failure::{Result, WalkFailure};
use crate::walk::reasons::Doubt;
use crate::walk::session::Session;

const MAX_LACKS: usize = 5;

#[derive(Clone, Default)]
pub struct Doubts {
    reasons: Vec<Doubt>,
    /// The packages that were deployed, by key, each with its release if it has never had an object.
    deployed: IndexMap<String, Option<String>>,
}

impl Doubts {
    pub fn add(&mut self, doubt: Doubt) {
        self.reasons.push(doubt);
    }

    pub fn enter(&mut self, session: &Session, result: &ActionResult) {
        self.reasons.extend(result.doubt.clone());
        let is_in_vain = result.exercised.as_ref().is_some_and(|it| it.is_in_vain);
        (self.reasons).extend(is_in_vain.then_some(Doubt::NothingExercised));
        let targets = result.targets.iter().map(|it| &it.target);
        for target in targets.filter(|it| result.succeeded() && it.operation.applies_a_render()) {
            let rendered = &target.rendered;
            let package = session.scenario.packages.get(&rendered.key);
            let is_under_test = package.is_some_and(|it| !it.is_previous && !it.is_prerequisite);
            let release = &rendered.installation.release;
            let empty = self.deployed.entry(rendered.key.clone());
            let empty = empty.or_insert_with(|| Some(release.clone()));
            empty.take_if(|_| !is_under_test || !rendered.is_empty());
        }
    }

    /// What an exploration could not try is in doubt only if no other step tells of that version.
    pub fn enter_exploration(&mut self, Acted(session, step, result): Acted) {
        let (Some(Action::Explore(action)), Some(explored)) = (&step.action, &result.explored)
        else {
            return;
        };
        let is_deployed = |key: &String| session.scenario.deploys(key);
        if !explored.chart.renders && !is_deployed(&action.package) {
            self.add(Doubt::NothingExplored(explored.chart.name.clone()));
        }
        if explored.lacks_old_version && !action.against.iter().any(is_deployed) {
            self.add(Doubt::NothingToCompare);
        }
    }

    /// If the step failed in its first install of a `previous` package, records why, and returns that.
    /// `diagnosed` is what the findings make of a failed action.
    pub fn previous_failure(
        &mut self,
        Acted(session, step, result): Acted,
        packages: &Packages,
        diagnosed: Option<InstallFailure>,
    ) -> Option<InstallFailure> {
        let (Some(Action::Install(_)), ExpectedExit::Code(0), [key]) =
            (&step.action, step.exit, &result.keys[..])
        else {
            return None;
        };
        let package = session.scenario.packages.get(key)?;
        (package.is_previous && !self.deployed.contains_key(key)).then_some(())?;
        let target = result.targets.first().map(|it| &it.target);
        let cause = match (result.error.as_ref()?, target) {
            (ActionError::Unavailable(_), _) => InstallFailure::Fetch,
            _ if step.allow_failure => return None,
            (ActionError::Ended(it), None)
                if package.source.is_chart() && it.exit_code().is_some() =>
            {
                InstallFailure::Render
            }
            (_, None) => return None,
            (_, Some(_)) => diagnosed?,
        };
        session.emit(Event::PreviousNotInstalled(PreviousFailure {
            release: packages.fetched.installation(key, package).release,
            version: target.and_then(|it| it.rendered.version.clone()),
            cause,
        }));
        // It counts if the failure is accepted, since then nothing else keeps the walk from passing.
        self.add(Doubt::NoEarlierVersion);
        Some(cause)
    }

    /// At the end of a walk in which nothing failed.
    pub fn conclude(&mut self, session: &Session) -> Result<()> {
        let releases = Vec::from_iter(self.deployed.values().flatten().cloned());
        if !releases.is_empty() {
            self.add(Doubt::NoObjects(releases.clone()));
            session.emit(CoverageGap::NoObjects { releases });
        }
        let reasons = Vec::from_iter(self.reasons.iter().map(Doubt::to_string));
        match reasons.is_empty() {
            true => Ok(()),
            false => Err(WalkFailure::new(Status::Unknown, reasons.join(" "))),
        }
    }
}

/// Records what the cluster lacks, with the remedies.
pub fn record_lacks(lacks: &[Lack], session: &Session) {
    for lack in lacks.iter().take(MAX_LACKS) {
        let explanation = lack.explanation(session.plan.file.is_none());
        session.emit(CoverageGap::ClusterLacks { explanation });
    }
}
