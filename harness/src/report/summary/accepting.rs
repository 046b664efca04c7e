//! Accepted findings, and the entries that would accept those that fail a walk.

use indexmap::IndexSet;
use serde_json::Value;

use crate::finding::{Judge, REFUSALS, RULES, Rule};
use crate::kube::Id;
use crate::record::{Acceptance, Finding, FindingState, Standing, Status};
use crate::report::text::one_line;
use crate::report::walk::Walk;
use crate::wording::{in_backticks, listed, sentence};
use crate::yaml;

pub const HOW_TO_ACCEPT: &str = "To accept what fails the walk, put this in the file of `--accept`, or under the scenario's `accept`:";

impl FindingState {
    pub fn reasons(&self) -> Option<String> {
        let reasons =
            IndexSet::<_>::from_iter(self.accepted.values().map(|it| sentence(&one_line(it))));
        (!reasons.is_empty()).then(|| Vec::from_iter(reasons).join(" "))
    }

    /// A sentence with the reasons, if an entry covers any of its subjects.
    pub fn acceptance(&self) -> Option<String> {
        let reasons = self.reasons().filter(|_| self.is_open())?;
        let rest = listed(self.unaccepted(), 5);
        Some(match self.is_accepted() {
            true => format!("Accepted: {reasons}"),
            false => format!("Accepted, but not for {rest}: {reasons}"),
        })
    }
}

impl Walk {
    /// Lines of YAML, one for each finding that fails the walk.
    pub fn entries_to_accept(&self) -> Vec<String> {
        let refusals = Vec::from_iter(self.failed_steps().filter_map(|it| self.refusal_of(it)));
        let fails = |it: &&FindingState| {
            let is_severe = (self.info.fail_on).is_some_and(|least| it.finding.severity >= least);
            let has_failed_a_step = refusals.contains(&&it.finding);
            match it.standing() {
                _ if it.finding.scope.fails_to_render => false,
                Standing::Open => is_severe || has_failed_a_step,
                Standing::Expected => has_failed_a_step,
                _ => false,
            }
        };
        let has_failed = self.end.status == Status::Failed && self.previous_failure.is_none();
        let failing = self.findings.iter().filter(fails).filter(|_| has_failed);
        let stable = self.stable_ids();
        let entry = |state: &FindingState| {
            let cause = self.first_cause(state);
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
    // Of a rule that steps raise too, a fault with other values says nothing of one with the package's own.
    let is_of_steps =
        |it: &&Rule| it.id == finding.rule.as_str() && !matches!(it.judge, Judge::Options);
    let needs_action = REFUSALS.contains(&finding.rule.as_str())
        || finding.is_of_options() && RULES.iter().any(is_of_steps);
    let action = scope.action.filter(|_| needs_action);
    let keys = [
        (scope.package.as_ref()).map(|it| format!("package: {}, ", scalar(it))),
        version.map(|it| format!("version: {}, ", scalar(it))),
        action.map(|it| format!("action: {it}, ")),
    ];
    keys.into_iter().flatten().collect()
}

/// In quotes, unless YAML reads it as this text without them.
fn scalar(text: &str) -> String {
    let is_plain = (text.chars()).all(|c| c.is_ascii_alphanumeric() || "/.-_*+".contains(c));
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
        let mut name = format!("`{}`", entry.rule);
        name.extend((!package.is_empty()).then(|| format!(" of {package}")));
        if !entry.subjects.is_empty() {
            name += &format!(" for {}", in_backticks(&entry.subjects, 2));
        }
        name
    };
    let names = IndexSet::<_>::from_iter(entries.into_iter().map(name));
    let list = listed(&names, 12);
    (!names.is_empty()).then(|| format!("These `accept` entries matched no finding: {list}."))
}
