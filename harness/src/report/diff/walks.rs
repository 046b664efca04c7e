//! What differs between two walks, apart from generated names and times.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;

use indexmap::IndexMap;

use crate::kube::{Change, ChangeKind, Id};
use crate::record::{Standing, Status};
use crate::report::phrases;
use crate::report::text::{Placeholders, gist, one_line};
use crate::report::walk::{Step, Walk};
use crate::wording::listed;

const MAX_NAMES: usize = 5;

/// Lines to print, under a heading for each subject. Empty when nothing differs.
pub fn diff(before: &Walk, after: &Walk) -> Vec<String> {
    let (before, after) = (Side::of(before), Side::of(after));
    let sections = [
        ("Verdicts", verdicts(&before, &after)),
        ("Findings", findings(&before, &after)),
        ("Versions", versions(before.walk, after.walk)),
        ("Changes", changes(&before, &after)),
    ];
    let mut lines = Vec::new();
    for (heading, differences) in sections.iter().filter(|(_, all)| !all.is_empty()) {
        lines.push(format!("{heading}:"));
        lines.extend(differences.iter().map(|d| format!("  {}", one_line(d))));
    }
    lines
}

/// One of the two walks, with stable names for what has a generated one.
pub(super) struct Side<'a> {
    walk: &'a Walk,
    steps: IndexMap<String, &'a Step>,
    stable_ids: HashMap<&'a Id, &'a Id>,
    placeholders: Placeholders<'a>,
}

impl<'a> Side<'a> {
    pub fn of(walk: &'a Walk) -> Self {
        let mut names = Vec::new();
        for cluster in &walk.clusters {
            names.push((cluster.name.as_str(), "$CLUSTER"));
            names.extend(cluster.nodes.iter().map(|node| (node.as_str(), "$NODE")));
        }
        Self {
            walk,
            steps: numbered(walk.steps.iter().map(|s| (format!("“{}”", s.info.name), s))),
            stable_ids: walk.stable_ids(),
            placeholders: Placeholders::new(names),
        }
    }

    pub fn id(&self, id: &Id) -> String {
        let stable = self.stable_ids.get(id).unwrap_or(&id);
        self.placeholders.apply(stable.as_str())
    }

    /// Each step that failed, alone and with each of its checks that was not true.
    pub fn failed_checks(&self) -> BTreeSet<(String, Option<String>)> {
        let mut failed = BTreeSet::new();
        let steps = self.steps.iter();
        for (name, step) in steps.filter(|(_, it)| it.end.status == Status::Failed) {
            let untrue =
                (step.unmet_checks()).map(|it| Some(self.placeholders.apply(&it.expected)));
            failed.extend(untrue.chain([None]).map(|check| (name.clone(), check)));
        }
        failed
    }

    fn checks(&self, step: &Step) -> IndexMap<String, &'static str> {
        let name = |expected| self.placeholders.apply(expected);
        let checks = step.checks.iter();
        numbered(checks.map(|it| (name(&it.expected), phrases::truth(it.truth))))
    }
}

/// A map by name, in which a name that repeats gets a number.
fn numbered<T>(entries: impl IntoIterator<Item = (String, T)>) -> IndexMap<String, T> {
    let mut seen = HashMap::<String, usize>::new();
    let number = |(name, item): (String, T)| {
        let count = seen.entry(name.clone()).or_default();
        *count += 1;
        match count {
            1 => (name, item),
            count => (format!("{name} ({count})"), item),
        }
    };
    entries.into_iter().map(number).collect()
}

/// Every name of either map with its two values, in the order of the later walk.
fn paired<'a, T>(
    before: &'a IndexMap<String, T>,
    after: &'a IndexMap<String, T>,
) -> impl Iterator<Item = (&'a String, Option<&'a T>, Option<&'a T>)> {
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    let names = after.keys().chain(removed);
    names.map(|name| (name, before.get(name), after.get(name)))
}

fn changed<T: PartialEq + Display>(name: &str, old: T, new: T) -> Option<String> {
    (old != new).then(|| format!("{name}: {old} -> {new}"))
}

fn verdicts(before: &Side, after: &Side) -> Vec<String> {
    let (old, new) = (before.walk.end.status, after.walk.end.status);
    let mut lines = Vec::from_iter(changed("The walk", old, new));
    for (name, old, new) in paired(&before.steps, &after.steps) {
        match (old, new) {
            (Some(old), Some(new)) => {
                let why = new.end.problem.iter().map(|p| format!(". {}", gist(p)));
                let status = changed(&format!("Step {name}"), old.end.status, new.end.status);
                lines.extend(status.map(|line| line + &why.collect::<String>()));
                let (old, new) = (before.checks(old), after.checks(new));
                lines.extend(paired(&old, &new).filter_map(|(check, old, new)| {
                    changed(&format!("Check “{check}” of step {name}"), old?, new?)
                }));
            }
            (None, Some(new)) => lines.push(format!("Step {name}: new, {}", new.end.status)),
            (_, None) => lines.push(format!("Step {name}: no longer in the scenario")),
        }
    }
    lines
}

/// The findings of one rule in one step. They are compared as one, since their order may vary.
#[derive(Default)]
struct Group<'a> {
    step: &'a str,
    states: BTreeSet<String>,
    subjects: BTreeSet<String>,
}

fn groups<'a>(side: &Side<'a>) -> IndexMap<String, Group<'a>> {
    let mut groups = IndexMap::<_, Group>::new();
    for tracked in &side.walk.findings {
        let finding = &tracked.finding;
        let name = format!("{} in “{}”", finding.rule, finding.step);
        let state = match tracked.standing() {
            Standing::Expected => Standing::Open,
            Standing::Mended => Standing::Resolved,
            other => other,
        };
        let group = groups.entry(name).or_default();
        group.step = &finding.step;
        group.states.insert(format!("{state} {}", finding.severity));
        (group.subjects).extend(finding.subjects.iter().map(|id| side.id(id)));
    }
    groups
}

pub(super) fn findings(before: &Side, after: &Side) -> Vec<String> {
    let is_unfinished =
        |name| (after.steps.values()).any(|s| s.info.name == name && s.inventory.is_none());
    let (old, new) = (groups(before), groups(after));
    let mut lines = Vec::new();
    for (name, old, new) in paired(&old, &new) {
        match (old, new) {
            (Some(old), Some(new)) => {
                let [before, now] = [old, new].map(|it| listed(&it.states, 3));
                lines.extend(changed(name, before, now));
                for (label, from, to) in [("now also", new, old), ("no longer", old, new)] {
                    if !from.subjects.is_subset(&to.subjects) {
                        let subjects = listed(from.subjects.difference(&to.subjects), MAX_NAMES);
                        lines.push(format!("{name}: {label} about {subjects}"));
                    }
                }
            }
            (None, Some(new)) => {
                let (states, subjects) = (listed(&new.states, 3), listed(&new.subjects, MAX_NAMES));
                lines.push(format!("{name}: new, {states}, about {subjects}"));
            }
            // The verdicts already show a step that the later walk did not finish.
            (Some(old), None) if is_unfinished(old.step) => {}
            (_, None) => lines.push(format!("{name}: no longer raised")),
        }
    }
    lines
}

fn versions(before: &Walk, after: &Walk) -> Vec<String> {
    let (old, new) = (facts(before), facts(after));
    // A walk that stopped early never used some of its tools, packages and images.
    let is_complete = |walk: &Walk| walk.end.status == Status::Passed;
    let lines = paired(&old, &new).filter_map(|pair| match pair {
        (name, Some(old), Some(new)) => changed(name, old, new),
        (name, None, Some(new)) if is_complete(before) => Some(format!("{name}: new, {new}")),
        (name, Some(old), None) if is_complete(after) => Some(format!("{name}: gone, was {old}")),
        _ => None,
    });
    lines.collect()
}

fn facts(walk: &Walk) -> IndexMap<String, String> {
    let mut facts = vec![("kindwalk".to_owned(), walk.info.kindwalk.clone())];
    facts.extend(walk.provider.map(|p| ("Provider".into(), p.to_string())));
    if let Some(cluster) = walk.clusters.first() {
        facts.push(("Kubernetes".into(), cluster.kubernetes.clone()));
        facts.push(("Nodes".into(), cluster.nodes.len().to_string()));
        facts.extend(cluster.node_image.clone().map(|i| ("Node image".into(), i)));
    }
    facts.extend(walk.tools.clone());
    for package in &walk.packages {
        let name = format!("Package {}", package.key);
        let source = format!("{} through {}", phrases::source(package), package.via);
        facts.push((name.clone(), source));
        facts.push((format!("{name}, SHA-256"), package.sha256.clone()));
    }
    let images = BTreeSet::from_iter(&walk.images).into_iter();
    facts.extend(images.map(|image| (format!("Image {}", image.name), image.digest.clone())));
    numbered(facts)
}

fn changes(before: &Side, after: &Side) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, old, new) in paired(&before.steps, &after.steps) {
        // Where a step took no inventory, what it changed is unknown, not nothing.
        let [Some(old), Some(new)] = [old, new].map(|step| step?.inventory.as_ref()) else {
            continue;
        };
        // How often each walk's step did each thing.
        let mut counts = BTreeMap::<_, [usize; 2]>::new();
        for (column, side, inventory) in [(0, before, old), (1, after, new)] {
            for change in &inventory.changes {
                counts.entry(effect(side, change)).or_default()[column] += 1;
            }
        }
        let mut groups = BTreeMap::<_, Vec<String>>::new();
        for ((verb, id), counts) in counts {
            let (when, what) = match counts {
                [old, new] if old == new => continue,
                [0, _] => ("now also", id),
                [_, 0] => ("no longer", id),
                [old, new] => ("now", format!("{new} of {id} (before: {old})")),
            };
            groups.entry((when, verb)).or_default().push(what);
        }
        for ((when, verb), what) in groups {
            let what = listed(what, MAX_NAMES);
            lines.push(format!("Step {name} {when} {verb} {what}"));
        }
    }
    lines
}

/// A verb, and what it applies to.
fn effect(side: &Side, change: &Change) -> (&'static str, String) {
    let id = side.id(&change.id);
    match (change.change, change.generation) {
        (ChangeKind::Created, _) => ("creates", id),
        (ChangeKind::Removed, _) => ("removes", id),
        // Controllers move other objects' generations a varying number of times.
        (ChangeKind::Changed, Some(generation)) if change.id.kind() == "crd" => {
            ("changes", format!("{id} to generation {generation}"))
        }
        (ChangeKind::Changed, _) => ("changes", id),
    }
}
