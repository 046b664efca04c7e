//! Sorts what a delete left into categories, so that only one rule reports each thing.

use std::collections::BTreeSet;

use crate::finding::rules::prelude::*;
use crate::kube::Leftover;
use crate::kube::argocd::is_tracked;
use crate::kube::backends::{missing_api_backend, missing_webhook_backends};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Kept,
    UndeclaredCrd,
    NodeState,
    Other,
}

/// What the deleted package left in this category. `None` if the step deleted no package.
pub fn leftovers(facts: &Facts, wanted: Category) -> Option<Vec<Id>> {
    let declared = facts.deleted()?;
    let items = facts.after.items.keys();
    let all = BTreeSet::from_iter(items.filter(|id| facts.owns(id)));
    let is_wanted = |id: &&Id| category(facts, id, declared, &all) == Some(wanted);
    Some(all.iter().copied().filter(is_wanted).cloned().collect())
}

/// `None` if it is terminating, points at a missing Service, or is deleted with another leftover.
fn category(facts: &Facts, id: &Id, declared: &Declared, all: &BTreeSet<&Id>) -> Option<Category> {
    let Some(object) = facts.after.object(id) else {
        return Some(Category::NodeState);
    };
    let snapshot = &facts.after.snapshot;
    let claim = &object.spec()["claimRef"];
    let (namespace, name) = (claim["namespace"].as_str(), claim["name"].as_str());
    let claim = name.map(|name| Id::new("persistentvolumeclaim", namespace, name));
    let mut owners = snapshot.owners_of(object);
    if object.terminating_since().is_some()
        || owners.any(|owner| all.contains(&owner.id))
        || claim.is_some_and(|claim| all.contains(&claim))
        || id.kind() != "crd" && !missing_webhook_backends(object, snapshot).is_empty()
        || missing_api_backend(object, snapshot).is_some()
    {
        None
    } else if why_kept(facts, object).is_some()
        || id.kind() == "namespace" && object.name() == declared.installation.namespace
    {
        Some(Category::Kept)
    } else if id.kind() == "crd" {
        Some(Category::UndeclaredCrd)
    } else {
        Some(Category::Other)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    Annotated,
    SyncOption,
    DeclaredCrd,
    Lease,
    ForTheUser,
    Namespace,
}

pub fn why_kept(facts: &Facts, object: &Object) -> Option<Kept> {
    match object.id.kind() {
        // Argo CD deletes all else that it tracks, but for the hooks that run after that.
        _ if is_tracked(object.annotations())
            && object.annotation("helm.sh/resource-policy").is_none()
            && !object.is_hook()
            && facts
                .completed(Operation::Delete)
                .is_some_and(|it| it.objects.contains(&object.id)) =>
        {
            Some(Kept::SyncOption)
        }
        _ if object.has_keep_policy() => Some(Kept::Annotated),
        "crd" if facts.ownership.was_declared(&object.id) => Some(Kept::DeclaredCrd),
        "crd" => None,
        "lease" => Some(Kept::Lease),
        _ => {
            let user = facts.ownership.reactions.made_for(&object.id)?;
            facts.after.object(user).map(|_| Kept::ForTheUser)
        }
    }
}

/// The step and the field manager that made an object. `None` if it was there before the walk.
#[derive(Clone, Debug, PartialEq)]
pub struct Made(Evidence<Option<Leftover>>);

impl Made {
    pub fn of(id: &Id, facts: &Facts) -> Self {
        Self(Evidence(facts.ownership.leftover(id)))
    }

    pub fn describe(&self, id: &Id) -> String {
        let Evidence(Some(Leftover { step, manager, .. })) = &self.0 else {
            return id.to_string();
        };
        let by = manager.as_ref().map(|manager| format!(" by {manager}"));
        format!("{id}, made{} in the step {step:?}", by.unwrap_or_default())
    }
}
