//! What differs between two walks, without what differs every time.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexMap;

use super::text::{cut_line, headline, one_line};
use super::walk::{Step, Walk};
use super::words;
use crate::model::{ChangeKind, Finding, Id, Status, Truth, listed};

const NAMES_SHOWN: usize = 5;

/// Lines to print, under a heading for each subject. Empty when nothing differs.
pub fn diff(before: &Walk, after: &Walk) -> Vec<String> {
    let (before, after) = (Side::of(before), Side::of(after));
    let sections = [
        ("Verdicts", verdicts(&before, &after)),
        ("Findings", findings(&before, &after)),
        ("Versions", versions(&before, &after)),
        ("Changes", changes(&before, &after)),
    ];
    let mut lines = Vec::new();
    for (heading, differences) in sections {
        if !differences.is_empty() {
            lines.push(format!("{heading}:"));
            lines.extend(differences.iter().map(|d| format!("  {}", one_line(d))));
        }
    }
    lines
}

/// One of the walks, with what it takes to name things as the other would.
struct Side<'a> {
    walk: &'a Walk,
    steps: IndexMap<String, &'a Step>,
    stable_ids: HashMap<&'a Id, &'a Id>,
    /// The longest first, since a node's name holds its cluster's.
    own_names: Vec<(&'a str, &'static str)>,
}

impl<'a> Side<'a> {
    fn of(walk: &'a Walk) -> Self {
        let inventories = walk.steps.iter().filter_map(|step| step.inventory.as_ref());
        let changes = inventories.flat_map(|inventory| &inventory.changes);
        let stable_ids = changes.filter_map(|c| Some((&c.id, c.stable_id.as_ref()?)));
        let mut own_names = Vec::new();
        for cluster in &walk.clusters {
            own_names.push((cluster.name.as_str(), "$CLUSTER"));
            own_names.extend(cluster.nodes.iter().map(|node| (node.as_str(), "$NODE")));
        }
        own_names.retain(|(name, _)| !name.is_empty());
        own_names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        let steps = walk.steps.iter();
        Self {
            walk,
            steps: numbered(steps.map(|step| (format!("“{}”", step.info.name), step))),
            stable_ids: stable_ids.collect(),
            own_names,
        }
    }

    fn text(&self, text: &str) -> String {
        let names = self.own_names.iter();
        names.fold(text.to_owned(), |text, (name, alias)| {
            text.replace(name, alias)
        })
    }

    fn id(&self, id: &Id) -> String {
        self.text(self.stable_ids.get(id).unwrap_or(&id).as_str())
    }
}

/// Keeps things of the same name apart, by their order.
fn numbered<T>(things: impl Iterator<Item = (String, T)>) -> IndexMap<String, T> {
    let mut seen = HashMap::<String, usize>::new();
    let number = |(name, thing): (String, T)| {
        let count = seen.entry(name.clone()).or_default();
        *count += 1;
        match *count {
            1 => (name, thing),
            count => (format!("{name} ({count})"), thing),
        }
    };
    things.map(number).collect()
}

/// Every name of either map with its two values, in the order of the later walk.
fn paired<'a, T>(
    before: &'a IndexMap<String, T>,
    after: &'a IndexMap<String, T>,
) -> impl Iterator<Item = (&'a String, Option<&'a T>, Option<&'a T>)> {
    let kept = after
        .iter()
        .map(|(name, new)| (name, before.get(name), Some(new)));
    let gone = before.iter().filter(|(name, _)| !after.contains_key(*name));
    kept.chain(gone.map(|(name, old)| (name, Some(old), None)))
}

fn verdicts(before: &Side, after: &Side) -> Vec<String> {
    let mut lines = Vec::new();
    let (old, new) = (before.walk.status, after.walk.status);
    if old != new {
        lines.push(format!("The walk: {old} -> {new}"));
    }
    for (name, old, new) in paired(&before.steps, &after.steps) {
        match (old, new) {
            (Some(old), Some(new)) => {
                if old.status != new.status {
                    let why = new.problem.as_deref().map(|problem| headline(problem).0);
                    let why = why.map_or_else(String::new, |why| format!(". {}", cut_line(why)));
                    lines.push(format!(
                        "Step {name}: {} -> {}{why}",
                        old.status, new.status
                    ));
                }
                let (old, new) = (checks(before, old), checks(after, new));
                for (expected, old, new) in paired(&old, &new) {
                    if let (Some(old), Some(new)) = (old, new)
                        && old != new
                    {
                        let (old, new) = (words::truth(*old), words::truth(*new));
                        lines.push(format!("Check “{expected}” of step {name}: {old} -> {new}"));
                    }
                }
            }
            (None, Some(new)) => lines.push(format!("Step {name}: new, {}", new.status)),
            (_, None) => lines.push(format!("Step {name}: no longer in the scenario")),
        }
    }
    lines
}

fn checks(side: &Side, step: &Step) -> IndexMap<String, Truth> {
    numbered(
        step.checks
            .iter()
            .map(|c| (side.text(&c.expected), c.truth)),
    )
}

fn findings(before: &Side, after: &Side) -> Vec<String> {
    // Findings of one rule in one step are compared as one, since their order may vary.
    let gather = |side: &Side| {
        let mut all = IndexMap::<String, (BTreeSet<String>, BTreeSet<String>)>::new();
        for found in &side.walk.findings {
            let finding = &found.finding;
            let (states, subjects) = all.entry(finding_name(finding)).or_default();
            let state = if found.resolved { "resolved" } else { "open" };
            states.insert(format!("{state} {}", finding.severity));
            subjects.extend(finding.subjects.iter().map(|id| side.id(id)));
        }
        all
    };
    let (old, new) = (gather(before), gather(after));
    let blind = after
        .walk
        .steps
        .iter()
        .filter(|step| step.inventory.is_none());
    let blind: BTreeSet<_> = blind.map(|step| &step.info.name).collect();
    let earlier = before.walk.findings.iter().map(|found| &found.finding);
    let unreached = earlier.filter(|finding| blind.contains(&finding.step));
    let unreached: BTreeSet<_> = unreached.map(finding_name).collect();
    let mut lines = Vec::new();
    for (name, old, new) in paired(&old, &new) {
        match (old, new) {
            (Some((was, old)), Some((is, new))) => {
                if was != is {
                    lines.push(format!("{name}: {} -> {}", listed(was, 3), listed(is, 3)));
                }
                for (words, from, to) in [("now also", new, old), ("no longer", old, new)] {
                    if !from.is_subset(to) {
                        let subjects = listed(from.difference(to), NAMES_SHOWN);
                        lines.push(format!("{name}: {words} about {subjects}"));
                    }
                }
            }
            (None, Some((state, subjects))) => lines.push(format!(
                "{name}: new, {}, about {}",
                listed(state, 3),
                listed(subjects, NAMES_SHOWN)
            )),
            // The verdicts already tell of a step that the later walk did not get through.
            (_, None) if unreached.contains(name) => {}
            (_, None) => lines.push(format!("{name}: no longer raised")),
        }
    }
    lines
}

fn finding_name(finding: &Finding) -> String {
    format!("{} in “{}”", finding.rule, finding.step)
}

fn versions(before: &Side, after: &Side) -> Vec<String> {
    let (old, new) = (facts(before.walk), facts(after.walk));
    // A walk that stopped early never came to some of its tools, packages and images.
    let whole = |side: &Side| side.walk.status == Status::Passed;
    let line = |(name, old, new): (&String, Option<&String>, Option<&String>)| match (old, new) {
        (Some(old), Some(new)) => (old != new).then(|| format!("{name}: {old} -> {new}")),
        (None, Some(new)) if whole(before) => Some(format!("{name}: new, {new}")),
        (Some(old), None) if whole(after) => Some(format!("{name}: gone, was {old}")),
        _ => None,
    };
    paired(&old, &new).filter_map(line).collect()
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
        let source = format!("{} through {}", words::source(package), package.via);
        facts.push((name.clone(), source));
        facts.push((format!("{name}, SHA-256"), package.sha256.clone()));
    }
    let images: BTreeSet<_> = walk.images.iter().collect();
    let images = images.into_iter();
    facts.extend(images.map(|image| (format!("Image {}", image.name), image.digest.clone())));
    numbered(facts.into_iter())
}

fn changes(before: &Side, after: &Side) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, old, new) in paired(&before.steps, &after.steps) {
        let old = old.and_then(|step| effects(before, step));
        // Where a step took no inventory, what it changed is unknown, not nothing.
        let (Some(old), Some(new)) = (old, new.and_then(|step| effects(after, step))) else {
            continue;
        };
        let count = |all: &Effects, effect| all.get(effect).copied().unwrap_or(0);
        let mut groups = BTreeMap::<_, Vec<String>>::new();
        for effect in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (verb, id) = effect;
            let (when, what) = match (count(&old, effect), count(&new, effect)) {
                (old, new) if old == new => continue,
                (0, _) => ("now also", id.clone()),
                (_, 0) => ("no longer", id.clone()),
                (old, new) => ("now", format!("{new} of {id} (before: {old})")),
            };
            groups.entry((when, *verb)).or_default().push(what);
        }
        lines.extend(groups.into_iter().map(|((when, verb), what)| {
            format!("Step {name} {when} {verb} {}", listed(what, NAMES_SHOWN))
        }));
    }
    lines
}

/// How often a step did each thing: a verb and what it applies to.
type Effects = BTreeMap<(&'static str, String), usize>;

fn effects(side: &Side, step: &Step) -> Option<Effects> {
    let mut effects = Effects::new();
    for change in &step.inventory.as_ref()?.changes {
        let id = side.id(&change.id);
        let effect = match (change.change, change.generation) {
            (ChangeKind::Created, _) => ("creates", id),
            (ChangeKind::Removed, _) => ("removes", id),
            // Controllers move other objects' generations a varying number of times.
            (ChangeKind::Changed, Some(generation)) if change.id.kind() == "crd" => {
                ("changes", format!("{id} to generation {generation}"))
            }
            (ChangeKind::Changed, _) => ("changes", id),
        };
        *effects.entry(effect).or_default() += 1;
    }
    Some(effects)
}
