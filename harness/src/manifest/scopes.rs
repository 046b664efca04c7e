//! Which kinds are namespaced. A manifest does not say, and an object's ID depends on it.

use std::collections::BTreeMap;

use crate::kube::{KindKey, Snapshot};

pub trait Scopes {
    /// `None` for a kind that is not known here.
    fn is_namespaced(&self, kind: &str) -> Option<bool>;
}

impl Scopes for BTreeMap<KindKey, bool> {
    fn is_namespaced(&self, kind: &str) -> Option<bool> {
        self.get(kind).copied()
    }
}

impl Scopes for Snapshot {
    fn is_namespaced(&self, kind: &str) -> Option<bool> {
        Some(self.store(kind)?.kind.namespaced)
    }
}
