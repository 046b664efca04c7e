//! The configurations that are worth a render: one for each use of a key, and for each branch.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexMap;

use super::conventions::is_optional;
use super::samples::changed_sample;
use super::solver::Solver;
use crate::explore::reader::{Condition, File, NEVER, Role, Site, Use};
use crate::explore::values::{Configuration, Key, Segment, Setting, Trust, remove};

/// A name or a label is used by nearly every template, and in the same way.
const MAX_USES_OF_A_SCALAR: usize = 4;

#[derive(Clone)]
pub struct Probe {
    pub configuration: Configuration,
    /// What must still hold when other probes are rendered with it.
    pub goals: Vec<Condition>,
    /// The template that it is for.
    pub file: File,
    /// Those that it tries.
    pub keys: BTreeSet<Key>,
    pub risk: Risk,
}

/// One that is likely to fail would hide what the probes beside it show.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    Low,
    /// A switch without the values that it seems to need, or entries without an optional field.
    Bare,
    Guess,
}

struct Planner<'a> {
    solver: &'a Solver<'a>,
    probes: IndexMap<Configuration, Probe>,
    /// The last `variants` of each.
    completed: HashMap<Configuration, Vec<(Configuration, bool)>>,
}

/// In the order of the templates.
pub fn probes(solver: &Solver, has_time: impl Fn() -> bool) -> Vec<Probe> {
    let (reading, mut planner) = (
        &solver.model.reading,
        Planner {
            solver,
            probes: IndexMap::new(),
            completed: HashMap::new(),
        },
    );
    for (key, uses) in reading.uses.iter().take_while(|_| has_time()) {
        planner.try_key(key, uses);
        planner.try_without(key, uses);
    }
    for ways in reading.branches.values().take_while(|_| has_time()) {
        let none = Configuration::default();
        let is_taken = |it: &Site| it.guard.holds(&none, &solver.model.base) == Some(true);
        if !ways.iter().any(is_taken) {
            let solved = ways
                .iter()
                .filter_map(|it| Some((it, solver.solve(&it.guard, &none)?)));
            if let Some((site, found)) = solved.min_by_key(|(_, it)| it.len()) {
                planner.add(site, found, None);
            }
        }
    }
    let mut probes = Vec::from_iter(planner.probes.into_values());
    probes.sort_by_key(|it| (it.file, it.configuration.len()));
    probes
}

/// For each object that a template can make, the least that has it made.
pub fn object_probes(solver: &Solver) -> Vec<Probe> {
    let mut planner = Planner {
        solver,
        probes: IndexMap::new(),
        completed: HashMap::new(),
    };
    for site in &solver.model.reading.objects {
        if let Some(found) = solver.solve(&site.guard, &Configuration::default()) {
            planner.add(site, found, None);
        }
    }
    planner
        .probes
        .into_values()
        .filter(|it| it.risk == Risk::Low)
        .collect()
}

impl Planner<'_> {
    fn try_key(&mut self, key: &Key, uses: &[Use]) {
        let (solver, model) = (self.solver, self.solver.model);
        let is_value = |it: &&Use| it.site.guard != NEVER && it.role != Role::Tested;
        let mut chosen = Vec::from_iter(uses.iter().filter(is_value));
        if chosen.is_empty() {
            chosen.extend(uses.iter().filter(|it| it.site.guard != NEVER));
        }
        let sample = changed_sample(model, key).filter(|_| !key.is_item());
        let mut start = Configuration::default();
        sample
            .clone()
            .and_then(|it| solver.set(&mut start, key, it));
        let room = if sample.as_ref().is_some_and(Setting::spans_lines) {
            usize::MAX
        } else {
            MAX_USES_OF_A_SCALAR
        };
        chosen.sort_by_cached_key(|it| it.site.guard.holds(&start, &model.base) != Some(true));
        let (mut seen, mut guards) = (HashSet::new(), Vec::new());
        for Use { site, .. } in chosen {
            if guards.contains(&&site.guard) {
                continue;
            }
            guards.push(&site.guard);
            let found = solver.solve(&site.guard, &start);
            let found = found.or_else(|| solver.solve(&site.guard, &Configuration::default()));
            if let Some(found) =
                found.filter(|it| seen.contains(it) || seen.len() < room && seen.insert(it.clone()))
            {
                let is_compared = uses
                    .iter()
                    .any(|it| matches!(it.role, Role::Tested | Role::Other));
                let mut integer = found.clone();
                let number = integer
                    .settings
                    .get_mut(key)
                    .filter(|it| it.value.is_number() && is_compared);
                let has_integer = number.map(|it| it.is_integer = true).is_some();
                self.add(site, found, Some(key));
                if has_integer && seen.len() == 1 {
                    self.add(site, integer, Some(key));
                }
            }
        }
    }

    /// Leaves an optional field out of a list's entries, where a template uses it without asking.
    fn try_without(&mut self, key: &Key, uses: &[Use]) -> Option<()> {
        let (solver, list) = (self.solver, key.settable());
        let path = key.segments().get(list.len() + 1..)?;
        // Of a map that is passed on whole, a template may pick out a field or two.
        let (reading, map) = (&solver.model.reading, key.parent());
        let picked = BTreeSet::from_iter(reading.uses_within(&map).map(|it| it.0));
        let is_picked_out = reading.has_role(&map, Role::Dumped) && picked.len() <= 3;
        (!path.is_empty() && !path.contains(&Segment::Item)).then_some(())?;
        (is_optional(key) || is_picked_out).then_some(())?;
        let takes_for_granted = |it: &&Use| {
            !matches!(
                it.role,
                Role::Required | Role::Dumped | Role::DefaultsToTrue
            ) && (it.role != Role::Tested || is_picked_out)
                && it.site.guard != NEVER
                && it.site.guard.keys().all(|it| it != key)
        };
        let site = &uses.iter().find(takes_for_granted)?.site;
        let found = solver.solve(&site.guard, &Configuration::default())?;
        let found = solver.with_parents_on(found, &site.guard);
        let mut configuration = solver.complete(found, &site.guard, true)?;
        let own = configuration.value(&list, &solver.model.base)?.into_owned();
        // Helm would put the field back into a map that has it by default.
        (own.is_array() || configuration.settings.contains_key(&list)).then_some(())?;
        let entries = (configuration.settings.entry(list.clone()))
            .or_insert(Setting::new(own, Trust::Example));
        remove(&mut entries.value, &key.segments()[list.len()..]);
        entries.left_out = Some(key.clone());
        self.add_probe(site, configuration, Risk::Bare, Some(key));
        Some(())
    }

    fn add(&mut self, site: &Site, found: Configuration, key: Option<&Key>) {
        let holds = |it: &(Configuration, bool)| {
            site.guard.holds(&it.0, &self.solver.model.base) != Some(false)
        };
        let known = self
            .completed
            .get(&found)
            .filter(|all| !all.is_empty() && all.iter().all(holds));
        let variants = known
            .cloned()
            .unwrap_or_else(|| self.variants(found.clone(), &site.guard));
        self.completed.insert(found, variants.clone());
        for (configuration, is_bare) in variants {
            let risk = match configuration.trust() {
                _ if is_bare => Risk::Bare,
                Trust::Guess => Risk::Guess,
                _ => Risk::Low,
            };
            self.add_probe(site, configuration, risk, key);
        }
    }

    fn add_probe(
        &mut self,
        site: &Site,
        configuration: Configuration,
        risk: Risk,
        key: Option<&Key>,
    ) {
        let probe = self
            .probes
            .entry(configuration.clone())
            .or_insert_with(|| Probe {
                risk,
                configuration,
                goals: Vec::new(),
                file: site.file,
                keys: BTreeSet::new(),
            });
        if !probe.goals.contains(&site.guard) {
            probe.goals.push(site.guard.clone());
        }
        probe.keys.extend(key.cloned());
    }

    /// With all that it needs. What a switch does without that is worth knowing too, and is marked.
    fn variants(&self, found: Configuration, goal: &Condition) -> Vec<(Configuration, bool)> {
        let found = self.solver.with_parents_on(found, goal);
        let filled = self.solver.complete(found.clone(), goal, true);
        let has_only_switches =
            |it: &Configuration| it.settings.values().all(|it| it.value.is_boolean());
        let may_differ = has_only_switches(&found) && filled.as_ref() != Some(&found);
        let bare = may_differ
            .then(|| self.solver.complete(found, goal, false))
            .flatten();
        let bare = bare.filter(|it| Some(it) != filled.as_ref() && has_only_switches(it));
        Vec::from_iter(
            filled
                .map(|it| (it, false))
                .into_iter()
                .chain(bare.map(|it| (it, true))),
        )
    }
}
