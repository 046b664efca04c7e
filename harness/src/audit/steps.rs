//! The list of an audit's steps, as it grows.

use std::time::Duration;

use crate::record::StepId;
use crate::scenario::{Action, Step};

/// Those of all sections, in order.
pub struct Steps {
    pub all: Vec<Step>,
    pub timeout: Option<Duration>,
}

impl Steps {
    pub fn add(&mut self, name: &str, action: Action, needs: &[StepId]) -> &mut Step {
        let (mut step, index) = (Step::new(name, action), self.all.len());
        (step.id, step.timeout) = (StepId(index), self.timeout.unwrap_or(step.timeout));
        step.needs = needs.iter().map(|id| self.all[id.0].reference()).collect();
        self.all.push(step);
        &mut self.all[index]
    }

    pub fn add_without_timeout(&mut self, name: &str, action: Action) {
        let id = StepId(self.all.len());
        self.all.push(Step {
            id,
            ..Step::new(name, action)
        });
    }

    /// A step whose finding says how bad its failure is, so that `--fail-on` decides.
    pub fn attempt(&mut self, name: &str, action: Action, needs: &[StepId]) -> StepId {
        let step = self.add(name, action, needs);
        (step.allow_failure, step.is_trial) = (true, true);
        step.id
    }
}

/// Each with the name of its step.
pub fn numbered<T>(all: Vec<T>, name: &str) -> impl Iterator<Item = (T, String)> {
    let count = all.len();
    all.into_iter()
        .zip(1..)
        .map(move |(it, number)| match count {
            1 => (it, name.to_owned()),
            _ => (it, format!("{name}, {number} of {count}")),
        })
}
