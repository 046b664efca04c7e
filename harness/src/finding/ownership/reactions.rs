//! What a package's controllers did because of the user's objects. A cluster without those
//! objects would not have it, and it may stay for as long as they do.

use std::collections::BTreeMap;

use super::user_edits::UserEdits;
use crate::kube::{Change, Id, Object, Snapshot};

#[derive(Clone, Default)]
pub struct Reactions {
    pub changes: UserEdits,
    /// Each object that names one of the user's, and that one.
    made_for: BTreeMap<Id, Id>,
}

impl Reactions {
    /// Records an object that a controller created, if it or its owner names one of `users`.
    pub fn add_if_made_for(&mut self, created: &Change, users: &[&Id], now: &Snapshot) {
        self.made_for.remove(&created.id);
        let Some(object) = now.get(&created.id) else {
            return;
        };
        let inherited = now.owners_of(object).find_map(|it| self.made_for(&it.id));
        let named = || users.iter().copied().find(|user| names(object, user));
        if let Some(user) = inherited.or_else(named).cloned() {
            self.made_for.insert(created.id.clone(), user);
            self.changes.add(created);
        }
    }

    pub fn made_for(&self, id: &Id) -> Option<&Id> {
        self.made_for.get(id)
    }
}

/// An owner reference cannot cross namespaces, and would delete the object with its owner. So many
/// controllers put the name into the object's own name, a label or an annotation.
fn names(object: &Object, user: &Id) -> bool {
    let words = |text: &str| format!("-{}-", text.replace(['.', ':'], "-"));
    let maps = ["labels", "annotations"].map(|key| object.metadata()[key].as_object());
    let mut values = maps.into_iter().flatten().flat_map(|map| map.values());
    words(object.name()).contains(&words(user.name()))
        || values.any(|it| it.as_str().and_then(|it| it.rsplit('/').next()) == Some(user.name()))
}
