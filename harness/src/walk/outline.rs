//! The record's first line: what the walk plans to do.

use super::{RunConfig, given};
use crate::action;
use crate::record::{ActionInfo, FORMAT, StepInfo, WalkInfo};
use crate::scenario::{ExpectedExit, Plan, Step};

pub(super) fn of(plan: &Plan, config: &RunConfig) -> WalkInfo {
    let scenario = &plan.scenario;
    WalkInfo {
        format: FORMAT,
        kindwalk: env!("CARGO_PKG_VERSION").to_owned(),
        name: plan.name.clone(),
        scenario: plan.stem.clone(),
        file: plan.file.as_ref().map(|file| file.display().to_string()),
        title: scenario.title.clone(),
        about: scenario.about.clone(),
        not_covered: scenario.not_covered.clone(),
        matrix: plan.matrix.clone(),
        given: given::of(plan),
        fail_on: config.fail_on,
        allow_skip: config.allow_skip,
        earlier_tries: Vec::new(),
        steps: scenario.all_steps().map(step_info).collect(),
    }
}

pub(super) fn step_info(step: &Step) -> StepInfo {
    StepInfo {
        name: step.name.clone(),
        note: step.note.clone(),
        section: step.section,
        action: step.action.as_ref().map(|action| ActionInfo {
            expects_refusal: step.exit != ExpectedExit::Code(0),
            ..action::describe(action)
        }),
        line: step.line,
        allow_failure: step.allow_failure,
    }
}
