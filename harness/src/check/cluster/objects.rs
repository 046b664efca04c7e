//! `objects: KIND`.

use std::sync::Arc;

use crate::check::subject::{Scope, State, Subject, state_of};
use crate::check::verdict::{describe_found, optional, verdict_of};
use crate::check::{Result, absence, lookup, matchers};
use crate::kube::{Object, PackageCrd, Snapshot};
use crate::record::Verdict;
use crate::scenario::ObjectsCheck;

impl Subject for ObjectsCheck {
    fn scope(&self) -> Scope<'_> {
        Scope {
            kind: &self.kind,
            namespace: self.namespace.as_deref(),
            object: None,
            admits_none: self.matchers.is_empty()
                && self.count.is_some_and(|count| count.admits(0)),
            reads_crds: self.matchers.ready.is_some(),
        }
    }

    fn expectation(&self) -> String {
        let (kind, place) = (&self.kind, lookup::place(self.namespace.as_deref()));
        let selector = optional(" with ", self.selector.as_ref());
        let which = format!("{kind}{place}{selector}");
        let each = (!self.matchers.is_empty()).then(|| matchers::expectation(&self.matchers, kind));
        match self.count {
            Some(n) => format!("the count of {which} is {n}") + &optional(", and each ", each),
            None => format!("each of the {which} {}", each.unwrap_or("exists".into())),
        }
    }

    fn judge(&self, snapshot: &Snapshot, _: &[PackageCrd]) -> Result<Verdict> {
        let found = selected(self, snapshot)?;
        let mut seen = describe_found(found.iter().map(|object| object.name()));
        if found.is_empty() {
            seen += &absence::explain(snapshot, &self.kind, self.namespace.as_deref(), None)?;
            if !self.matchers.is_empty() {
                let seen = format!("{seen}, and a check on every one needs at least one");
                return Ok(Verdict::new(false, seen));
            }
        } else if let Some(ambiguity) = absence::ambiguity(snapshot, &self.kind) {
            seen += &format!("; {ambiguity}, and only the first was judged");
        }
        if self.count.is_some_and(|count| !count.admits(found.len())) {
            return Ok(Verdict::new(false, seen));
        }
        let mismatches = found.iter().flat_map(|object| {
            let lines = matchers::mismatches(&self.matchers, object, snapshot).into_iter();
            lines.map(|line| format!("{}: {line}", object.id))
        });
        Ok(verdict_of(mismatches.collect(), || {
            seen + &matchers::caveat(&self.matchers, &found, snapshot)
        }))
    }

    fn state(&self, snapshot: &Snapshot) -> Result<State> {
        selected(self, snapshot).map(state_of)
    }

    fn selects(&self, object: &Object) -> bool {
        lookup::is_selected(object, self.namespace.as_deref(), self.selector.as_ref())
    }

    fn rejects(&self, object: &Object, now: &Snapshot) -> bool {
        !matchers::mismatches(&self.matchers, object, now).is_empty()
    }

    fn admits(&self, count: usize) -> Option<bool> {
        Some(self.count.is_none_or(|wanted| wanted.admits(count)))
    }
}

fn selected<'a>(check: &ObjectsCheck, snapshot: &'a Snapshot) -> Result<Vec<&'a Arc<Object>>> {
    let (namespace, selector) = (check.namespace.as_deref(), check.selector.as_ref());
    lookup::objects(snapshot, &check.kind, namespace, selector)
}
