//! `holds` and `throughout`: a check judged at every moment of a step.

use chrono::{DateTime, Utc};

use super::Judge;
use crate::model::{Delta, Moment, Snapshot, Truth, Verdict};

/// Replays a step's moments from its start.
pub struct SpanJudge<'a> {
    judge: &'a Judge<'a>,
    snapshot: Snapshot,
    pub verdict: Verdict,
    /// When the check first was true.
    pub since: Option<DateTime<Utc>>,
}

impl<'a> SpanJudge<'a> {
    pub fn new(judge: &'a Judge<'a>, snapshot: Snapshot, at: DateTime<Utc>) -> Self {
        let verdict = judge.judge(&snapshot).unwrap_or_else(Verdict::from);
        let since = verdict.is_true().then_some(at);
        Self {
            judge,
            snapshot,
            verdict,
            since,
        }
    }

    /// Returns the final verdict if this moment breaks the span.
    pub fn see(&mut self, moment: &Moment) -> Option<Verdict> {
        self.snapshot.apply(&moment.delta);
        let key = self
            .snapshot
            .resolve(self.judge.kind())
            .map(|shelf| shelf.kind.key());
        if moment
            .delta
            .object()
            .is_some_and(|object| Some(object.id.kind()) != key.as_deref())
        {
            return None;
        }
        self.verdict = self
            .judge
            .judge(&self.snapshot)
            .unwrap_or_else(Verdict::from);
        let Some(since) = self.since else {
            self.since = self.verdict.is_true().then_some(moment.at);
            return None;
        };
        let when = format!(
            "at {}, after {:.3} s",
            moment.at.format("%H:%M:%S%.3fZ"),
            (moment.at - since).as_seconds_f64()
        );
        let seen = &self.verdict.seen;
        match self.verdict.truth {
            Truth::True => None,
            Truth::False => Some(Verdict::new(
                false,
                format!("it stopped being true {when}, {}: {seen}", cause(moment)),
            )),
            Truth::Unknown => Some(Verdict::unknown(format!(
                "the watch was cut {when}, so changes may have been missed: {seen}"
            ))),
        }
    }
}

fn cause(moment: &Moment) -> String {
    const UNTOLD: &str = "(the server does not tell by whom)";
    let (object, verb, manager) = match (&moment.delta, &moment.previous) {
        (Delta::Put(new), Some(old)) => (new, "changed", new.writer_since(old)),
        (Delta::Put(new), None) => (new, "created", new.creator()),
        (Delta::Gone(old), _) => (old, "deleted", None),
        _ => return "when its kind changed".into(),
    };
    format!(
        "when {} was {verb} {}",
        object.id,
        manager.map_or(UNTOLD.into(), |manager| format!("by {manager}"))
    )
}
