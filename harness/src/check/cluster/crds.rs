//! `crds: GLOB`.

use std::sync::Arc;

use crate::check::subject::{Scope, State, Subject, state_of};
use crate::check::verdict::{describe_found, optional_list, verdict_of};
use crate::check::{CheckError, Result, lookup};
use crate::kube::{IdPattern, Object, PackageCrd, Snapshot};
use crate::record::Verdict;
use crate::scenario::{Count, CrdsCheck};
use crate::wording::listed;

impl Subject for CrdsCheck {
    fn scope(&self) -> Scope<'_> {
        Scope {
            kind: "crd",
            ..Scope::default()
        }
    }

    fn expectation(&self) -> String {
        let globs = listed(&self.globs, 6);
        let count = match self.count {
            Some(Count::Exactly(0)) => format!("no CRD matches {globs}"),
            Some(Count::Exactly(1)) => format!("1 CRD matches {globs}"),
            Some(count) => format!("{count} CRDs match {globs}"),
            None => format!("CRDs match {globs}"),
        };
        let generations = self.generations.iter();
        let generations = generations.map(|(name, n)| format!("{name} at generation {n}"));
        let mut text = count + &optional_list(", with ", generations, 8);
        if let Some(package) = &self.matches {
            text += &format!(", as the package {package} defines them");
        }
        text
    }

    fn judge(&self, snapshot: &Snapshot, packaged: &[PackageCrd]) -> Result<Verdict> {
        let found = matching(self, snapshot)?;
        let seen = describe_found(found.iter().map(|crd| crd.name()));
        let mut mismatches = Vec::new();
        if !self.count.unwrap_or(Count::AtLeast(1)).admits(found.len()) {
            mismatches.push(seen.clone());
        }
        for (name, wanted) in &self.generations {
            let crd = found.iter().find(|crd| crd.name() == name);
            match crd.and_then(|crd| crd.generation()) {
                None => mismatches.push(format!("{name} is not among them")),
                Some(n) if n == *wanted => {}
                Some(n) => mismatches.push(format!("{name} is at generation {n}, not {wanted}")),
            }
        }
        if let Some(package) = &self.matches {
            let fits = |crd: &&PackageCrd| IdPattern::any_matches(&self.globs, crd.name());
            let fitting = || packaged.iter().filter(fits);
            if fitting().next().is_none() {
                let why = format!("the package {package} has no CRD that fits");
                return Err(CheckError::Invalid(why));
            }
            mismatches.extend(fitting().filter_map(|crd| crd.describe_mismatch(snapshot)));
        }
        let at =
            |crd: &&Arc<Object>| format!("{} at {}", crd.name(), crd.generation().unwrap_or(0));
        Ok(verdict_of(mismatches, || match self.generations.len() {
            0 => seen,
            _ => describe_found(found.iter().map(at)),
        }))
    }

    fn state(&self, snapshot: &Snapshot) -> Result<State> {
        matching(self, snapshot).map(state_of)
    }

    fn selects(&self, crd: &Object) -> bool {
        IdPattern::any_matches(&self.globs, crd.name())
    }

    fn admits(&self, count: usize) -> Option<bool> {
        let only_counts = self.generations.is_empty() && self.matches.is_none();
        only_counts.then(|| self.count.is_none_or(|wanted| wanted.admits(count)))
    }
}

fn matching<'a>(check: &CrdsCheck, snapshot: &'a Snapshot) -> Result<Vec<&'a Arc<Object>>> {
    let all = lookup::store(snapshot, "crd")?.objects.values();
    Ok(all.filter(|crd| check.selects(crd)).collect())
}
