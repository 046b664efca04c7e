//! `holds` and `throughout`: a check judged at every moment of a step.

use chrono::{DateTime, Utc};

use super::tally::Tally;
use super::{Judge, lookup};
use crate::model::{Delta, JournalEntry, Snapshot, Truth, Verdict};
use crate::scenario::ClusterSubject;

/// Replays a step's moments from its start.
pub struct SpanJudge<'a> {
    judge: &'a Judge<'a>,
    snapshot: Snapshot,
    tally: Tally<'a>,
    /// Its truth is current, but its words may not be.
    verdict: Verdict,
    /// When the check first was true.
    pub since: Option<DateTime<Utc>>,
    /// While the watch is cut: the revision of the named object before that.
    before_cut: Option<u64>,
}

impl<'a> SpanJudge<'a> {
    pub fn new(judge: &'a Judge<'a>, snapshot: Snapshot, at: DateTime<Utc>) -> Self {
        let verdict = judge.judge(&snapshot).unwrap_or_else(Verdict::from);
        let since = verdict.is_true().then_some(at);
        Self {
            judge,
            tally: Tally::new(judge, &snapshot),
            snapshot,
            verdict,
            since,
            before_cut: None,
        }
    }

    /// The verdict as of the last moment seen.
    pub fn verdict(self) -> Verdict {
        if self.is_disconnected() {
            self.verdict
        } else {
            self.judge_now()
        }
    }

    fn judge_now(&self) -> Verdict {
        let verdict = self.judge.judge(&self.snapshot);
        verdict.unwrap_or_else(Verdict::from)
    }

    /// The verdict is unknown until the kind has been listed again.
    pub fn is_disconnected(&self) -> bool {
        self.before_cut.is_some()
    }

    /// A change to a CRD cuts the watch on its kind. An object whose revision is still the same
    /// afterwards was not written meanwhile; of a set, or of an absent object, nothing is known.
    fn resource_version(&self) -> Option<u64> {
        let ClusterSubject::Object(check) = &self.judge.check.on else {
            return None;
        };
        let found = lookup::named(&self.snapshot, &check.object).ok()?;
        let is_one = found.len() == 1 && check.object.namespace.as_deref() != Some("*");
        is_one.then(|| found[0].resource_version)
    }

    /// Returns the final verdict if this moment breaks the span.
    pub fn observe(&mut self, entry: &JournalEntry) -> Option<Verdict> {
        // Only news of a whole kind can cut a watch.
        let is_of_a_kind = entry.delta.object().is_none();
        let resource_version = is_of_a_kind.then(|| self.resource_version()).flatten();
        self.snapshot.apply(&entry.delta);
        let was_true = self.verdict.is_true();
        if !self.tally.may_turn(&entry.delta, &self.snapshot, was_true) {
            return None;
        }
        let verdict = self.judge_now();
        if self.is_disconnected() && verdict.truth == Truth::Unknown {
            return None;
        }
        if self
            .before_cut
            .take()
            .is_some_and(|before| Some(before) != self.resource_version())
            && verdict.is_true()
        {
            return Some(self.verdict.clone());
        }
        self.verdict = verdict;
        let Some(since) = self.since else {
            self.since = self.verdict.is_true().then_some(entry.at);
            return None;
        };
        let when = format!(
            "at {}, after {:.3} s",
            entry.at.format("%H:%M:%S%.3fZ"),
            (entry.at - since).as_seconds_f64()
        );
        let seen = &self.verdict.seen;
        match self.verdict.truth {
            Truth::True => None,
            Truth::False => Some(Verdict::new(
                false,
                format!("it stopped being true {when}, {}: {seen}", cause(entry)),
            )),
            Truth::Unknown => {
                self.verdict = Verdict::unknown(format!(
                    "the watch was cut {when}, so changes may have been missed: {seen}"
                ));
                self.before_cut = resource_version;
                resource_version.is_none().then(|| self.verdict.clone())
            }
        }
    }
}

fn cause(entry: &JournalEntry) -> String {
    const UNTOLD: &str = "(the server does not tell by whom)";
    let (object, verb, manager) = match (&entry.delta, &entry.previous) {
        (Delta::Put(new), Some(old)) => (new, "changed", new.writer_since(old)),
        (Delta::Put(new), None) => (new, "created", new.creator()),
        (Delta::Deleted(old), _) => (old, "deleted", None),
        _ => return "when its kind was listed anew".into(),
    };
    format!(
        "when {} was {verb} {}",
        object.id,
        manager.map_or(UNTOLD.into(), |manager| format!("by {manager}"))
    )
}
