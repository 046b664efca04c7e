//! Accepted findings, and the entries that would accept those that fail a walk.

use indexmap::IndexSet;
use serde_json::Value;

use super::text::one_line;
use super::walk::{TrackedFinding, Walk};
use crate::finding::REFUSALS;
use crate::kube::Id;
use crate::record::{Acceptance, Finding, Status};
use crate::wording::{listed, sentence};
use crate::yaml;

pub const HOW_TO_ACCEPT: &str = "To accept what fails the walk, put this in the file of `--accept`, or under the scenario's `accept`:";

impl TrackedFinding {
    pub fn is_accepted(&self) -> bool {
        self.is_open() && !self.accepted.is_empty() && self.unaccepted().next().is_none()
    }

    pub fn unaccepted(&self) -> impl Iterator<Item = &Id> {
        let subjects = self.finding.subjects.iter();
        subjects.filter(|id| !self.accepted.contains_key(*id))
    }

    pub fn reasons(&self) -> Option<String> {
        let reasons =
            IndexSet::<_>::from_iter(self.accepted.values().map(|it| sentence(&one_line(it))));
        (!reasons.is_empty()).then(|| Vec::from_iter(reasons).join(" "))
    }

    /// A sentence with the reasons, if an entry covers any of its subjects.
    pub fn acceptance(&self) -> Option<String> {
        let reasons = self.reasons().filter(|_| self.is_open())?;
        Some(match self.is_accepted() {
            true => format!("Accepted: {reasons}"),
            false => format!(
                "Accepted, but not for {}: {reasons}",
                listed(self.unaccepted(), 5)
            ),
        })
    }
}

impl Walk {
    pub fn accepts(&self, finding: &Finding) -> bool {
        let mut all = self.findings.iter();
        all.any(|it| it.finding.number == finding.number && it.is_accepted())
    }

    /// Lines of YAML, one for each finding that fails the walk.
    pub fn entries_to_accept(&self) -> Vec<String> {
        let refusals = Vec::from_iter(self.failed_steps().filter_map(|it| self.refusal_of(it)));
        let fails = |it: &&TrackedFinding| {
            let is_severe = self
                .info
                .fail_on
                .is_some_and(|least| it.finding.severity >= least);
            let has_failed_a_step = refusals
                .iter()
                .any(|refusal| refusal.number == it.finding.number);
            it.is_open()
                && !it.is_accepted()
                && !it.finding.scope.fails_to_render
                && (is_severe && !self.expects(&it.finding) || has_failed_a_step)
        };
        let failing = self.findings.iter().filter(fails);
        let failing = failing
            .filter(|_| self.end.status == Status::Failed && self.previous_failure.is_none());
        let stable = self.stable_ids();
        let entry = |tracked: &TrackedFinding| {
            let cause = self.first_cause(tracked);
            let ids = cause.unaccepted().map(|id| *stable.get(id).unwrap_or(&id));
            let patterns = IndexSet::<_>::from_iter(ids.map(|id| self.pattern_for(id)));
            let (rule, subjects) = (&cause.finding.rule, Vec::from_iter(patterns).join(", "));
            let scope = scope_keys(&cause.finding);
            format!("- {{rule: {rule}, {scope}subjects: [{subjects}], reason: Say why.}}")
        };
        Vec::from_iter(IndexSet::<_>::from_iter(failing.map(entry)))
    }

    /// Each walk's cluster has a name of its own, which its nodes share.
    fn pattern_for(&self, id: &Id) -> String {
        let names = self.clusters.iter().map(|it| &it.name);
        let pattern = names.fold(id.to_string(), |id, name| id.replace(name, "*"));
        scalar(&pattern)
    }
}

/// The keys that keep an entry from covering another chart, a later release or another refusal.
fn scope_keys(finding: &Finding) -> String {
    let scope = &finding.scope;
    let version = scope.version.as_ref().filter(|_| scope.is_of_one_version);
    let action = scope
        .action
        .filter(|_| REFUSALS.contains(&finding.rule.as_str()));
    let keys = [
        scope
            .package
            .as_ref()
            .map(|it| format!("package: {}, ", scalar(it))),
        version.map(|it| format!("version: {}, ", scalar(it))),
        action.map(|it| format!("action: {it}, ")),
    ];
    keys.into_iter().flatten().collect()
}

/// In quotes, unless YAML reads it as this text without them.
fn scalar(text: &str) -> String {
    let is_plain = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "/.-_*+".contains(c));
    match is_plain && yaml::one_value(text.as_bytes()).is_ok_and(|it| it == text) {
        true => text.to_owned(),
        false => Value::from(text).to_string(),
    }
}

/// Names the entries that matched nothing, if there are any.
pub fn unused_acceptances<'a>(entries: impl IntoIterator<Item = &'a Acceptance>) -> Option<String> {
    let name = |entry: &Acceptance| {
        let package = entry.package.iter().chain(&entry.version);
        let package = Vec::from_iter(package.map(String::as_str)).join(" ");
        let subjects = listed(entry.subjects.iter().map(|it| format!("`{it}`")), 2);
        let parts = [
            Some(format!("`{}`", entry.rule)),
            (!package.is_empty()).then(|| format!(" of {package}")),
            (!entry.subjects.is_empty()).then(|| format!(" for {subjects}")),
        ];
        String::from_iter(parts.into_iter().flatten())
    };
    let names = IndexSet::<_>::from_iter(entries.into_iter().map(name));
    (!names.is_empty()).then(|| {
        format!(
            "These `accept` entries matched no finding: {}.",
            listed(names, 12)
        )
    })
}
