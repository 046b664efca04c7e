//! What is read before the first walk, so that bad input starts no cluster.

use super::reporter::annotation;
use super::{Console, Failure, Stream};
use crate::scenario::{Plan, ScenarioError};
use crate::tools::Pins;
use crate::walk;

pub fn invalid_scenarios(errors: Vec<ScenarioError>, console: &Console) -> Failure {
    for error in &errors {
        let at = (error.file.as_deref(), error.line);
        annotation::invalid_scenario(console, at, &error.message);
    }
    Failure::inputs(errors)
}

/// Each once, however many walks of a matrix have it.
pub fn ineffective_keys<'a>(plans: impl IntoIterator<Item = &'a Plan>) -> Vec<ScenarioError> {
    let scenarios = plans.into_iter().map(|plan| &plan.scenario);
    let mut keys = Vec::new();
    for key in scenarios.flat_map(|it| &it.ineffective_keys) {
        if !keys.contains(key) {
            keys.push(key.clone());
        }
    }
    keys
}

/// Reads what the walks would read from disk.
pub fn read_inputs<'a>(
    plans: impl IntoIterator<Item = &'a Plan> + Clone,
    until: Option<&str>,
    console: &Console,
) -> Result<(), Failure> {
    for key in ineffective_keys(plans.clone()) {
        console.write(Stream::Err, &format!("warning: {key}"));
    }
    // The walks of one matrix mostly share their problems.
    let mut problems = Vec::new();
    for plan in plans {
        let last = until.map(|step| plan.scenario.find_step(step)).transpose();
        let last = last.map_err(|why| format!("--until: in {}, {why}", plan.stem));
        if let Err(problem) = last.and_then(|_| walk::preflight(plan))
            && !problems.contains(&problem)
        {
            annotation::invalid_scenario(console, (plan.file.as_deref(), None), &problem);
            problems.push(problem);
        }
    }
    if problems.is_empty() {
        Ok(())
    } else {
        Err(Failure::inputs(problems))
    }
}

pub fn read_pins(console: &Console) -> Result<Pins, Failure> {
    let pins = Pins::find().map_err(Failure::input)?;
    if let Some(mismatch) = pins.other_kindwalk() {
        console.write(Stream::Err, &format!("warning: {mismatch}"));
    }
    Ok(pins)
}
