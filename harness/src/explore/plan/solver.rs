//! Finds values under which a condition holds.

use std::collections::BTreeSet;

use serde_json::Value;

use super::samples::{sample, suffixed};
use super::satisfy::satisfying;
use super::watchlist::Watchlist;
use crate::explore::model::Model;
use crate::explore::reader::{Condition, NEVER, Role};
use crate::explore::values::{Configuration, Key, Segment, Setting, Trust, is_truthy, nested};

const MAX_GUESSES: usize = 60;
/// What is filled in may open a branch that needs more.
const MAX_ROUNDS: usize = 4;

/// A condition, and whether it is to hold.
type Goal<'c> = (&'c Condition, bool);

pub struct Solver<'a> {
    pub model: &'a Model,
    /// The keys that a template prints though they are empty, each where it does.
    needs: Watchlist<'a, Need<'a>>,
    refusals: Watchlist<'a, ()>,
}

struct Need<'a> {
    key: &'a Key,
    is_required: bool,
}

impl<'a> Solver<'a> {
    pub fn new(model: &'a Model) -> Self {
        let (reading, none) = (&model.reading, Configuration::default());
        let mut needs = Vec::new();
        for (key, uses) in &reading.uses {
            let is_filled = key.is_settable() && !is_missing(key.get(&model.base));
            let mut guards = Vec::new();
            for it in uses
                .iter()
                .filter(|it| !is_filled && it.site.guard != NEVER)
            {
                let (guard, is_required) = (&it.site.guard, it.role == Role::Required);
                let is_printed = matches!(
                    it.role,
                    Role::Printed | Role::Templated | Role::Indented | Role::Number
                );
                // What the chart prints empty by default, or only if it is not, is no need.
                let is_needed = is_required
                    || is_printed
                        && guard.holds(&none, &model.base) != Some(true)
                        && !guard.keys().any(|it| it == key);
                if is_needed && !guards.contains(&guard) {
                    guards.push(guard);
                    needs.push((guard, Need { key, is_required }));
                }
            }
        }
        Self {
            model,
            needs: Watchlist::new(needs),
            refusals: Watchlist::new(reading.refusals.iter().map(|it| (&it.guard, ())).collect()),
        }
    }

    /// Adds to `start`, and changes none of its settings.
    pub fn solve(&self, goal: &Condition, start: &Configuration) -> Option<Configuration> {
        self.search(vec![(goal, true)], Vec::new(), start.clone(), &mut {
            MAX_GUESSES
        })
    }

    /// Steers around `fail`, and gives what `required` asks for. With `fills_all`, also what a
    /// template would print empty. `None` if the chart refuses it whatever is added.
    pub fn complete(
        &self,
        mut found: Configuration,
        goal: &Condition,
        fills_all: bool,
    ) -> Option<Configuration> {
        let base = &self.model.base;
        for _ in 0..MAX_ROUNDS {
            let before = found.clone();
            for (when, need) in self.needs.touched_by(&before) {
                if (need.is_required || fills_all)
                    && is_missing(found.outline(need.key, base).as_deref())
                    && when.holds(&found, base) == Some(true)
                {
                    let mut filled = found.clone();
                    let is_set = self
                        .set(&mut filled, need.key, sample(self.model, need.key))
                        .is_some();
                    if is_set && goal.holds(&filled, base) != Some(false) {
                        found = filled;
                    }
                }
            }
            if let Some(refusal) = self.refusal_of(&found) {
                let goals = vec![(refusal, false), (goal, true)];
                found = self.search(goals, Vec::new(), found, &mut { MAX_GUESSES })?;
            }
            if found == before {
                return Some(found);
            }
        }
        self.refusal_of(&found).is_none().then_some(found)
    }

    /// Whoever sets `metrics.port` has turned on `metrics.enabled`, whether or not a template asks.
    pub fn with_parents_on(&self, mut found: Configuration, goal: &Condition) -> Configuration {
        let base = &self.model.base;
        let parents = found
            .settings
            .keys()
            .flat_map(|key| (1..key.len()).map(|len| key.prefix(len)));
        for switch in BTreeSet::from_iter(
            parents.flat_map(|it| ["enabled", "enable"].map(|name| it.field(name))),
        ) {
            if switch.get(base) == Some(&false.into())
                && let Some(on) = found.with(&Configuration::of(
                    &switch,
                    Setting::new(true, Trust::Offered),
                ))
                && goal.holds(&on, base) != Some(false)
            {
                found = on;
            }
        }
        found
    }

    /// The condition of a `fail` that it runs into.
    pub fn refusal_of(&self, configuration: &Configuration) -> Option<&'a Condition> {
        let mut conditions = self.refusals.touched_by(configuration).map(|it| it.0);
        conditions.find(|it| it.holds(configuration, &self.model.base) == Some(true))
    }

    /// `kept` are the tests that are met so far, and must stay so.
    fn search<'c>(
        &self,
        mut goals: Vec<Goal<'c>>,
        mut kept: Vec<Goal<'c>>,
        mut found: Configuration,
        guesses: &mut usize,
    ) -> Option<Configuration> {
        let (base, mut open) = (&self.model.base, Vec::new());
        while let Some(goal @ (condition, wanted)) = goals.pop() {
            match condition {
                Condition::Not(inner) => goals.push((inner, !wanted)),
                Condition::All(parts, _) if wanted => {
                    goals.extend(parts.iter().rev().map(|it| (it, true)))
                }
                Condition::All(..) => open.push(goal),
                _ => {
                    kept.push(goal);
                    if condition.holds(&found, base) == Some(!wanted) {
                        self.meet(condition, wanted, &mut found)?;
                        let is_met = |(it, wanted): &Goal| it.holds(&found, base) != Some(!wanted);
                        kept.iter().all(is_met).then_some(())?;
                    }
                }
            }
        }
        let Some((Condition::All(parts, _), _)) = open.pop() else {
            return Some(found);
        };
        // One part is to fail: best one that does already, and least one that cannot be told.
        let mut ways = Vec::from_iter(parts.iter().rev());
        ways.sort_by_cached_key(|it| it.holds(&found, base).map_or(2, u8::from));
        ways.into_iter().find_map(|part| {
            *guesses = guesses.checked_sub(1)?;
            let goals = open.iter().copied().chain([(part, false)]);
            self.search(goals.collect(), kept.clone(), found.clone(), guesses)
        })
    }

    fn meet(&self, atom: &Condition, wanted: bool, found: &mut Configuration) -> Option<()> {
        match atom {
            Condition::Under(circumstance) if wanted => found
                .circumstances
                .insert(circumstance.clone())
                .then_some(()),
            Condition::Is(key, test) if !found.settings.contains_key(key) => {
                let current = found.value(key, &self.model.base).map(|it| it.into_owned());
                self.set(
                    found,
                    key,
                    satisfying(self.model, key, test, wanted, current.unwrap_or_default()),
                )
            }
            _ => None,
        }
    }

    /// A key with an item is set in each entry of its list, which is made up if it has none.
    pub fn set(
        &self,
        configuration: &mut Configuration,
        key: &Key,
        setting: Setting,
    ) -> Option<()> {
        let (list, model) = (key.settable(), self.model);
        model
            .charts
            .all
            .iter()
            .all(|it| it.key != list)
            .then_some(())?;
        if list == *key {
            configuration.settings.insert(list, setting);
            return Some(());
        }
        let is_ranged = [Role::List, Role::Map]
            .iter()
            .any(|it| model.reading.has_role(&list, *it));
        let current = configuration
            .value(&list, &model.base)
            .filter(|it| is_truthy(it));
        let trust = configuration
            .settings
            .get(&list)
            .map_or(Trust::Type, |it| it.trust);
        let mut whole = current.map_or_else(
            || sample(model, &list),
            |it| Setting::new(it.into_owned(), trust),
        );
        let entries: Vec<&mut Value> = match &mut whole.value {
            Value::Array(items) if is_ranged => items.iter_mut().collect(),
            Value::Object(map) if is_ranged => map.values_mut().collect(),
            _ => return None,
        };
        let path: &[Segment] = &key.segments()[list.len() + 1..];
        for (index, entry) in entries.into_iter().enumerate() {
            nested(entry, path, &suffixed(&setting.value, &index.to_string()));
        }
        whole.trust = whole.trust.min(setting.trust).min(Trust::Type);
        configuration.settings.insert(list, whole);
        Some(())
    }
}

/// As `required` sees it.
fn is_missing(value: Option<&Value>) -> bool {
    value.is_none_or(|it| it.is_null() || it == "")
}
