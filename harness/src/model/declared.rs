//! What a rendered package declares, as far as findings need to know.

use std::collections::BTreeSet;

use super::{Id, PackageCrd, PlannedHook};

/// A release in a namespace. The old and the new version of a package share it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Installation {
    pub release: String,
    pub namespace: String,
}

#[derive(Clone, Debug)]
pub struct Declared {
    /// The package's key.
    pub package: String,
    /// The step's own values. With the key, they tell one version from another.
    pub values: serde_json::Map<String, serde_json::Value>,
    pub installation: Installation,
    pub crds: Vec<PackageCrd>,
    /// Objects that are neither CRDs nor hooks.
    pub objects: BTreeSet<Id>,
    pub hooks: Vec<PlannedHook>,
}

impl Declared {
    pub fn is_same_version(&self, other: &Self) -> bool {
        (&self.package, &self.values) == (&other.package, &other.values)
    }

    pub fn has_crd(&self, id: &Id) -> bool {
        self.crds.iter().any(|crd| crd.id == *id)
    }

    pub fn includes(&self, id: &Id) -> bool {
        self.objects.contains(id)
            || self.has_crd(id)
            || self.hooks.iter().any(|hook| hook.id == *id)
    }
}
