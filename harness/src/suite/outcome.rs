//! The result of one walk of a run.

use std::path::PathBuf;

use chrono::Utc;

use crate::model::{Entry, Event, FORMAT, Status, WalkInfo};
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
    pub fn unrecorded(plan: &Plan, problem: String) -> Option<Self> {
        let started = Event::WalkStarted(WalkInfo {
            format: FORMAT,
            kindwalk: env!("CARGO_PKG_VERSION").into(),
            name: plan.name.clone(),
            scenario: plan.stem.clone(),
            file: None,
            title: plan.scenario.title.clone(),
            about: None,
            not_covered: Vec::new(),
            matrix: plan.matrix.clone(),
            fail_on: None,
            steps: Vec::new(),
        });
        let ended = Event::WalkEnded {
            status: Status::Error,
            seconds: 0.0,
            problem: Some(problem),
        };
        let at = Utc::now();
        let entries = [started, ended].map(|event| Entry::new(at, event));
        Some(Self {
            walk: Walk::from_entries(&entries)?,
            folder: None,
            write_failure: None,
        })
    }

    /// Why the walk did not pass, with what was expected beside what was seen.
    pub fn problem(&self) -> String {
        let mut problem = self.walk.problem().unwrap_or_default().to_owned();
        for (expected, seen) in self.walk.unmet_checks() {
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
