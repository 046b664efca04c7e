//! Picks what the cluster itself says of a failed step: conditions, warning events and error lines.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::{DateTime, SubsecRound, Utc};
use indexmap::{IndexMap, IndexSet};

use super::pod_logs::PodLog;
use crate::kube::{
    ContainerStatusExt, Id, Object, Readiness, Snapshot, describe_condition, error_lines,
    readiness, shape, text,
};
use crate::record::{Clue, ClueSource};
use crate::walk::failure::WalkFailure;
use crate::walk::observe::observed::Observed;

/// Of each source, so that the clues are read in a minute.
const MAX_CLUES: usize = 3;
const MAX_LINES: usize = 5;
/// For a container that crashed, and said nothing that looks like an error.
const LAST_WORDS: usize = 3;

/// All that was seen of a failed step.
pub struct Symptoms<'a> {
    pub failure: &'a WalkFailure,
    pub observed: &'a Observed,
    pub now: &'a Snapshot,
    pub logs: &'a [PodLog],
    /// When the last action began.
    pub since: DateTime<Utc>,
}

impl Symptoms<'_> {
    pub fn clues(&self) -> Vec<Clue> {
        let suspects = self.suspects();
        let conditions = suspects.iter().filter_map(|it| conditions(it));
        let mut clues = Vec::from_iter(conditions.take(MAX_CLUES));
        clues.extend(self.warning_events(&suspects));
        clues.extend(self.log_errors(&suspects));
        clues
    }

    /// The failed check's objects, then those that the step touched and that are not ready or are the user's.
    fn suspects(&self) -> Vec<&Arc<Object>> {
        let is_suspect = |it: &&Arc<Object>| {
            let is_users_resource =
                it.id.kind().contains('.') && self.observed.ownership.is_users(&it.id);
            // A workload speaks for its pods.
            !matches!(it.id.kind(), "pod" | "replicaset")
                && (is_users_resource || readiness(it) != Readiness::Ready)
        };
        let changes = self.observed.changes.iter();
        let touched = changes.filter_map(|it| self.now.get(&it.id));
        let mut ids = IndexSet::<&Id>::from_iter(&self.failure.about);
        ids.extend(touched.filter(is_suspect).map(|it| &it.id));
        ids.into_iter().filter_map(|id| self.now.get(id)).collect()
    }

    fn warning_events(&self, suspects: &[&Arc<Object>]) -> Vec<Clue> {
        let mut events = Vec::from_iter(self.now.all("event"));
        events.retain(|it| it.body["type"] == "Warning");
        events.sort_by_key(|event| std::cmp::Reverse(event.resource_version));
        let nothing_yet = suspects.iter().map(|it| (&it.id, Vec::new()));
        let mut by_object: IndexMap<&Id, Vec<[&str; 2]>> = nothing_yet.collect();
        for event in events {
            let Some(object) = self.now.subject_of(event) else {
                continue;
            };
            // Most pods are warned of on their way to being ready.
            let has_recovered = object.id.kind() == "pod" && readiness(object) == Readiness::Ready;
            let is_recent = last_seen(event).is_some_and(|at| at >= self.since.trunc_subsecs(0));
            let is_the_walks = self.observed.ownership.leftover(&object.id).is_some();
            if self.failure.about.contains(&object.id)
                || is_recent && is_the_walks && !has_recovered
            {
                let (reason, message) = (text(&event.body["reason"]), text(&event.body["message"]));
                let warnings = by_object.entry(&object.id).or_default();
                warnings.push([reason, message.trim()]);
            }
        }
        // The pods of one workload mostly say the same.
        let mut seen = HashSet::new();
        let clues = by_object.into_iter().filter_map(|(id, warnings)| {
            let new = warnings.into_iter().filter(|it| seen.insert(*it));
            let lines = Vec::from_iter(new.take(MAX_LINES).map(|it| it.join(": ")));
            clue(id, ClueSource::WarningEvents, lines.into_iter().rev())
        });
        clues.take(MAX_CLUES).collect()
    }

    /// Lines that name a suspect come first, and then the latest.
    fn log_errors(&self, suspects: &[&Arc<Object>]) -> Vec<Clue> {
        let names_one = |line: &str| suspects.iter().any(|it| line.contains(it.name()));
        let mut found = Vec::from_iter(self.logs.iter().map(|log| (log, telling_lines(log))));
        found.sort_by_key(|(_, lines)| !lines.iter().any(|(line, _)| names_one(line)));
        let mut seen = HashSet::new();
        let clues = found.into_iter().filter_map(|(log, mut lines)| {
            lines.retain(|(line, _)| {
                !self.failure.problem.contains(line) && seen.insert(shape(line))
            });
            while lines.len() > MAX_LINES {
                let unrelated = lines.iter().position(|(line, _)| !names_one(line));
                lines.remove(unrelated.unwrap_or_default());
            }
            let source = ClueSource::Log {
                container: log.source.container.clone(),
                previous: log.source.previous,
            };
            let lines = lines.into_iter().map(|(line, count)| match count {
                1 => line.to_owned(),
                _ => format!("{line} ({count} times)"),
            });
            clue(&log.pod.id, source, lines)
        });
        clues.take(MAX_CLUES).collect()
    }
}

fn conditions(object: &Object) -> Option<Clue> {
    let lines = object.conditions().iter().map(describe_condition);
    let lines = lines.take(2 * MAX_LINES);
    clue(&object.id, ClueSource::Conditions, lines)
}

fn telling_lines(log: &PodLog) -> Vec<(&str, usize)> {
    let status = log.pod.container_status(&log.source.container);
    let end = status.and_then(|it| match log.source.previous {
        true => it.last_terminated(),
        false => it.terminated(),
    });
    let has_crashed = end.is_some_and(|it| it.exit_code > 0);
    let errors = error_lines(&log.recent);
    if !errors.is_empty() || !has_crashed {
        return errors;
    }
    let lines = Vec::from_iter(log.recent.lines().filter(|line| !line.trim().is_empty()));
    let last = &lines[lines.len().saturating_sub(LAST_WORDS)..];
    last.iter().map(|line| (*line, 1)).collect()
}

fn last_seen(event: &Object) -> Option<DateTime<Utc>> {
    let fields = [
        "/series/lastObservedTime",
        "/lastTimestamp",
        "/eventTime",
        "/metadata/creationTimestamp",
    ];
    let times = fields.into_iter().filter_map(|it| event.body.pointer(it));
    times.filter_map(|it| text(it).parse().ok()).max()
}

fn clue(about: &Id, source: ClueSource, lines: impl Iterator<Item = String>) -> Option<Clue> {
    let (about, lines) = (about.clone(), Vec::from_iter(lines));
    (!lines.is_empty()).then_some(Clue {
        about,
        source,
        lines,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::LogSource;
    use crate::kube::fixture::snapshot;
    use crate::report::quote_clues;

    const CLUSTER: &str = "
cluster.a.example.org/shop/first:
  status: {conditions: [{type: Ready, status: 'False', reason: Invalid, message: no such size}]}
event/shop/own:
  {type: Warning, reason: Rejected, message: size 9, involvedObject: {apiVersion: a.example.org/v1, kind: Cluster, namespace: shop, name: first}}
event/shop/normal:
  {type: Normal, reason: Seen, involvedObject: {apiVersion: a.example.org/v1, kind: Cluster, namespace: shop, name: first}}
event/shop/other:
  {type: Warning, reason: Unhealthy, involvedObject: {apiVersion: v1, kind: Pod, namespace: shop, name: noisy}}
pod/shop/noisy: {}
pod/shop/operator: {}
pod/shop/replica: {}
pod/shop/crashed: {status: {containerStatuses: [{name: main, state: {terminated: {exitCode: 1}}}]}}";

    #[test]
    fn what_names_the_failed_object_comes_first_and_nothing_comes_twice() {
        let now = snapshot(CLUSTER);
        let log = |pod: &str, recent: &str| PodLog {
            pod: now.get(&Id::new("pod", Some("shop"), pod)).unwrap().clone(),
            source: LogSource {
                namespace: "shop".into(),
                pod: pod.into(),
                container: "main".into(),
                previous: false,
                is_latest: true,
            },
            text: String::new(),
            recent: recent.into(),
        };
        let others = String::from_iter(('a'..='f').map(|letter| format!("ERROR disk {letter}\n")));
        let logs = [
            log("noisy", "INFO all is well"),
            log("crashed", "one\ntwo\nthree\nno licence\n"),
            log(
                "operator",
                &format!("1 ERROR first: no such size\n2 ERROR first: no such size\n{others}"),
            ),
            log("replica", "3 ERROR first: no such size"),
        ];
        let symptoms = Symptoms {
            failure: &WalkFailure {
                about: vec!["cluster.a.example.org/shop/first".into()],
                ..WalkFailure::failed("It failed.")
            },
            observed: &Observed::default(),
            now: &now,
            logs: &logs,
            since: Utc::now(),
        };
        insta::assert_snapshot!(quote_clues(&symptoms.clues()));
    }
}
