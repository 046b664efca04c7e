//! All that the rules on manifests know of one version.

use crate::kube::{Id, Object, Snapshot};
use crate::manifest::Declared;
use crate::record::RuleId;

pub struct Version<'a> {
    pub declared: &'a Declared,
    /// The objects around it. With no cluster, those are only its own.
    pub cluster: Snapshot,
    /// The objects that render differently once `lookup` sees the cluster.
    pub looked_up: &'a [Id],
    /// As [`DryRuns`](crate::finding::DryRuns) has them.
    pub missed_lookups: &'a [(Id, Vec<String>)],
    /// Whoever checks for a rule wants even what is too common to tell others.
    pub checked_rules: &'a [RuleId],
}

impl<'a> Version<'a> {
    pub fn new(declared: &'a Declared, cluster: Snapshot) -> Self {
        Self {
            declared,
            cluster,
            looked_up: &[],
            missed_lookups: &[],
            checked_rules: &[],
        }
    }

    /// As if it were installed on an empty cluster. An install makes no test's objects.
    pub fn alone(declared: &'a Declared) -> Self {
        let installed = declared.manifests.values().filter(|it| !it.is_test());
        let objects = installed.map(|it| Object::from_manifest(it.id.clone(), it.body.clone()));
        Self::new(declared, Snapshot::from_iter(objects))
    }
}
