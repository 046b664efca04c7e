//! `result.json`: the verdicts, for programs.

use std::collections::BTreeSet;

use serde::Serialize;

use super::walk::Walk;
use crate::kube::Id;
use crate::record::{
    ExerciseInfo, ExplorationInfo, FORMAT, FindingState, NotTested, OptionDetails, Place, Provider,
    RuleId, Severity, Standing, Status, Upgrade, UpgradeNote,
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WalkResult<'a> {
    format: u32,
    scenario: &'a str,
    status: Status,
    headline: String,
    provider: Option<Provider>,
    kubernetes: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    retried: bool,
    not_tested: Vec<NotTested>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    explored: Vec<&'a ExplorationInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    exercised: Vec<&'a ExerciseInfo>,
    /// Absent if no two versions were compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    upgrade_notes: Option<Vec<NoteResult<'a>>>,
    steps: Vec<StepResult<'a>>,
    findings: Vec<FindingResult<'a>>,
}

#[derive(Serialize)]
struct NoteResult<'a> {
    #[serde(flatten)]
    upgrade: &'a Upgrade,
    #[serde(flatten)]
    note: &'a UpgradeNote,
}

#[derive(Serialize)]
struct StepResult<'a> {
    name: &'a str,
    status: Status,
    seconds: f64,
    /// Whether the user's data could be read back after it.
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<bool>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FindingResult<'a> {
    rule: &'a RuleId,
    severity: Severity,
    step: &'a str,
    subjects: &'a [Id],
    message: &'a str,
    resolved: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resolved_subjects: Vec<&'a Id>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    mended: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    accepted: bool,
    /// Where only some of its subjects are accepted, those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    accepted_subjects: Vec<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    place: Option<&'a Place>,
    #[serde(flatten)]
    options: &'a OptionDetails,
    /// The file beside this one with a scenario that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    scenario: Option<String>,
    /// The position of that finding, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    caused_by: Option<usize>,
}

pub fn result_json(walk: &Walk) -> String {
    let steps = walk.steps.iter().map(|step| StepResult {
        name: &step.info.name,
        status: step.end.status,
        seconds: (step.end.seconds * 1000.0).round() / 1000.0,
        verified: step.verified,
    });
    let changes = walk.changes_for_users();
    let notes = changes.iter().flat_map(|it| {
        let upgrade = it.upgrade;
        it.notes.iter().map(|note| NoteResult { upgrade, note })
    });
    let result = WalkResult {
        format: FORMAT,
        scenario: &walk.info.name,
        status: walk.end.status,
        headline: walk.headline(),
        not_tested: walk.not_tested(),
        provider: walk.provider,
        kubernetes: walk.kubernetes(),
        retried: !walk.retried.is_empty(),
        explored: walk.explorations().collect(),
        exercised: walk.exercises().collect(),
        upgrade_notes: (!changes.is_empty()).then(|| notes.collect()),
        steps: steps.collect(),
        findings: walk.findings.iter().map(|it| finding(walk, it)).collect(),
    };
    // Only a map with odd keys or a failing writer can make this fail, and there is neither.
    serde_json::to_string_pretty(&result).unwrap_or_default() + "\n"
}

fn finding<'a>(walk: &Walk, state: &'a FindingState) -> FindingResult<'a> {
    let (finding, raised) = (&state.finding, state.as_raised.subjects.iter());
    let remaining: BTreeSet<_> = finding.subjects.iter().collect();
    let accepted = state.standing() == Standing::Accepted;
    FindingResult {
        rule: &finding.rule,
        severity: finding.severity,
        step: &finding.step,
        subjects: &finding.subjects,
        message: &finding.message,
        resolved: !state.is_open(),
        mended: state.is_mended,
        accepted,
        accepted_subjects: state.accepted.keys().filter(|_| !accepted).collect(),
        reason: state.reasons(),
        place: state.place.as_ref(),
        options: &finding.options,
        scenario: (finding.scenario.as_ref()).map(|_| finding.scenario_file()),
        caused_by: walk.shown_under(state),
        resolved_subjects: raised.filter(|id| !remaining.contains(id)).collect(),
    }
}
