//! `crds: GLOB`.

use std::sync::Arc;

use super::objects::found_in_words;
use super::{CheckError, lookup, verdict_of};
use crate::model::{IdPattern, Object, PackageCrd, Snapshot, Verdict, listed};
use crate::scenario::{Count, CrdsCheck};

pub fn matching<'a>(
    check: &CrdsCheck,
    snapshot: &'a Snapshot,
) -> Result<Vec<&'a Arc<Object>>, CheckError> {
    let all = lookup::store(snapshot, "crd")?.objects.values();
    Ok(all
        .filter(|crd| IdPattern::any_matches(&check.globs, crd.name()))
        .collect())
}

pub fn judge(
    check: &CrdsCheck,
    package_crds: &[PackageCrd],
    snapshot: &Snapshot,
) -> Result<Verdict, CheckError> {
    let found = matching(check, snapshot)?;
    let seen = found_in_words(found.iter().map(|crd| crd.name()));
    let mut mismatches = Vec::new();
    if !check.count.unwrap_or(Count::AtLeast(1)).admits(found.len()) {
        mismatches.push(seen.clone());
    }
    for (name, wanted) in &check.generations {
        match found
            .iter()
            .find(|crd| crd.name() == name)
            .and_then(|crd| crd.generation())
        {
            None => mismatches.push(format!("{name} is not among them")),
            Some(generation) if generation == *wanted => {}
            Some(generation) => mismatches.push(format!(
                "{name} is at generation {generation}, not {wanted}"
            )),
        }
    }
    if let Some(package) = &check.matches {
        let fitting: Vec<_> = package_crds
            .iter()
            .filter(|crd| IdPattern::any_matches(&check.globs, crd.name()))
            .collect();
        if fitting.is_empty() {
            return Err(CheckError::Invalid(format!(
                "the package {package} has no CRD that fits"
            )));
        }
        mismatches.extend(
            fitting
                .iter()
                .filter_map(|crd| crd.describe_mismatch(snapshot)),
        );
    }
    Ok(verdict_of(mismatches, || {
        if check.generations.is_empty() {
            return seen;
        }
        let at = found
            .iter()
            .map(|crd| format!("{} at {}", crd.name(), crd.generation().unwrap_or_default()));
        format!("found {}: {}", found.len(), listed(at, 10))
    }))
}

pub fn expectation(check: &CrdsCheck) -> String {
    let globs = listed(&check.globs, 6);
    let mut parts = vec![match check.count {
        Some(Count::Exactly(0)) => format!("no CRD matches {globs}"),
        Some(Count::Exactly(1)) => format!("1 CRD matches {globs}"),
        Some(count) => format!("{count} CRDs match {globs}"),
        None => format!("CRDs match {globs}"),
    }];
    if !check.generations.is_empty() {
        let at = check
            .generations
            .iter()
            .map(|(name, generation)| format!("{name} at generation {generation}"));
        parts.push(format!("with {}", listed(at, 8)));
    }
    parts.extend(
        check
            .matches
            .as_ref()
            .map(|package| format!("as the package {package} defines them")),
    );
    parts.join(", ")
}
