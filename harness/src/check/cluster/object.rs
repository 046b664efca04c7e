//! `object: KIND/NAME`.

use std::sync::Arc;

use crate::check::subject::{Scope, State, Subject, state_of};
use crate::check::verdict::verdict_of;
use crate::check::{Result, absence, lookup, matchers};
use crate::kube::manager::is_users_tool;
use crate::kube::{Object, PackageCrd, Snapshot, why_terminating};
use crate::record::Verdict;
use crate::scenario::ObjectCheck;

impl Subject for ObjectCheck {
    fn scope(&self) -> Scope<'_> {
        Scope {
            kind: &self.object.kind,
            namespace: self.object.namespace.as_deref(),
            object: Some(&self.object),
            admits_none: self.absent,
            reads_crds: self.matchers.ready.is_some(),
        }
    }

    fn expectation(&self) -> String {
        format!("{} {}", lookup::describe(&self.object), wanted(self))
    }

    fn judge(&self, snapshot: &Snapshot, _: &[PackageCrd]) -> Result<Verdict> {
        let found = lookup::named(snapshot, &self.object)?;
        Ok(match found.first() {
            None => {
                let (kind, name) = (&self.object.kind, Some(&*self.object.name));
                let remark =
                    absence::explain(snapshot, kind, self.object.namespace.as_deref(), name)?;
                Verdict::new(self.absent, format!("it does not exist{remark}"))
            }
            Some(object) if self.absent && object.terminating_since().is_some() => {
                Verdict::new(false, format!("{} {}", object.id, why_terminating(object)))
            }
            Some(object) if self.absent => Verdict::new(false, format!("{} exists", object.id)),
            Some(object) => {
                let mismatches =
                    |o: &&Arc<Object>| matchers::mismatches(&self.matchers, o, snapshot);
                verdict_of(found.iter().flat_map(mismatches).collect(), || {
                    let caveat = matchers::caveat(&self.matchers, &found, snapshot);
                    format!("{} {}{caveat}", object.id, wanted(self))
                })
            }
        })
    }

    /// A Job that has failed stays so, unless a controller of its own makes it anew.
    fn is_lost(&self, snapshot: &Snapshot) -> bool {
        let mut conditions = self.matchers.condition.iter();
        let must_complete = self.matchers.ready == Some(true)
            || conditions.any(|it| it.kind == "Complete" && it.status == "True");
        let has_failed_for_good = |job: &&Arc<Object>| {
            job.id.kind() == "job"
                && job.is("Failed")
                && job.owners().is_empty()
                && job.creator().is_some_and(is_users_tool)
        };
        must_complete
            && lookup::named(snapshot, &self.object)
                .is_ok_and(|all| all.iter().any(has_failed_for_good))
    }

    fn state(&self, snapshot: &Snapshot) -> Result<State> {
        lookup::named(snapshot, &self.object).map(state_of)
    }

    fn selects(&self, object: &Object) -> bool {
        let namespace = self.object.namespace.as_deref();
        object.name() == self.object.name && lookup::is_selected(object, namespace, None)
    }

    fn rejects(&self, object: &Object, now: &Snapshot) -> bool {
        !matchers::mismatches(&self.matchers, object, now).is_empty()
    }

    fn admits(&self, _: usize) -> Option<bool> {
        Some(!self.absent)
    }
}

fn wanted(check: &ObjectCheck) -> String {
    match check.absent {
        true => "is absent".into(),
        _ if check.matchers.is_empty() => "exists".into(),
        _ => matchers::expectation(&check.matchers, &check.object.kind),
    }
}
