//! What every check on the cluster's objects shares, and the expectation of any check.

use super::cluster::subject;
use super::verdict::verdict_of;
use super::{CheckError, Result, SavedState, changes, finding, leftovers, pods, text};
use crate::model::{PackageCrd, Snapshot, Verdict};
use crate::scenario::{Check, ClusterCheck, Subject};

/// A check on objects, with what it refers to.
pub struct Judge<'a> {
    pub check: &'a ClusterCheck,
    /// For `sameAs`.
    pub saved: Option<&'a SavedState>,
    /// For `match`.
    pub package_crds: &'a [PackageCrd],
}

impl Judge<'_> {
    /// The kinds that the verdict depends on.
    pub fn kinds(&self) -> [&str; 2] {
        [subject(&self.check.on).kind(), "namespace"]
    }

    pub fn judge(&self, snapshot: &Snapshot) -> Result<Verdict> {
        if let Some(key) = &self.check.key_without_value {
            return Err(CheckError::Invalid(format!(
                "`{key}` has no value in `has`; give it one, or write `{key}: null` if it must be absent"
            )));
        }
        let verdict = subject(&self.check.on).judge(snapshot, self.package_crds)?;
        let (Some(name), true) = (&self.check.same_as, verdict.is_true()) else {
            return Ok(verdict);
        };
        let unsaved = || CheckError::Invalid(format!("nothing was saved as {name}"));
        let saved = self.saved.ok_or_else(unsaved)?;
        let now = SavedState::capture(&self.check.on, snapshot)?;
        Ok(verdict_of(now.differences_from(saved, name), || {
            format!("{}; the same as {name}", verdict.seen)
        }))
    }
}

pub fn expectation(check: &Check) -> String {
    let what = match &check.subject {
        Subject::Cluster(check) => cluster_expectation(check),
        Subject::Logs(check) => pods::logs_expectation(check),
        Subject::Http(check) => pods::http_expectation(check),
        Subject::Output(matchers) => format!("the output {}", text::expectation(matchers)),
        Subject::Changes(check) => changes::expectation(check),
        Subject::Leftovers(allowed) => leftovers::expectation(allowed),
        Subject::Finding(check) => finding::expectation(check),
    };
    match check.holds {
        Some(length) => format!("{what}, for {}", humantime::format_duration(length)),
        None if check.throughout => format!("{what}, throughout the action"),
        None => what,
    }
}

fn cluster_expectation(check: &ClusterCheck) -> String {
    let mut what = subject(&check.on).expectation();
    if let Some(name) = &check.same_as {
        what += &format!(", the same as {name:?}");
    }
    if let Some(name) = &check.save {
        what += &format!(" (saved as {name:?})");
    }
    what
}
