//! `holds` and `throughout`: a check judged at every event of a step.

use chrono::{DateTime, Utc};

use super::cluster::subject;
use super::selection::Selection;
use super::{Judge, lookup};
use crate::kube::{Delta, JournalEntry, Snapshot};
use crate::record::{Truth, Verdict};

/// Replays a step's journal from its start.
pub struct SpanJudge<'a> {
    judge: &'a Judge<'a>,
    snapshot: Snapshot,
    selection: Selection<'a>,
    /// Its truth is current, but its text may not be.
    verdict: Verdict,
    /// When the check first was true.
    pub since: Option<DateTime<Utc>>,
    /// While the watch is disconnected: the resource version that the named object had before.
    before_disconnect: Option<u64>,
}

impl<'a> SpanJudge<'a> {
    pub fn new(judge: &'a Judge<'a>, snapshot: Snapshot, at: DateTime<Utc>) -> Self {
        let verdict = judge.judge(&snapshot).unwrap_or_else(Verdict::from);
        let since = verdict.is_true().then_some(at);
        Self {
            judge,
            selection: Selection::new(judge.check, &snapshot),
            snapshot,
            verdict,
            since,
            before_disconnect: None,
        }
    }

    /// The verdict as of the last entry.
    pub fn verdict(self) -> Verdict {
        if self.is_disconnected() {
            return self.verdict;
        }
        self.judge_now()
    }

    fn judge_now(&self) -> Verdict {
        let verdict = self.judge.judge(&self.snapshot);
        verdict.unwrap_or_else(Verdict::from)
    }

    /// The verdict is unknown until the kind has been listed again.
    pub fn is_disconnected(&self) -> bool {
        self.before_disconnect.is_some()
    }

    /// A change to a CRD ends the watch on its kind. An object with the same resource version
    /// afterwards was not written meanwhile. For a set or an absent object, that cannot be known.
    fn resource_version(&self) -> Option<u64> {
        let object = subject(&self.judge.check.on).scope().object?;
        let found = lookup::named(&self.snapshot, object).ok()?;
        let is_one = found.len() == 1 && object.namespace.as_deref() != Some("*");
        is_one.then(|| found[0].resource_version)
    }

    /// Returns the final verdict if this entry breaks the span.
    pub fn observe(&mut self, entry: &JournalEntry) -> Option<Verdict> {
        // Only an entry about a whole kind can mean that a watch ended.
        let is_of_a_kind = entry.delta.object().is_none();
        let resource_version = is_of_a_kind.then(|| self.resource_version()).flatten();
        self.snapshot.apply(&entry.delta);
        let (selection, was_true) = (&mut self.selection, self.verdict.is_true());
        if !selection.may_change(&entry.delta, &self.snapshot, was_true) {
            return None;
        }
        let verdict = self.judge_now();
        if self.is_disconnected() && verdict.truth == Truth::Unknown {
            return None;
        }
        let before = self.before_disconnect.take();
        if before.is_some() && before != self.resource_version() && verdict.is_true() {
            return Some(self.verdict.clone());
        }
        self.verdict = verdict;
        let Some(since) = self.since else {
            self.since = self.verdict.is_true().then_some(entry.at);
            return None;
        };
        let (time, length) = (entry.at.format("%H:%M:%S%.3fZ"), entry.at - since);
        let when = format!("at {time}, after {:.3} s", length.as_seconds_f64());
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
                self.before_disconnect = resource_version;
                resource_version.is_none().then(|| self.verdict.clone())
            }
        }
    }
}

fn cause(entry: &JournalEntry) -> String {
    const BY_UNKNOWN: &str = "(the server does not tell by whom)";
    let (object, verb, manager) = match (&entry.delta, &entry.previous) {
        (Delta::Put(new), Some(old)) => (new, "changed", new.writer_since(old)),
        (Delta::Put(new), None) => (new, "created", new.creator()),
        (Delta::Deleted(old), _) => (old, "deleted", None),
        _ => return "when its kind was listed anew".into(),
    };
    let by = manager.map_or(BY_UNKNOWN.into(), |manager| format!("by {manager}"));
    format!("when {} was {verb} {by}", object.id)
}
