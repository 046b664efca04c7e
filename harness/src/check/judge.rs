//! What every check on the cluster's objects shares, and the expectation of any check.

use humantime::format_duration;

use super::cluster::subject;
use super::subject::State;
use super::verdict::{optional, verdict_of};
use super::{
    CheckError, Result, absence, changes, command, finding, leftovers, lookup, pods, text,
};
use crate::kube::{Id, PackageCrd, Snapshot, differences};
use crate::record::Verdict;
use crate::scenario::{Check, ClusterCheck, ClusterSubject, Subject, built_in_kind};

/// What `save` keeps for `sameAs`.
#[derive(Clone, Debug)]
pub struct SavedState(State);

impl SavedState {
    pub fn capture(on: &ClusterSubject, snapshot: &Snapshot) -> Result<Self> {
        subject(on).state(snapshot).map(Self)
    }

    pub fn differences_from(&self, saved: &Self, name: &str) -> Vec<String> {
        let deleted = saved.0.keys().filter(|key| !self.0.contains_key(*key));
        let mut lines: Vec<String> = deleted.map(|key| format!("{key} is gone")).collect();
        for (key, now) in &self.0 {
            let Some(then) = saved.0.get(key) else {
                lines.push(format!("{key} is not in {name}"));
                continue;
            };
            for difference in differences(now, then) {
                let difference = difference.describe("now", &format!("in {name}"));
                lines.push(format!("{key}: {difference}"));
            }
        }
        lines
    }
}

/// A check on objects, with what it refers to.
pub struct Judge<'a> {
    pub check: &'a ClusterCheck,
    /// For `sameAs`.
    pub saved: Option<&'a SavedState>,
    /// For `match`.
    pub package_crds: &'a [PackageCrd],
    /// Those in which finding nothing counts, even before they exist.
    pub namespaces: &'a [String],
}

impl Judge<'_> {
    /// The kinds that the verdict depends on.
    pub fn kinds(&self) -> Vec<&str> {
        let scope = subject(&self.check.on).scope();
        let crds = scope.reads_crds && built_in_kind(scope.kind).is_none();
        let kinds = [scope.kind, "namespace"].into_iter();
        kinds.chain(crds.then_some("crd")).collect()
    }

    /// Whether a check that is false now can never become true.
    pub fn is_lost(&self, snapshot: &Snapshot) -> bool {
        subject(&self.check.on).is_lost(snapshot)
    }

    pub fn judge(&self, snapshot: &Snapshot) -> Result<Verdict> {
        if let Some(key) = &self.check.key_without_value {
            return Err(CheckError::Invalid(format!(
                "`{key}` has no value in `has`; give it one, or write `{key}: null` if it must be absent"
            )));
        }
        let subject = subject(&self.check.on);
        let verdict = subject.judge(snapshot, self.package_crds)?;
        if verdict.is_true() && subject.scope().admits_none {
            absence::check_namespace(subject.scope(), self.namespaces, snapshot)?;
        }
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
        Subject::Command(check) => command::expectation(check),
        Subject::Output(matchers) => format!("the output {}", text::expectation(matchers)),
        Subject::Changes(check) => changes::expectation(check),
        Subject::Leftovers(allowed) => leftovers::expectation(allowed),
        Subject::Finding(check) => finding::expectation(check),
    };
    let what = match check.holds {
        Some(length) => format!("{what}, for {}", format_duration(length)),
        None if check.throughout => format!("{what}, throughout the action"),
        None => what,
    };
    let gap = Some(check.max_gap).filter(|it| !it.is_zero());
    what + &optional(", with no gap over ", gap.map(format_duration))
}

/// The objects that a check which has failed is about.
pub fn objects_of(check: &Check, now: &Snapshot) -> Vec<Id> {
    let found = match &check.subject {
        Subject::Logs(check) => lookup::named(now, &check.object),
        Subject::Http(check) => lookup::named(now, &check.object),
        Subject::Cluster(check) => match &check.on {
            ClusterSubject::Object(check) => lookup::named(now, &check.object),
            on => lookup::objects(now, subject(on).scope().kind, Some("*"), None).map(|mut all| {
                all.retain(|it| subject(on).selects(it) && subject(on).rejects(it, now));
                all
            }),
        },
        _ => Ok(Vec::new()),
    };
    Vec::from_iter(found.into_iter().flatten().map(|it| it.id.clone()))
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
