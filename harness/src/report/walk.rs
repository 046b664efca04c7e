//! A walk as the reports see it: the record, sorted by step.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};

use crate::model::{
    Change, ClusterInfo, Exit, Finding, HookOutcome, HookPhase, Id, ImageInfo, InventorySummary,
    Leftover, PackageInfo, Provider, Section, Severity, Status, StepInfo, Teardown, Truth,
    WalkInfo, Work,
};

/// Made by [`Walk::from_entries`]. In its text, scratch paths already read `$SCRATCH`.
#[derive(Clone, Debug)]
pub struct Walk {
    pub(super) info: WalkInfo,
    pub(super) started: DateTime<Utc>,
    pub(super) status: Status,
    pub(super) seconds: f64,
    pub(super) problem: Option<String>,
    pub(super) provider: Option<Provider>,
    pub(super) provider_reason: Option<String>,
    pub(super) tools: BTreeMap<String, String>,
    /// The walk's own cluster, then one for each comparison with a fresh install.
    pub(super) clusters: Vec<ClusterInfo>,
    pub(super) packages: Vec<PackageInfo>,
    pub(super) baseline: Option<InventorySummary>,
    pub(super) commands: Vec<Command>,
    /// What happened before the first step.
    pub(super) opening: Vec<Item>,
    /// One for each planned step.
    pub(super) steps: Vec<Step>,
    /// What happened after the last step.
    pub(super) closing: Vec<Item>,
    pub(super) findings: Vec<Found>,
    pub(super) spent: BTreeMap<Work, f64>,
    pub(super) leftovers: Option<Vec<Leftover>>,
    pub(super) images: Vec<ImageInfo>,
    pub(super) diagnostics: Vec<String>,
    pub(super) teardowns: Vec<Teardown>,
    /// The default kubeconfig's SHA-256 before and after.
    pub(super) kubeconfig: Option<(Option<String>, Option<String>)>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    /// From 1, over all sections.
    pub number: usize,
    pub info: StepInfo,
    pub status: Status,
    /// Seconds into the walk; `None` for a step that never started.
    pub began: Option<f64>,
    pub seconds: f64,
    pub problem: Option<String>,
    pub items: Vec<Item>,
    pub checks: Vec<Check>,
    pub inventory: Option<Inventory>,
    /// Positions in [`Walk::findings`].
    pub raised: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Item {
    /// A position in [`Walk::commands`].
    Command(usize),
    Hook(Hook),
    HookLog {
        hook: Id,
        container: String,
        text: String,
    },
    Notice(String),
}

#[derive(Clone, Debug)]
pub(super) struct Command {
    pub line: String,
    pub output: String,
    pub end: Option<(Exit, DateTime<Utc>)>,
}

#[derive(Clone, Debug)]
pub(super) struct Hook {
    pub package: String,
    pub phase: HookPhase,
    pub id: Id,
    pub outcome: HookOutcome,
}

#[derive(Clone, Debug)]
pub(super) struct Check {
    pub expected: String,
    pub seen: String,
    pub truth: Truth,
    pub line: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Inventory {
    pub changes: Vec<Change>,
    pub summary: InventorySummary,
}

/// A finding, and what became of it.
#[derive(Clone, Debug)]
pub(super) struct Found {
    /// While it is open, with only the subjects that remain.
    pub finding: Finding,
    /// Only while it is resolved in part.
    pub as_raised: Option<Finding>,
    pub resolved: bool,
    /// The name of the step that cured it.
    pub resolved_in: Option<String>,
    /// The subjects that `finding` checks asked for, if any check did.
    pub expected: Option<BTreeSet<Id>>,
}

impl Found {
    /// The subjects that no check asked for; `None` if no check is about the finding.
    pub fn unexpected(&self) -> Option<Vec<&Id>> {
        let (expected, subjects) = (self.expected.as_ref()?, self.finding.subjects.iter());
        Some(subjects.filter(|id| !expected.contains(id)).collect())
    }

    pub fn resolved_subjects(&self) -> Vec<&Id> {
        let remaining: BTreeSet<&Id> = self.finding.subjects.iter().collect();
        let raised = self.as_raised.iter().flat_map(|raised| &raised.subjects);
        raised.filter(|id| !remaining.contains(id)).collect()
    }
}

impl Walk {
    pub fn info(&self) -> &WalkInfo {
        &self.info
    }

    pub fn status(&self) -> Status {
        self.status
    }

    /// Why the walk did not pass, or was skipped.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// The findings that no later step cured, in the order raised.
    pub fn open_findings(&self) -> Vec<&Finding> {
        let open = self.findings.iter().filter(|found| !found.resolved);
        open.map(|found| &found.finding).collect()
    }

    /// Whether `finding` checks asked for all of it.
    pub fn expects(&self, finding: &Finding) -> bool {
        let is_it = |found: &Found| {
            found.finding.number == finding.number
                && found.unexpected().is_some_and(|others| others.is_empty())
        };
        self.findings.iter().any(is_it)
    }

    /// What each check that was not true expected, and what it saw.
    pub fn unmet_checks(&self) -> impl Iterator<Item = (&str, &str)> {
        let checks = self.steps.iter().flat_map(|step| &step.checks);
        let unmet = checks.filter(|check| check.truth != Truth::True);
        unmet.map(|check| (check.expected.as_str(), check.seen.as_str()))
    }

    /// The scenario's line of the check that failed, else of the step that did.
    pub fn failure_line(&self) -> Option<usize> {
        let step = self.failed_step()?;
        let check = step.checks.iter().find(|check| check.truth != Truth::True);
        check.and_then(|check| check.line).or(step.info.line)
    }

    pub(super) fn failed_step(&self) -> Option<&Step> {
        let failed = |step: &&Step| matches!(step.status, Status::Failed | Status::Error);
        self.steps.iter().find(failed)
    }

    /// The first step that started and did not pass.
    pub(super) fn stopping_step(&self) -> Option<&Step> {
        let stopped = |step: &&Step| !matches!(step.status, Status::Passed | Status::Skipped);
        self.steps.iter().find(stopped)
    }

    pub(super) fn started_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.began.is_some())
    }

    pub(super) fn is_simulated(&self) -> bool {
        self.provider == Some(Provider::Local)
    }

    pub(super) fn kubernetes(&self) -> Option<&str> {
        let cluster = self.clusters.first()?;
        Some(&cluster.kubernetes)
    }

    /// How many open findings have this severity.
    pub(super) fn open_count(&self, severity: Severity) -> usize {
        let counts = |found: &&Found| !found.resolved && found.finding.severity == severity;
        self.findings.iter().filter(counts).count()
    }

    /// Open before resolved, then the gravest first.
    pub(super) fn findings_by_weight(&self) -> Vec<&Found> {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|found| (found.resolved, std::cmp::Reverse(found.finding.severity)));
        findings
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

    pub fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.items.iter().filter_map(|item| match item {
            Item::Hook(hook) => Some(hook),
            _ => None,
        })
    }
}
