//! A walk as the reports see it: the record, sorted by step.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::{DateTime, Utc};

use super::command::Command;
use super::text::gist;
use crate::kube::{Change, Id, InventorySummary, Leftover};
use crate::record::{
    Acceptance, CheckResult, Clue, ClusterInfo, Conclusion, Finding, HookEvent, ImageInfo,
    NotTested, Operation, PackageInfo, Place, PreviousFailure, Provider, Section, Status, StepInfo,
    Teardown, Truth, WalkInfo, Work,
};

/// Made by [`Walk::from_entries`]. In its text, scratch paths already read `$SCRATCH`.
#[derive(Debug, Default)]
pub struct Walk {
    pub info: WalkInfo,
    pub end: Conclusion,
    pub started: DateTime<Utc>,
    pub unused_acceptances: Vec<Acceptance>,
    pub previous_failure: Option<PreviousFailure>,
    /// What the walk itself said that it could not find out.
    pub(super) not_covered: Vec<NotTested>,
    /// The names of the steps that were tried again under `--debug`.
    pub(super) retried: Vec<String>,
    pub(super) provider: Option<Provider>,
    pub(super) provider_reason: Option<String>,
    pub(super) tools: BTreeMap<String, String>,
    /// The walk's own cluster, then one for each comparison with a fresh install.
    pub(super) clusters: Vec<ClusterInfo>,
    pub(super) packages: Vec<PackageInfo>,
    pub(super) baseline: Option<InventorySummary>,
    pub(super) before_steps: Vec<Item>,
    /// One for each planned step.
    pub(super) steps: Vec<Step>,
    pub(super) after_steps: Vec<Item>,
    pub(super) findings: Vec<TrackedFinding>,
    pub(super) spent: BTreeMap<Work, f64>,
    pub(super) leftovers: Option<Vec<Leftover>>,
    pub(super) images: Vec<ImageInfo>,
    pub(super) diagnostics: Vec<String>,
    pub(super) teardowns: Vec<Teardown>,
    /// The default kubeconfig's SHA-256 before and after.
    pub(super) kubeconfig: Option<(Option<String>, Option<String>)>,
}

#[derive(Debug)]
pub(super) struct Step {
    /// From 1, over all sections.
    pub number: usize,
    pub info: StepInfo,
    /// Seconds into the walk; `None` for a step that never started.
    pub started: Option<f64>,
    pub end: Conclusion,
    pub items: Vec<Item>,
    pub checks: Vec<CheckResult>,
    pub inventory: Option<Inventory>,
    /// The numbers of the findings that it raised.
    pub raised: Vec<usize>,
    /// For a list or `"*"`, the keys of the packages that it got to.
    pub acted_on: Vec<String>,
    /// What its action turned out to be, for each package's key.
    pub prepared: Vec<(Operation, String)>,
    pub clues: Vec<Clue>,
}

#[derive(Debug)]
pub(super) enum Item {
    Command(Command),
    Hook(HookEvent),
    /// A sentence, and the lines that it introduces.
    Remark(String, String),
}

#[derive(Debug)]
pub(super) struct Inventory {
    pub changes: Vec<Change>,
    pub summary: InventorySummary,
}

/// A finding, and its state at the end of the walk.
#[derive(Clone, Debug)]
pub(super) struct TrackedFinding {
    /// While it is open, with only the subjects that remain.
    pub finding: Finding,
    pub as_raised: Finding,
    /// The name of the step that resolved it.
    pub resolved_in: Option<String>,
    /// Only a `previous` package has the fault.
    pub is_mended: bool,
    /// The number of the finding that it follows from.
    pub cause: Option<usize>,
    /// The subjects that `finding` checks asked for, if any check did.
    pub expected: Option<BTreeSet<Id>>,
    /// The subjects that `accept` covers, each with the reason.
    pub accepted: BTreeMap<Id, String>,
    pub place: Option<Place>,
}

impl TrackedFinding {
    pub fn is_open(&self) -> bool {
        self.resolved_in.is_none() && !self.is_mended
    }

    /// The subjects that no check asked for; `None` if no check is about the finding.
    pub fn unexpected(&self) -> Option<Vec<&Id>> {
        let (expected, subjects) = (self.expected.as_ref()?, self.finding.subjects.iter());
        Some(subjects.filter(|id| !expected.contains(id)).collect())
    }
}

impl Walk {
    /// The open findings that follow from no other, in the order raised.
    pub(super) fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        let open = self.first_causes().filter(|tracked| tracked.is_open());
        open.map(|tracked| &tracked.finding)
    }

    /// With those that follow from another.
    pub fn all_open_findings(&self) -> impl Iterator<Item = &Finding> {
        let open = self.findings.iter().filter(|it| it.is_open());
        open.map(|it| &it.finding)
    }

    /// The findings that are shown by themselves.
    pub(super) fn first_causes(&self) -> impl Iterator<Item = &TrackedFinding> {
        let all = self.findings.iter();
        all.filter(|it| self.first_cause(it).finding.number == it.finding.number)
    }

    /// The finding that it is shown under, or itself. What outlasts its cause stands alone.
    pub(super) fn first_cause<'a>(&'a self, tracked: &'a TrackedFinding) -> &'a TrackedFinding {
        let cause = |effect: &&TrackedFinding| {
            let cause = self
                .findings
                .iter()
                .find(|it| Some(it.finding.number) == effect.cause);
            cause.filter(|cause| cause.is_open() || !effect.is_open())
        };
        // A record that was edited could hold a circle.
        let chain = std::iter::successors(Some(tracked), cause).take(self.findings.len());
        chain.last().unwrap_or(tracked)
    }

    pub(super) fn consequences(&self, cause: &Finding) -> impl Iterator<Item = &TrackedFinding> {
        let number = cause.number;
        let others = self
            .findings
            .iter()
            .filter(move |it| it.finding.number != number);
        others.filter(move |it| self.first_cause(it).finding.number == number)
    }

    pub fn open_findings_worst_first(&self) -> Vec<&Finding> {
        let mut findings: Vec<_> = self.open_findings().collect();
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings
    }

    /// Whether `finding` checks asked for all of it.
    pub fn expects(&self, finding: &Finding) -> bool {
        let mut all = self.findings.iter();
        all.any(|f| f.finding.number == finding.number && f.unexpected() == Some(Vec::new()))
    }

    /// The scenario's line of the check that failed, else of the step that did.
    pub fn failure_line(&self) -> Option<usize> {
        let step = self.failed_step()?;
        let check = step.unmet_checks().next();
        check.and_then(|check| check.line).or(step.info.line)
    }

    /// Why the step that failed the walk did, in a sentence or two.
    pub fn first_problem(&self) -> Option<String> {
        let step = self.failed_step()?;
        let cause = self.refusal_of(step).map(|it| it.message.as_str());
        cause.or(step.end.problem.as_deref()).map(gist)
    }

    /// What the cluster said of the step that failed the walk.
    pub fn clues(&self) -> &[Clue] {
        self.failed_step().map_or(&[], |step| &step.clues)
    }

    pub(super) fn failed_step(&self) -> Option<&Step> {
        self.failed_steps().next()
    }

    /// Those that kept the walk from passing, the first real failure before all others.
    pub(super) fn failed_steps(&self) -> impl Iterator<Item = &Step> {
        let with = |wanted: &'static [Status]| {
            let steps = self.steps.iter();
            steps.filter(move |it| wanted.contains(&it.end.status) && !it.is_allowed_failure())
        };
        with(&[Status::Failed, Status::Error]).chain(with(&[Status::Unknown]))
    }

    /// `--allow-skip` aside, only a walk that passed does not.
    pub fn fails_the_run(&self) -> bool {
        match self.end.status {
            Status::Passed => false,
            status if status.is_inconclusive() => !self.info.allow_skip,
            _ => true,
        }
    }

    pub(super) fn started_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.started.is_some())
    }

    pub fn any_step_started(&self) -> bool {
        self.started_steps().next().is_some()
    }

    pub(super) fn inventories(&self) -> impl Iterator<Item = &Inventory> {
        self.steps.iter().filter_map(|step| step.inventory.as_ref())
    }

    /// For each object with a generated name, its ID with `*` for the generated part.
    pub(super) fn stable_ids(&self) -> HashMap<&Id, &Id> {
        let changes = self.inventories().flat_map(|inventory| &inventory.changes);
        changes
            .filter_map(|it| Some((&it.id, it.stable_id.as_ref()?)))
            .collect()
    }

    pub(super) fn kubernetes(&self) -> Option<&str> {
        Some(&self.clusters.first()?.kubernetes)
    }

    pub(super) fn runs_containers(&self) -> bool {
        (self.provider).is_none_or(|provider| provider.capabilities().runs_containers)
    }
}

impl Step {
    pub fn planned(number: usize, info: &StepInfo) -> Self {
        Self {
            number,
            info: info.clone(),
            started: None,
            end: Conclusion::default(),
            items: Vec::new(),
            checks: Vec::new(),
            inventory: None,
            raised: Vec::new(),
            acted_on: Vec::new(),
            prepared: Vec::new(),
            clues: Vec::new(),
        }
    }

    /// The name, with the section where that is not the main one.
    pub fn title(&self) -> String {
        match self.info.section {
            Section::Steps => self.info.name.clone(),
            Section::Setup => format!("{} (setup)", self.info.name),
            Section::Finally => format!("{} (finally)", self.info.name),
        }
    }

    /// As it was planned.
    pub fn operation(&self) -> Option<Operation> {
        Some(self.info.action.as_ref()?.operation)
    }

    pub fn is_allowed_failure(&self) -> bool {
        self.info.allow_failure && matches!(self.end.status, Status::Failed | Status::Skipped)
    }

    /// It started, and did not pass.
    pub fn went_wrong(&self) -> bool {
        !matches!(self.end.status, Status::Passed | Status::Skipped)
    }

    /// `problem`, then what was expected beside what was seen, unless it says that already.
    pub fn with_unmet_checks(&self, problem: &str) -> String {
        let checks = self
            .unmet_checks()
            .filter(|it| !problem.contains(&it.expected));
        checks.fold(
            problem.to_owned(),
            |text, CheckResult { expected, seen, .. }| {
                let seen = seen.replace('\n', "\n          ");
                format!("{text}\nExpected: {expected}\nSeen:     {seen}")
            },
        )
    }

    pub fn unmet_checks(&self) -> impl Iterator<Item = &CheckResult> {
        self.checks.iter().filter(|c| c.truth != Truth::True)
    }
}

impl Item {
    pub fn command(&self) -> Option<&Command> {
        match self {
            Self::Command(command) => Some(command),
            _ => None,
        }
    }

    pub fn hook(&self) -> Option<&HookEvent> {
        match self {
            Self::Hook(hook) => Some(hook),
            _ => None,
        }
    }
}
