//! Tells in constant time whether an event can have turned a check, so that a hold on many objects
//! costs as much as its events.

use std::collections::HashSet;

use super::{Judge, lookup, matchers};
use crate::model::{Delta, Id, IdPattern, KindKey, Object, Snapshot};
use crate::scenario::{ClusterSubject, Count};

pub struct Tally<'a> {
    judge: &'a Judge<'a>,
    kinds: Vec<KindKey>,
    selected: HashSet<Id>,
    /// Those of `selected` that fail a matcher.
    failing: HashSet<Id>,
}

impl<'a> Tally<'a> {
    pub fn new(judge: &'a Judge<'a>, snapshot: &Snapshot) -> Self {
        let stores = lookup::stores(snapshot, judge.kind()).unwrap_or_default();
        let mut tally = Self {
            judge,
            kinds: stores.iter().map(|store| store.kind.key()).collect(),
            selected: HashSet::new(),
            failing: HashSet::new(),
        };
        for object in stores.iter().flat_map(|store| store.objects.values()) {
            tally.put(object);
        }
        tally
    }

    /// Whether the check must be judged again in `now`, which has taken in `delta`.
    pub fn may_turn(&mut self, delta: &Delta, now: &Snapshot, was_true: bool) -> bool {
        let Some(object) = delta.object() else {
            let is_relevant = match delta {
                Delta::KindStore(store) => store
                    .kind
                    .matches_name_or_category(&self.judge.kind().to_lowercase()),
                _ => true,
            };
            if is_relevant {
                *self = Self::new(self.judge, now);
            }
            return is_relevant;
        };
        if !self.kinds.iter().any(|kind| **kind == *object.id.kind()) {
            // A check that took its namespace for a misspelling passes once that exists.
            return !was_true && self.selected.is_empty() && object.id.kind() == "namespace";
        }
        self.failing.remove(&object.id);
        let was_selected = self.selected.remove(&object.id);
        let is_selected = matches!(delta, Delta::Put(_)) && self.put(object);
        (was_selected || is_selected) && self.is_true() != Some(was_true)
    }

    fn put(&mut self, object: &Object) -> bool {
        let (is_selected, matchers) = match &self.judge.check.on {
            ClusterSubject::Object(check) => {
                let namespace = check.object.namespace.as_deref();
                let is_it = object.name() == check.object.name
                    && lookup::is_selected(object, namespace, None);
                (is_it, Some(&check.matchers))
            }
            ClusterSubject::Objects(check) => {
                let (namespace, selector) = (check.namespace.as_deref(), check.selector.as_ref());
                let is_selected = lookup::is_selected(object, namespace, selector);
                (is_selected, Some(&check.matchers))
            }
            ClusterSubject::Crds(check) => {
                (IdPattern::any_matches(&check.globs, object.name()), None)
            }
            ClusterSubject::NodeLabels(_) => (true, None),
        };
        if is_selected {
            self.selected.insert(object.id.clone());
            if matchers.is_some_and(|all| !matchers::mismatches(all, object).is_empty()) {
                self.failing.insert(object.id.clone());
            }
        }
        is_selected
    }

    /// `None` where counting does not tell.
    fn is_true(&self) -> Option<bool> {
        if self.selected.is_empty() || self.judge.check.same_as.is_some() {
            return None;
        }
        let count = match &self.judge.check.on {
            ClusterSubject::Object(check) if check.absent == Some(true) => Some(Count::Exactly(0)),
            ClusterSubject::Object(_) => None,
            ClusterSubject::Objects(check) => check.count,
            ClusterSubject::Crds(check)
                if check.generations.is_empty() && check.matches.is_none() =>
            {
                check.count
            }
            ClusterSubject::Crds(_) | ClusterSubject::NodeLabels(_) => return None,
        };
        Some(self.failing.is_empty() && count.is_none_or(|count| count.admits(self.selected.len())))
    }
}

#[cfg(test)]
mod tests;
