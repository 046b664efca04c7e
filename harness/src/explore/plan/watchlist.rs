//! Conditions, found by the keys that could change their answers.

use std::collections::{BTreeMap, BTreeSet};

use crate::explore::reader::Condition;
use crate::explore::values::{Configuration, Key};

pub struct Watchlist<'a, T> {
    entries: Vec<(&'a Condition, T)>,
    by_key: BTreeMap<Key, BTreeSet<usize>>,
}

impl<'a, T> Watchlist<'a, T> {
    pub fn new(entries: Vec<(&'a Condition, T)>) -> Self {
        let mut by_key = BTreeMap::<_, BTreeSet<_>>::new();
        for (index, (condition, _)) in entries.iter().enumerate() {
            for key in condition.keys() {
                by_key.entry(key.settable()).or_default().insert(index);
            }
        }
        Self { entries, by_key }
    }

    /// All of them, for a configuration that sets nothing.
    pub fn touched_by(
        &self,
        configuration: &Configuration,
    ) -> impl Iterator<Item = &(&'a Condition, T)> + use<'_, 'a, T> {
        let mut found = BTreeSet::new();
        for key in configuration.settings.keys() {
            let above = (1..key.len()).filter_map(|len| self.by_key.get(&key.prefix(len)));
            let within = self
                .by_key
                .range(key..)
                .take_while(|it| it.0.is_within(key));
            found.extend(above.chain(within.map(|it| it.1)).flatten());
        }
        if configuration.settings.is_empty() {
            found.extend(0..self.entries.len());
        }
        found.into_iter().map(|index: usize| &self.entries[index])
    }
}
