//! Compares two runs, such as two nights, and tells what got worse.

use std::collections::{BTreeMap, BTreeSet};

use super::pairing::Pair;
use super::walks::{Side, findings};
use crate::record::{RuleId, Severity, Status};
use crate::report::text::{gist, one_line};
use crate::report::walk::Walk;
use crate::wording::listed;

const MAX_NAMES: usize = 3;

/// Lines to print, under the name of each walk whose status or findings differ.
pub fn diff_runs(pairs: &[Pair]) -> Vec<String> {
    let mut lines = Vec::new();
    let nothing = Walk::default();
    for pair in pairs {
        let (name, old) = (&pair.label, pair.before);
        let Some(new) = pair.after else {
            lines.push(format!("{name}: no longer walked"));
            continue;
        };
        let differences = findings(&Side::of(old.unwrap_or(&nothing)), &Side::of(new));
        let status = new.end.status;
        lines.push(match old.map(|it| it.end.status) {
            None => format!("{name}: new, {status}"),
            Some(earlier) if earlier != status => format!("{name}: {earlier} -> {status}"),
            Some(_) if differences.is_empty() && !fails_anew(old, new) => continue,
            Some(_) => format!("{name}: {status}, as before"),
        });
        let problem = new.end.problem.iter().filter(|_| fails_anew(old, new));
        let details = problem.map(|it| gist(it)).chain(differences);
        lines.extend(details.map(|it| format!("  {}", one_line(&it))));
    }
    lines
}

/// What `--fail-on new` fails on, a clause for each.
pub fn regressions(before: Option<&Walk>, after: &Walk) -> Vec<String> {
    let known = before.map(|it| harm(it, true)).unwrap_or_default();
    let mut new = BTreeMap::<_, Vec<_>>::new();
    for (key, severity) in harm(after, false) {
        if known.get(&key).is_none_or(|known| *known < severity) {
            new.entry(key.0).or_default().push(key.1);
        }
    }
    let clause = |(rule, ids)| format!("`{rule}` for {}", listed(ids, MAX_NAMES));
    let mut clauses = Vec::from_iter(new.into_iter().map(clause));
    if clauses.is_empty() && fails_anew(before, after) {
        clauses.push(match after.failed_step() {
            Some(step) => format!("the step “{}” did not pass", step.info.name),
            None => format!("it ended as {}", after.end.status),
        });
    }
    clauses
}

/// A walk that broke down has shown nothing, however often that happened before.
fn fails_anew(before: Option<&Walk>, after: &Walk) -> bool {
    let failed = |walk: &Walk| walk.failed_step().map(|it| it.info.name.clone());
    match (after.end.status, after.failed_step()) {
        (Status::Passed, _) => false,
        (Status::Error | Status::Interrupted, _) => true,
        (Status::Skipped | Status::Unknown, _) if after.fails_the_run() => true,
        // Only `--fail-on` failed it. If that did so before, its findings decide.
        (Status::Failed, None) if after.any_step_started() => {
            before.is_none_or(|it| it.end.status != Status::Failed)
        }
        _ => before.is_none_or(|before| {
            let [known, now] = [before, after].map(|it| Side::of(it).failed_checks());
            before.end.status != after.end.status
                || failed(before) != failed(after)
                || !now.is_subset(&known)
        }),
    }
}

/// The worst severity above a note, for each rule and subject of the open findings.
fn harm(walk: &Walk, with_excused: bool) -> BTreeMap<(&RuleId, String), Severity> {
    let (side, mut harm) = (Side::of(walk), BTreeMap::new());
    for tracked in walk.findings.iter().filter(|it| it.is_open()) {
        let finding = &tracked.finding;
        let unexcused = BTreeSet::from_iter(tracked.unexcused());
        let counts = |id: &_| with_excused || unexcused.contains(id);
        for id in finding.subjects.iter().filter(counts) {
            let worst = harm
                .entry((&finding.rule, side.id(id)))
                .or_insert(Severity::Note);
            *worst = finding.severity.max(*worst);
        }
    }
    harm.retain(|_, severity| *severity > Severity::Note);
    harm
}
