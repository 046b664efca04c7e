//! Which walks the index counts, and what it says about them as a whole.

use std::cmp::Reverse;

use super::entry::IndexEntry;
use crate::record::Status;
use crate::report::diff::Repeats;
use crate::report::text::{capitalized, date, fraction, number, spelled};
use crate::wording::listed;

pub struct Index<'a> {
    /// The newest first.
    pub all: Vec<&'a IndexEntry<'a>>,
    /// The newest walk of each scenario at each version, the worst first.
    pub latest: Vec<&'a IndexEntry<'a>>,
}

impl<'a> Index<'a> {
    pub fn of(entries: &'a [IndexEntry<'a>]) -> Self {
        let mut all: Vec<_> = entries.iter().collect();
        all.sort_by_key(|entry| (Reverse(entry.walk.started), &entry.folder));
        let (mut latest, mut repeats) = (all.clone(), Repeats::default());
        latest.retain(|entry| repeats.is_latest(entry.walk));
        latest.sort_by_cached_key(|e| {
            let version = version_order(&e.version());
            (e.urgency(), e.scenario(), &e.walk.info.title, version)
        });
        Self { all, latest }
    }

    /// `Five of six walks passed`.
    pub fn headline(&self) -> String {
        match (self.count(Status::Passed), self.latest.len()) {
            (_, 0) => "No walks".into(),
            (1, 1) => "The walk passed".into(),
            (_, 1) => "The walk did not pass".into(),
            (passed, total) => format!("{} passed", fraction(passed, total, "walk")),
        }
    }

    pub fn summary(&self) -> String {
        let (Some(newest), Some(oldest)) = (self.all.first(), self.all.last()) else {
            return "There is no record here yet.".into();
        };
        let mut counts = Vec::new();
        for (status, label) in [
            (Status::Failed, "failed"),
            (Status::Error, "ended in an error"),
            (Status::Interrupted, "got interrupted"),
            (Status::Unknown, "ended with no verdict"),
            (Status::Skipped, "got skipped"),
        ] {
            let count = self.count(status);
            counts.extend((count > 0).then(|| format!("{} {label}", number(count))));
        }
        let mut sentences = Vec::from_iter((!counts.is_empty()).then(|| listed(counts, 4)));
        let open = self.latest.iter().map(|entry| entry.findings().len()).sum();
        let findings = spelled(open, "finding");
        let are = if open == 1 { "is" } else { "are" };
        sentences.push(format!("{findings} above a note {are} open"));
        let when = match (date(oldest.walk.started), date(newest.walk.started)) {
            (from, to) if from == to => format!("on {to}"),
            (from, to) => format!("from {from} to {to}"),
        };
        sentences.push(match self.all.len() {
            all if all == self.latest.len() => format!("walked {when}"),
            all => format!(
                "this counts the latest walk of each scenario at each version, out of {} {when}",
                spelled(all, "walk")
            ),
        });
        sentences.iter().map(|s| capitalized(s) + ". ").collect()
    }

    fn count(&self, status: Status) -> usize {
        let latest = self.latest.iter();
        latest.filter(|e| e.walk.end.status == status).count()
    }
}

/// 1.9 before 1.10, and what is no version last.
pub fn version_order(version: &str) -> Vec<u64> {
    let parts = version.split('.');
    parts.map(|part| part.parse().unwrap_or(u64::MAX)).collect()
}
