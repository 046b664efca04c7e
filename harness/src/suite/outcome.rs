//! The result of one walk of a run.

use std::path::PathBuf;

use chrono::Utc;

use super::ExitStatus;
use crate::record::Status;
use crate::report::Walk;
use crate::scenario::Plan;

pub struct Outcome {
    pub walk: Walk,
    /// `None` if the walk left no record.
    pub folder: Option<PathBuf>,
    /// The record or a report is not all on disk, or not where it belongs.
    pub has_write_failure: bool,
    /// Why its folder could not be moved out of the next try's way.
    pub not_set_aside: Option<String>,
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
            has_write_failure: false,
            not_set_aside: None,
        }
    }

    pub fn exit_status(&self) -> ExitStatus {
        match self.walk.end.status {
            _ if self.has_write_failure => ExitStatus::Machine,
            _ if !self.walk.fails_the_run() => ExitStatus::Passed,
            Status::Failed => ExitStatus::Failed,
            _ => ExitStatus::Machine,
        }
    }

    /// Why the walk did not pass, as far as its verdict and its findings do not say that.
    pub fn problems(&self) -> Vec<String> {
        let problems = self.walk.unexplained_problems().into_iter();
        problems.chain(self.not_set_aside.clone()).collect()
    }
}
