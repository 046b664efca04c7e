//! A walk that has ended, and assertions on how it went.

use std::ops::Deref;

use super::ran::Ran;
use super::record::Record;

pub struct Walked {
    pub code: Option<i32>,
    /// stdout, then stderr.
    pub printed: String,
    record: Record,
}

impl Deref for Walked {
    type Target = Record;

    fn deref(&self) -> &Record {
        &self.record
    }
}

impl Walked {
    pub(super) fn new(ran: Ran, record: Record) -> Self {
        Self {
            code: ran.code,
            printed: ran.all(),
            record,
        }
    }

    #[track_caller]
    pub fn assert_ended(&self, code: i32, status: &str) -> &Self {
        let seen = (self.code, self.result()["status"].clone());
        let wanted = (Some(code), status.into());
        assert_eq!(seen, wanted, "{}\n{}", self.printed, self.log());
        self
    }

    #[track_caller]
    pub fn assert_passed(&self) -> &Self {
        self.assert_ended(0, "passed")
    }

    /// The step has this status, and its problem holds `reason`.
    #[track_caller]
    pub fn assert_step(&self, step: &str, status: &str, reason: &str) -> &Self {
        let Some(ended) = self.events_in(step, "stepEnded").pop() else {
            panic!("{step:?} did not run:\n{}", self.printed);
        };
        let problem = ended["problem"].as_str().unwrap_or_default();
        assert!(
            ended["status"] == status && problem.contains(reason),
            "wanted {status} with {reason:?}, got {ended}"
        );
        self
    }

    /// The step failed for this cause, and the report names it.
    #[track_caller]
    pub fn assert_fails(&self, step: &str, cause: &str) -> &Self {
        self.assert_step(step, "failed", cause);
        self.assert_report_says(cause)
    }

    /// However Markdown escapes or marks the words.
    #[track_caller]
    pub fn assert_report_says(&self, words: &str) -> &Self {
        let plain = |text: &str| text.replace(['\\', '`'], "");
        let report = self.report();
        let says_so = plain(report).contains(&plain(words));
        assert!(says_so, "the report lacks {words:?}:\n{report}");
        self
    }

    #[track_caller]
    pub fn assert_teardown(&self, outcome: &str) -> &Self {
        let teardowns = self.events("teardown");
        let outcomes = Vec::from_iter(teardowns.iter().map(|event| &event["outcome"]));
        assert_eq!(outcomes, [outcome], "{teardowns:?}");
        self
    }
}
