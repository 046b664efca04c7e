//! Which packages `"*"` stands for.

use indexmap::IndexMap;

use super::Packages;
use crate::kube::Snapshot;
use crate::manifest::Installation;
use crate::record::Operation;
use crate::scenario::{PackageSet, Scenario};

/// The keys, in the order in which to act on them.
pub fn resolve(
    operation: Operation,
    set: &PackageSet,
    packages: &Packages,
    scenario: &Scenario,
    now: &Snapshot,
) -> Vec<String> {
    if let PackageSet::Listed(keys) = set {
        return keys.clone();
    }
    let mut versions: IndexMap<Installation, Vec<&String>> = IndexMap::new();
    for (key, package) in &scenario.packages {
        let installation = packages.fetched.installation(key, package);
        versions.entry(installation).or_default().push(key);
    }
    // An install that failed has left no revision.
    let current = |installation: &Installation| {
        let keys = versions.get(installation)?;
        let deployed = packages.releases.deployed(installation).map(|it| &it.key);
        deployed.or(keys.first().copied()).cloned()
    };
    let installed = packages.releases.oldest_first().filter(|installation| {
        current(installation).is_some_and(|key| packages.has_traces(&key, scenario, now))
    });
    let last = |installation| versions.get(installation)?.last().copied();
    match operation {
        Operation::Install => versions.keys().filter_map(current).collect(),
        Operation::Delete => installed.rev().filter_map(current).collect(),
        _ => installed.filter_map(last).cloned().collect(),
    }
}
