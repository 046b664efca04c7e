//! `explore`: tries a chart with the values that it offers.

use super::{ActionError, Result};
use crate::deploy::DeployContext;
use crate::explore::{
    Exploration, ExploreError, Explored, Listener, Obstacle, Request, Server, Version,
};
use crate::finding::{ExploredChart, OptionFinding};
use crate::package::render::locate;
use crate::package::render::shown::ShownChart;
use crate::package::{FetchedPackages, Fetcher, RenderInput, StepValues, learn_chart};
use crate::record::{
    Aspect, CoverageGap, Event, ExplorationInfo, NotTested, Reach, Recorder, Severity, Wait,
};
use crate::scenario::{Explore, Package, Scenario};

/// What an exploration is made from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub scenario: &'a Scenario,
    pub fetched: &'a FetchedPackages,
    pub fetcher: &'a Fetcher<'a>,
}

/// What an exploration is started for. An early look records likely findings while the cluster boots.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Step,
    EarlyLook,
    Both,
}

#[derive(Default)]
pub struct Explorations {
    /// It began before its step.
    ahead: Option<Running>,
    /// Of the action that ran last, until its step takes that.
    pub finished: Option<Finished>,
}

pub struct Finished {
    pub chart: ExploredChart,
    /// The old version could not be fetched.
    pub lacks_old_version: bool,
}

struct Running {
    action: Explore,
    purpose: Purpose,
    exploration: Exploration,
    new: Side,
    old: Option<Side>,
}

/// One of the two versions.
struct Side {
    package: Package,
    name: String,
    info: ExplorationInfo,
    shown: ShownChart,
}

impl Explorations {
    /// Does what needs no cluster while that starts. If this fails, the step tries again and says why.
    pub async fn start_ahead(&mut self, action: &Explore, purpose: Purpose, sources: Sources<'_>) {
        let is_fetched = |key: &String| sources.fetched.get(key).is_some();
        if is_fetched(&action.package) && action.against.iter().all(is_fetched) {
            let kubernetes = sources.scenario.cluster.kubernetes.map(|it| it.to_string());
            self.ahead = Running::start(action, purpose, kubernetes, sources)
                .await
                .ok();
        }
    }

    /// Once the cluster is up, the steps show the same for certain.
    pub fn end_early_look(&mut self) {
        self.ahead.take_if(|it| it.purpose == Purpose::EarlyLook);
    }

    pub async fn run(
        &mut self,
        action: &Explore,
        sources: Sources<'_>,
        ctx: &DeployContext<'_>,
    ) -> Result<()> {
        let kubernetes = ctx.versions.kubernetes.clone();
        let running = match self.ahead.take().filter(|it| it.action == *action) {
            Some(running) => running,
            None => {
                Running::start(action, Purpose::Step, Some(kubernetes.clone()), sources).await?
            }
        };
        let (mut new, old, recorder) = (running.new, running.old, ctx.recorder());
        new.info.only_own_values = !action.options;
        let budget = humantime::format_duration(action.budget);
        let wait = Wait::from(format!(
            "the {} of {} to be tried",
            if action.options { "options" } else { "values" },
            new.info.title()
        ));
        recorder.waiting(wait.with_details(&format!(", with a budget of {budget}")));
        let explored = running.exploration.finish(Server {
            api: ctx.mirror.api().clone(),
            now: ctx.mirror.now(),
            kubernetes,
        });
        let explored = ctx.commands.unless_stopped(explored).await??;
        record(&explored, &new, old.as_ref(), recorder);
        let lacks_old_version = action.against.is_some() && old.is_none();
        if lacks_old_version {
            recorder.emit(CoverageGap::OldNotExplored);
        }
        self.finished = Some(Finished {
            chart: for_the_ledger(explored, new, old),
            lacks_old_version,
        });
        Ok(())
    }
}

impl Running {
    async fn start(
        action: &Explore,
        purpose: Purpose,
        kubernetes: Option<String>,
        sources: Sources<'_>,
    ) -> Result<Self> {
        let Fetcher { runner, files, .. } = sources.fetcher;
        let (new, new_version) = Side::prepare(&action.package, sources).await?;
        let (old, old_version) = match &action.against {
            Some(key) if !sources.fetched.is_unavailable(key) => {
                Some(Side::prepare(key, sources).await?).unzip()
            }
            _ => (None, None),
        };
        let request = Request {
            new: new_version,
            old: old_version,
            budget: action.budget,
            tries_options: action.options,
            is_deployed: sources.scenario.deploys(&action.package),
            is_reported: purpose != Purpose::EarlyLook,
            tell_early: (purpose != Purpose::Step).then(|| new.recording_early(&runner.recorder)),
            kubernetes,
            scratch: files.folder("options")?,
            working_dir: files.working_dir.clone(),
        };
        Ok(Self {
            action: action.clone(),
            purpose,
            exploration: Exploration::start(request, runner),
            new,
            old,
        })
    }
}

impl Side {
    async fn prepare(key: &str, sources: Sources<'_>) -> Result<(Self, Version)> {
        let no_chart = || ActionError::refused(format!("The package {key} is no chart."));
        let (fetcher, recorder) = (sources.fetcher, &sources.fetcher.runner.recorder);
        let package = sources.scenario.packages.get(key).ok_or_else(no_chart)?;
        let fetched = &sources.fetched.get_or_fetch(key, package, fetcher).await?;
        let input = RenderInput {
            key,
            package,
            fetched,
            values: &StepValues::default(),
        };
        let chart = input.chart(fetcher.files)?.ok_or_else(no_chart)?;
        let metadata = fetched.chart.as_ref().ok_or_else(no_chart)?;
        let (release, version) = (chart.installation.release.clone(), metadata.version.clone());
        recorder.learn_names([&*release]);
        learn_chart(&chart, &fetcher.files.working_dir, recorder);
        let here = std::env::current_dir().unwrap_or_default();
        let shown = ShownChart::of(package, &release, version.as_deref(), &here);
        let side = Self {
            package: package.clone(),
            name: metadata.name.clone(),
            info: ExplorationInfo {
                package: key.into(),
                release,
                version,
                ..ExplorationInfo::default()
            },
            shown: shown.clone(),
        };
        let version = Version { chart, shown };
        Ok((side, version))
    }

    fn recording_early(&self, recorder: &Recorder) -> Box<Listener> {
        let (name, version) = (self.name.clone(), self.info.version.clone());
        let recorder = recorder.clone();
        Box::new(move |found| {
            if found.severity() > Severity::Note && !found.draft.subjects.is_empty() {
                recorder.emit(Event::LikelyFinding(
                    found.worded(&name, version.as_deref()),
                ));
            }
        })
    }
}

/// Says how far the exploration got, and what it left out.
fn record(explored: &Explored, new: &Side, old: Option<&Side>, recorder: &Recorder) {
    let mut obstacles = explored.obstacles.iter();
    let is_compared = !obstacles.any(|it| matches!(it, Obstacle::OldDoesNotRender(_)));
    recorder.emit(Event::Explored(ExplorationInfo {
        against: old.filter(|_| is_compared).map(|it| it.info.title()),
        reach: explored.reach.clone(),
        ..new.info.clone()
    }));
    for notes in explored.upgrade_notes.iter().cloned() {
        recorder.emit(Event::UpgradeNotes(notes));
    }
    for obstacle in &explored.obstacles {
        let (what, reason) = (Aspect::Options, obstacle.to_string());
        recorder.notice(format!("Not tried: {reason}"));
        recorder.emit(CoverageGap::Stated(NotTested { what, reason }));
    }
    gaps(&explored.reach).for_each(|gap| recorder.emit(gap));
}

fn gaps(reach: &Reach) -> impl Iterator<Item = CoverageGap> {
    let unless_empty = |all: &Vec<String>| (!all.is_empty()).then(|| all.clone());
    let gaps = [
        unless_empty(&reach.cut_off).map(CoverageGap::OptionsCutOff),
        (reach.ran_out_of_time).then_some(CoverageGap::OptionsOutOfTime),
        unless_empty(&reach.unserved_kinds).map(CoverageGap::UnservedKinds),
    ];
    gaps.into_iter().flatten()
}

fn for_the_ledger(explored: Explored, new: Side, old: Option<Side>) -> ExploredChart {
    let complete = |mut finding: OptionFinding| {
        for side in old.iter().chain([&new]) {
            finding.command = finding.command.map(|it| side.shown.with_export(it));
        }
        let template = finding.template.as_ref().map(|it| (&*it.file, it.line));
        let place = locate::in_package(&new.package, template);
        (finding, place)
    };
    let mut obstacles = explored.obstacles.iter();
    ExploredChart {
        renders: !obstacles.any(|it| {
            matches!(
                it,
                Obstacle::DoesNotRender(_) | Obstacle::CannotBeDriven(_) | Obstacle::NoTime
            )
        }),
        findings: explored.findings.into_iter().map(complete).collect(),
        key: new.info.package,
        name: new.name,
        version: new.info.version,
    }
}

impl From<ExploreError> for ActionError {
    fn from(error: ExploreError) -> Self {
        match error {
            ExploreError::Stopped => Self::Interrupted,
            ExploreError::Package(error) => error.into(),
            ExploreError::Api(error) => error.into(),
        }
    }
}
