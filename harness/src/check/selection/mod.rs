//! Decides in constant time whether an event can have changed a check's truth, so that a hold on
//! many objects costs only as much as its events.

use std::collections::HashSet;

use super::cluster::subject;
use super::lookup;
use crate::kube::{Delta, Id, KindKey, Object, Snapshot};
use crate::scenario::ClusterCheck;

/// The objects that a check selects, kept current event by event.
pub struct Selection<'a> {
    check: &'a ClusterCheck,
    kinds: Vec<KindKey>,
    selected: HashSet<Id>,
    /// Those of `selected` that fail a matcher.
    failing: HashSet<Id>,
}

impl<'a> Selection<'a> {
    pub fn new(check: &'a ClusterCheck, snapshot: &Snapshot) -> Self {
        let stores = lookup::stores(snapshot, subject(&check.on).scope().kind).unwrap_or_default();
        let mut selection = Self {
            check,
            kinds: stores.iter().map(|store| store.kind.key()).collect(),
            selected: HashSet::new(),
            failing: HashSet::new(),
        };
        for object in stores.iter().flat_map(|store| store.objects.values()) {
            selection.add(object, snapshot);
        }
        selection
    }

    /// Whether the check must be judged again in `now`, to which `delta` has been applied.
    pub fn may_change(&mut self, delta: &Delta, now: &Snapshot, was_true: bool) -> bool {
        let Some(object) = delta.object() else {
            let kind = subject(&self.check.on).scope().kind.to_lowercase();
            let is_relevant = match delta {
                Delta::KindStore(store) => store.kind.matches_name_or_category(&kind),
                _ => true,
            };
            if is_relevant {
                *self = Self::new(self.check, now);
            }
            return is_relevant;
        };
        let is_own_crd = object.id.kind() == "crd" && self.kinds.contains(&object.defined_kind());
        if is_own_crd && subject(&self.check.on).scope().reads_crds {
            *self = Self::new(self.check, now);
            return true;
        }
        if !self.kinds.iter().any(|kind| **kind == *object.id.kind()) {
            // A check that did not know its namespace passes once that exists.
            return !was_true && self.selected.is_empty() && object.id.kind() == "namespace";
        }
        self.failing.remove(&object.id);
        let was_selected = self.selected.remove(&object.id);
        let is_selected = matches!(delta, Delta::Put(_)) && self.add(object, now);
        (was_selected || is_selected) && self.is_true() != Some(was_true)
    }

    /// Returns whether the check selects the object.
    fn add(&mut self, object: &Object, now: &Snapshot) -> bool {
        let subject = subject(&self.check.on);
        if !subject.selects(object) {
            return false;
        }
        self.selected.insert(object.id.clone());
        if subject.rejects(object, now) {
            self.failing.insert(object.id.clone());
        }
        true
    }

    /// `None` where counting does not decide it.
    fn is_true(&self) -> Option<bool> {
        if self.selected.is_empty() || self.check.same_as.is_some() {
            return None;
        }
        let admitted = subject(&self.check.on).admits(self.selected.len())?;
        Some(admitted && self.failing.is_empty())
    }
}

#[cfg(test)]
mod tests;
