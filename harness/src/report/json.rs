//! `result.json`: the verdicts, for programs.

use serde::Serialize;

use super::Walk;
use crate::model::{FORMAT, Id, Provider, RuleId, Severity, Status};

#[derive(Serialize)]
struct WalkResult<'a> {
    format: u32,
    scenario: &'a str,
    status: Status,
    provider: Option<Provider>,
    kubernetes: Option<&'a str>,
    steps: Vec<StepResult<'a>>,
    findings: Vec<FindingResult<'a>>,
}

#[derive(Serialize)]
struct StepResult<'a> {
    name: &'a str,
    status: Status,
    seconds: f64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct FindingResult<'a> {
    rule: RuleId,
    severity: Severity,
    step: &'a str,
    subjects: &'a [Id],
    message: &'a str,
    resolved: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    resolved_subjects: Vec<&'a Id>,
}

pub fn result_json(walk: &Walk) -> String {
    let steps = walk.steps.iter().map(|step| StepResult {
        name: &step.info.name,
        status: step.status,
        seconds: (step.seconds * 1000.0).round() / 1000.0,
    });
    let findings = walk.findings.iter().map(|found| FindingResult {
        rule: found.finding.rule.clone(),
        severity: found.finding.severity,
        step: &found.finding.step,
        subjects: &found.finding.subjects,
        message: &found.finding.message,
        resolved: found.resolved,
        resolved_subjects: found.resolved_subjects(),
    });
    let result = WalkResult {
        format: FORMAT,
        scenario: &walk.info.name,
        status: walk.status,
        provider: walk.provider,
        kubernetes: walk.kubernetes(),
        steps: steps.collect(),
        findings: findings.collect(),
    };
    // Only a map with odd keys or a failing writer can make this fail, and there is neither.
    serde_json::to_string_pretty(&result).unwrap_or_default() + "\n"
}
