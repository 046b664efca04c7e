//! A walk of one of the scenarios beside this file, and assertions on what it found.

use serde_json::Value;

use crate::support::walk::{Project, Walked, in_project};

/// It holds no folder, so it can live in a static.
pub struct Found {
    pub walked: Walked,
    pub result: Value,
    report: String,
}

impl Found {
    pub fn by(scenario: &str, provider: &str, flags: &[&str]) -> Self {
        let project = Project::new();
        let mut command = project.kindwalk();
        let file = in_project(&format!("tests/findings/scenarios/{scenario}.yaml"));
        command.arg("run").arg(file).args(["--provider", provider]);
        let walked = project.run(command.args(flags));
        let (result, report) = (walked.result(), walked.file("report.md"));
        Self {
            walked,
            result,
            report,
        }
    }

    #[track_caller]
    pub fn assert_exit(&self, code: i32) -> &Self {
        assert_eq!(self.walked.code, Some(code), "{}", self.walked.printed);
        self
    }

    /// The step passed, and raised findings of just these rules.
    #[track_caller]
    pub fn assert_raises(&self, step: &str, rules: &[&str]) {
        self.walked.assert_step(step, "passed", "");
        let raised = self.walked.events_in(step, "finding");
        let seen: Vec<&Value> = raised.iter().map(|finding| &finding["rule"]).collect();
        assert_eq!(seen, rules, "{raised:#?}");
    }

    /// The step's finding of this rule whose first subject is `subject`.
    #[track_caller]
    pub fn finding(&self, step: &str, rule: &str, subject: &str) -> Finding<'_> {
        let raised = self.walked.events_in(step, "finding");
        let is_it = |event: &&&Value| event["rule"] == rule && event["subjects"][0] == subject;
        let Some(event) = raised.iter().find(is_it) else {
            panic!(
                "no {rule} on {subject} in {raised:#?}\n{}",
                self.walked.printed
            );
        };
        Finding { event, found: self }
    }

    /// The step failed for this cause, and the report names it.
    #[track_caller]
    pub fn assert_fails(&self, step: &str, cause: &str) -> &Self {
        self.walked.assert_step(step, "failed", cause);
        self.assert_report_says(cause)
    }

    #[track_caller]
    pub fn assert_report_says(&self, words: &str) -> &Self {
        let plain = self.report.replace(['\\', '`'], "");
        assert!(
            plain.contains(&words.replace('`', "")),
            "no {words:?} in:\n{}",
            self.report
        );
        self
    }
}

pub struct Finding<'a> {
    pub event: &'a Value,
    found: &'a Found,
}

impl Finding<'_> {
    /// It has this severity, and its message, which is in the report, holds these words.
    #[track_caller]
    pub fn says(&self, severity: &str, words: &str) -> &Self {
        let message = self.event["message"].as_str().unwrap();
        assert!(
            self.event["severity"] == severity && message.contains(words),
            "{:#}",
            self.event
        );
        self.found.assert_report_says(words);
        self
    }

    /// These are its subjects after the first.
    #[track_caller]
    pub fn also_about(&self, others: &[&str]) -> &Self {
        assert_eq!(self.event["subjects"].as_array().unwrap()[1..], *others);
        self
    }

    #[track_caller]
    pub fn shows(&self, evidence: &str) -> &Self {
        let mut lines = self.event["evidence"].as_array().unwrap().iter();
        assert!(
            lines.any(|line| line.as_str().unwrap().contains(evidence)),
            "{:#}",
            self.event
        );
        self
    }

    #[track_caller]
    pub fn is_resolved_by(&self, step: &str) {
        let resolved = self.found.walked.events_in(step, "findingResolved");
        assert!(self.is_among(&resolved), "still open: {:#}", self.event);
    }

    #[track_caller]
    pub fn stays_open(&self) {
        let resolved = self.found.walked.events("findingResolved");
        assert!(!self.is_among(&resolved), "resolved: {:#}", self.event);
    }

    fn is_among(&self, events: &[&Value]) -> bool {
        events
            .iter()
            .any(|event| event["number"] == self.event["number"])
    }
}
