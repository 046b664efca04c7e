//! Assertions on what a walk found.

use serde_json::Value;

use super::walked::Walked;

impl Walked {
    /// The step passed, and raised findings of just these rules.
    #[track_caller]
    pub fn assert_raises(&self, step: &str, rules: &[&str]) {
        self.assert_step(step, "passed", "");
        let raised = self.events_in(step, "finding");
        let seen: Vec<&Value> = raised.iter().map(|finding| &finding["rule"]).collect();
        assert_eq!(seen, rules, "{raised:#?}");
    }

    /// The step's finding of this rule whose first subject is `subject`.
    #[track_caller]
    pub fn finding(&self, step: &str, rule: &str, subject: &str) -> Finding<'_> {
        let raised = self.events_in(step, "finding");
        let is_it = |event: &&&Value| event["rule"] == rule && event["subjects"][0] == subject;
        let Some(event) = raised.iter().find(is_it) else {
            panic!("no {rule} on {subject} in {raised:#?}\n{}", self.printed);
        };
        Finding {
            event,
            walked: self,
        }
    }
}

pub struct Finding<'a> {
    pub event: &'a Value,
    walked: &'a Walked,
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
        self.walked.assert_report_says(words);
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
        let resolved = self.walked.events_in(step, "findingResolved");
        assert!(self.is_among(&resolved), "still open: {:#}", self.event);
    }

    #[track_caller]
    pub fn stays_open(&self) {
        let resolved = self.walked.events("findingResolved");
        assert!(!self.is_among(&resolved), "resolved: {:#}", self.event);
    }

    fn is_among(&self, events: &[&Value]) -> bool {
        events
            .iter()
            .any(|event| event["number"] == self.event["number"])
    }
}
