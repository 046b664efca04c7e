//! Judges snapshots against a scenario's checks. No I/O.
//!
//! Each subject has a `judge`, which says what was seen, and an `expectation`, which says in the
//! same words what was wanted.

mod absence;
pub mod changes;
mod crds;
mod field;
pub mod finding;
pub mod leftovers;
mod lookup;
mod matchers;
mod node_labels;
mod object;
mod objects;
pub mod pods;
mod ready;
mod saved;
mod span;
mod subset;
mod tally;
pub mod text;

pub use saved::SavedState;
pub use span::SpanJudge;

use crate::model::{PackageCrd, Snapshot, Verdict};
use crate::scenario::{Check, ClusterCheck, ClusterSubject, Span, Subject};

/// Why a check cannot be judged on its merits.
#[derive(Clone, Debug)]
pub enum CheckError {
    /// The check is wrongly written, and waiting will not help.
    Invalid(String),
    /// What it is about is not there.
    Missing(String),
    Unreadable(String),
}

impl From<CheckError> for Verdict {
    fn from(obstacle: CheckError) -> Self {
        match obstacle {
            CheckError::Invalid(why) | CheckError::Missing(why) => Self::new(false, why),
            CheckError::Unreadable(why) => Self::unknown(why),
        }
    }
}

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
        [self.kind(), "namespace"]
    }

    /// The kind that the check is about, as the scenario writes it.
    pub fn kind(&self) -> &str {
        match &self.check.on {
            ClusterSubject::Object(check) => &check.object.kind,
            ClusterSubject::Objects(check) => &check.kind,
            ClusterSubject::Crds(_) => "crd",
            ClusterSubject::NodeLabels(_) => "node",
        }
    }

    pub fn judge(&self, snapshot: &Snapshot) -> Result<Verdict, CheckError> {
        if let Some(key) = &self.check.key_without_value {
            return Err(CheckError::Invalid(format!(
                "`{key}` has no value in `has`; give it one, or write `{key}: null` if it must be absent"
            )));
        }
        let verdict = match &self.check.on {
            ClusterSubject::Object(check) => object::judge(check, snapshot),
            ClusterSubject::Objects(check) => objects::judge(check, snapshot),
            ClusterSubject::Crds(check) => crds::judge(check, self.package_crds, snapshot),
            ClusterSubject::NodeLabels(check) => node_labels::judge(check, snapshot),
        }?;
        let (Some(name), true) = (&self.check.same_as, verdict.is_true()) else {
            return Ok(verdict);
        };
        let saved = self
            .saved
            .ok_or_else(|| CheckError::Invalid(format!("nothing was saved as {name}")))?;
        let differences =
            SavedState::capture(&self.check.on, snapshot)?.differences_from(saved, name);
        Ok(verdict_of(differences, || {
            format!("{}; the same as {name}", verdict.seen)
        }))
    }
}

/// True if there is no mismatch; else false, with one line for each of the first ones.
fn verdict_of(mismatches: Vec<String>, seen: impl FnOnce() -> String) -> Verdict {
    const MOST: usize = 30;
    let mut lines = mismatches;
    if lines.len() > MOST {
        let hidden = lines.split_off(MOST).len();
        lines.push(format!("and {hidden} more"));
    }
    Verdict::new(
        lines.is_empty(),
        if lines.is_empty() {
            seen()
        } else {
            lines.join("\n")
        },
    )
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
    match check.span {
        None => what,
        Some(Span::Holds(length)) => format!("{what}, for {}", humantime::format_duration(length)),
        Some(Span::Throughout) => format!("{what}, throughout the action"),
    }
}

fn cluster_expectation(check: &ClusterCheck) -> String {
    let what = match &check.on {
        ClusterSubject::Object(check) => object::expectation(check),
        ClusterSubject::Objects(check) => objects::expectation(check),
        ClusterSubject::Crds(check) => crds::expectation(check),
        ClusterSubject::NodeLabels(check) => node_labels::expectation(check),
    };
    let same = check
        .same_as
        .as_ref()
        .map(|name| format!(", the same as {name:?}"));
    let save = check
        .save
        .as_ref()
        .map(|name| format!(" (saved as {name:?})"));
    format!(
        "{what}{}{}",
        same.unwrap_or_default(),
        save.unwrap_or_default()
    )
}
