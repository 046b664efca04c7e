//! One of the two versions, and how it is asked what a value does.

use std::collections::BTreeSet;

use serde_json::Value;

use super::effect::Effect;
use super::keys::{another_value, is_live, used_keys};
use crate::explore::ignored::other_than;
use crate::explore::model::Model;
use crate::explore::plan::Solver;
use crate::explore::reader::{ALWAYS, Condition, Role};
use crate::explore::render::{Batches, Work};
use crate::explore::request::ExploreError;
use crate::explore::values::{Configuration, Key, Setting};

/// How many ways to a key's uses are tried before it counts as having no effect.
const MAX_CONTEXTS: usize = 4;

pub struct Side<'s, 'a> {
    pub solver: &'s Solver<'s>,
    pub keys: BTreeSet<Key>,
    batches: &'s mut Batches<'a>,
    /// No render begins once this much is spent.
    limit: Work,
}

/// A value for a key. `from` takes the place of the value that the key has.
#[derive(Clone)]
pub struct Change {
    pub key: Key,
    pub from: Option<Setting>,
    pub to: Setting,
}

#[derive(Clone, Default)]
pub struct Trial {
    pub effect: Effect,
    /// Without the change, and with it.
    pub pair: [Configuration; 2],
}

impl Change {
    /// To some other value that `model` takes.
    pub fn any(key: &Key, model: &Model) -> Self {
        let to = another_value(key, model);
        // The entries of a list are made up, so they may have that value already.
        let from = (!key.is_settable()).then(|| match &to.value {
            Value::String(text) => Setting::new(format!("{text}0"), to.trust),
            other => other_than(other, key),
        });
        Self {
            key: key.clone(),
            from,
            to,
        }
    }
}

impl<'s, 'a> Side<'s, 'a> {
    pub fn new(solver: &'s Solver<'s>, batches: &'s mut Batches<'a>, limit: Work) -> Self {
        let keys = used_keys(solver.model);
        Self {
            solver,
            keys,
            batches,
            limit,
        }
    }

    pub fn model(&self) -> &'s Model {
        self.solver.model
    }

    /// Each with what it takes for a template to get to the key.
    pub fn try_all(&mut self, changes: &[Change]) -> Result<Vec<Trial>, ExploreError> {
        let mut contexts = Vec::from_iter(changes.iter().map(|it| self.pairs(it).into_iter()));
        let mut trials = vec![Trial::default(); changes.len()];
        for _ in 0..MAX_CONTEXTS {
            let mut room = self.limit.saturating_sub(self.batches.helm.spent());
            let open = trials.iter_mut().zip(&mut contexts);
            let open = open.filter(|it| matches!(it.0.effect, Effect::None | Effect::Unknown));
            let next = open.filter_map(|(trial, pairs)| Some((trial, pairs.next()?)));
            let next = Vec::from_iter(next.take_while(|(_, pair)| {
                let left = room.checked_sub(pair.iter().map(|it| self.batches.work(it)).sum());
                left.map(|it| room = it).is_some()
            }));
            self.batches.render(next.iter().flat_map(|it| &it.1))?;
            for (trial, pair) in next {
                let effect =
                    Effect::between(self.batches.get(&pair[0]), self.batches.get(&pair[1]));
                if effect != Effect::Unknown {
                    *trial = Trial { effect, pair };
                }
            }
        }
        Ok(trials)
    }

    fn pairs(&self, change: &Change) -> Vec<[Configuration; 2]> {
        let (solver, key, mut pairs) = (self.solver, &change.key, Vec::new());
        let mut start = Configuration::default();
        solver.set(&mut start, key, change.to.clone());
        let pair_under = |guard: &Condition| {
            let found = solver.solve(guard, &start);
            let found = found.or_else(|| solver.solve(guard, &Configuration::default()))?;
            let mut without = solver.complete(found.clone(), guard, true).unwrap_or(found);
            // The list that holds a key stays.
            without.settings.retain(|it, _| !it.is_within(key));
            let mut with = without.clone();
            solver.set(&mut with, key, change.to.clone())?;
            if let Some(from) = &change.from {
                solver.set(&mut without, key, from.clone())?;
            }
            // A switch that needs the key cannot be on without it.
            if solver.refusal_of(&without).is_some() && solver.refusal_of(&with).is_none() {
                without = Configuration::default();
            }
            Some([without, with])
        };
        for pair in self.guards(key, &start).into_iter().filter_map(pair_under) {
            pairs.extend((!pairs.contains(&pair)).then_some(pair));
            if pairs.len() == MAX_CONTEXTS {
                break;
            }
        }
        pairs
    }

    /// Where its value is used, then the objects and branches that it decides. What holds already comes first.
    fn guards(&self, key: &Key, start: &Configuration) -> Vec<&'s Condition> {
        let (model, reading) = (self.model(), &self.model().reading);
        let uses = reading.uses.iter().filter(|it| {
            it.0.overlaps(key)
                && (it.0.len() >= key.len() || it.1.iter().any(|it| it.role.reads_all_below()))
        });
        let printed = uses
            .flat_map(|it| it.1)
            .filter(|it| it.role != Role::Tested && is_live(it, model));
        let decided = reading
            .objects
            .iter()
            .chain(reading.branches.values().flatten());
        let decided = decided.filter(|it| it.guard.keys().any(|it| it == key));
        let mut guards = Vec::<&Condition>::new();
        for site in printed.map(|it| &it.site).chain(decided) {
            guards.extend((!guards.contains(&&site.guard)).then_some(&site.guard));
        }
        guards.sort_by_cached_key(|it| it.holds(start, &model.base) != Some(true));
        guards.truncate(4 * MAX_CONTEXTS);
        // A test whose outcome is unknown may well hold as it is.
        let first_to_fail = guards.partition_point(|it| it.holds(start, &model.base) == Some(true));
        guards.insert(first_to_fail, &ALWAYS);
        guards
    }
}
