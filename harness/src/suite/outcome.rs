//! The result of one walk of a run.

use std::path::PathBuf;

use chrono::Utc;

use crate::record::Status;
use crate::report::Walk;
use crate::scenario::Plan;

pub struct Outcome {
    pub walk: Walk,
    /// `None` if the walk left no record.
    pub folder: Option<PathBuf>,
    pub write_failure: Option<String>,
}

impl Outcome {
    /// A placeholder for a walk that left no record, so that the totals and JUnit still count it.
    pub fn unrecorded(plan: &Plan, problem: String) -> Self {
        let mut walk = Walk::default();
        (walk.info.name, walk.started) = (plan.name.clone(), Utc::now());
        (walk.end.status, walk.end.problem) = (Status::Error, Some(problem));
        Self {
            walk,
            folder: None,
            write_failure: None,
        }
    }

    /// Why the walk did not pass, as far as its verdict and its findings do not say that.
    pub fn problems(&self) -> Vec<String> {
        let mut problems = self.walk.unexplained_problems();
        let is_new = |failure: &String| problems.iter().all(|it| !it.contains(failure));
        problems.extend(self.write_failure.clone().filter(is_new));
        problems
    }
}
