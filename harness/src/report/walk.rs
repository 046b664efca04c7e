//! A walk as the reports see it: the record, sorted by step.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use chrono::{DateTime, Utc};

use super::command::Command;
use super::text::gist;
use crate::finding::REFUSALS;
use crate::kube::{Change, Id, InventorySummary, Leftover};
use crate::record::{
    Acceptance, CheckResult, Clue, ClusterInfo, Conclusion, ExerciseInfo, ExplorationInfo, Finding,
    FindingState, HookEvent, ImageInfo, NotTested, Operation, PackageInfo, PreviousFailure,
    Provider, Section, Severity, Status, StepInfo, Teardown, Truth, WalkInfo, Work,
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
    pub findings: Vec<FindingState>,
    /// Those from before the cluster was up.
    pub likely_findings: Vec<Finding>,
    pub(super) upgrade_notes: Vec<crate::record::UpgradeNotes>,
    pub(super) spent: BTreeMap<Work, f64>,
    pub(super) leftovers: Option<Vec<Leftover>>,
    pub(super) images: Vec<ImageInfo>,
    pub(super) diagnostics: Vec<String>,
    pub(super) teardowns: Vec<Teardown>,
    /// The default kubeconfig's SHA-256 before and after.
    pub(super) kubeconfig: Option<(Option<String>, Option<String>)>,
}

#[derive(Debug, Default)]
pub(super) struct Step {
    /// From 1, over all sections. A step that was left out has none.
    pub number: usize,
    pub info: StepInfo,
    /// Seconds into the walk; `None` for a step that never started.
    pub started: Option<f64>,
    pub end: Conclusion,
    pub items: Vec<Item>,
    pub checks: Vec<CheckResult>,
    pub inventory: Option<Inventory>,
    /// The numbers of the findings that it raised, and of those that it resolved.
    pub raised: Vec<usize>,
    pub resolved: Vec<usize>,
    /// For a list or `"*"`, the keys of the packages that it got to.
    pub acted_on: Vec<String>,
    /// What its action turned out to be, for each package's key.
    pub prepared: Vec<(Operation, String)>,
    pub clues: Vec<Clue>,
    pub explored: Option<ExplorationInfo>,
    pub exercised: Vec<ExerciseInfo>,
    /// Whether the user's data could be read back after it, if that was tried.
    pub verified: Option<bool>,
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

impl Walk {
    /// The open findings that follow from no other, in the order raised.
    pub(super) fn open_findings(&self) -> impl Iterator<Item = &FindingState> {
        self.first_causes().filter(|it| it.is_open())
    }

    pub fn open_findings_worst_first(&self) -> Vec<&FindingState> {
        let mut findings = Vec::from_iter(self.open_findings());
        findings.sort_by_key(|it| Reverse(it.finding.severity));
        findings
    }

    /// The findings that are shown by themselves.
    pub(super) fn first_causes(&self) -> impl Iterator<Item = &FindingState> {
        (self.findings.iter()).filter(|it| self.shown_under(it).is_none())
    }

    /// The finding that it is shown under, or itself. What outlasts its cause stands alone.
    pub(super) fn first_cause<'a>(&'a self, state: &'a FindingState) -> &'a FindingState {
        let cause = |effect: &&FindingState| {
            let mut all = self.findings.iter();
            let cause = all.find(|it| Some(it.finding.number) == effect.cause);
            cause.filter(|cause| cause.is_open() || !effect.is_open())
        };
        // A record that was edited could hold a circle.
        let chain = std::iter::successors(Some(state), cause).take(self.findings.len());
        chain.last().unwrap_or(state)
    }

    /// The number of its first cause, if that is another finding.
    pub(super) fn shown_under(&self, state: &FindingState) -> Option<usize> {
        Some(self.first_cause(state).finding.number).filter(|it| *it != state.finding.number)
    }

    pub(super) fn consequences(&self, cause: &Finding) -> impl Iterator<Item = &Finding> {
        let is_under = |it: &&FindingState| self.shown_under(it) == Some(cause.number);
        self.findings.iter().filter(is_under).map(|it| &it.finding)
    }

    /// The finding that names the cause of the step's failure.
    pub(super) fn refusal_of(&self, step: &Step) -> Option<&Finding> {
        let mut raised = self.raised_in(step).map(|it| &it.finding);
        raised.find(|it| REFUSALS.contains(&it.rule.as_str()) && it.severity > Severity::Note)
    }

    pub(super) fn raised_in(&self, step: &Step) -> impl Iterator<Item = &FindingState> {
        let all = self.findings.iter();
        all.filter(|it| step.raised.contains(&it.finding.number))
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
        HashMap::from_iter(changes.filter_map(|it| Some((&it.id, it.stable_id.as_ref()?))))
    }

    pub(super) fn exercises(&self) -> impl Iterator<Item = &ExerciseInfo> {
        self.steps.iter().flat_map(|step| &step.exercised)
    }

    pub(super) fn explorations(&self) -> impl Iterator<Item = &ExplorationInfo> {
        self.steps.iter().filter_map(|step| step.explored.as_ref())
    }

    /// Its cluster had no node, not even a simulated one.
    pub(super) fn has_only_api_server(&self) -> bool {
        self.clusters.first().is_some_and(|it| it.nodes.is_empty())
    }

    pub(super) fn kubernetes(&self) -> Option<&str> {
        Some(&self.clusters.first()?.kubernetes)
    }

    pub(super) fn runs_containers(&self) -> bool {
        (self.provider).is_none_or(|provider| provider.capabilities().runs_containers)
    }
}

impl Step {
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

    /// A check that is not met ends its step, and is the step's problem. Only a signal or the loss
    /// of the cluster, which leaves the step no inventory, takes its place.
    pub fn quotes_its_checks(&self) -> bool {
        match self.end.status {
            Status::Interrupted => false,
            status => status != Status::Error || self.inventory.is_some(),
        }
    }

    /// What was expected beside what was seen, in lines to put below a problem.
    pub fn quote_checks(&self) -> String {
        let quote = |it: &CheckResult| format!("\n{}", it.quoted());
        self.unmet_checks().map(quote).collect()
    }

    /// Its problem, with the checks that were not met.
    pub fn whole_problem(&self) -> String {
        let checks = (!self.quotes_its_checks()).then(|| self.quote_checks());
        format!("{}{}", self.end.problem(), checks.unwrap_or_default())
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
