//! The result of one walk of a run.

use std::path::PathBuf;

use chrono::Utc;

use crate::model::{CheckResult, Status};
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

    /// Why the walk did not pass, with what was expected beside what was seen.
    pub fn problem(&self) -> String {
        let mut problem = self.walk.end.problem.clone().unwrap_or_default();
        for CheckResult { expected, seen, .. } in self.walk.unmet_checks() {
            if !problem.contains(expected) {
                let seen = seen.replace('\n', "\n          ");
                problem += &format!("\nExpected: {expected}\nSeen:     {seen}");
            }
        }
        if let Some(failure) = &self.write_failure
            && !problem.contains(failure)
        {
            problem += &format!("\n{failure}");
        }
        problem.trim().to_owned()
    }
}
