//! A finding as its rule makes it, and what resolves it.

use std::collections::BTreeSet;

use super::{Facts, Operation, crd_not_upgraded, stale_apiservice, stale_webhook};
use crate::model::{CrdState, Id, PackageCrd, Severity};

#[derive(Clone, Debug)]
pub struct Draft {
    pub subjects: Vec<Id>,
    pub message: String,
    pub evidence: Vec<String>,
    pub advice: &'static str,
    /// `None` is the rule's own.
    pub severity: Option<Severity>,
    pub(super) resolution: Resolution,
}

/// Words a finding again, for those of its subjects that remain.
pub(super) type Restate = fn(&Facts, Vec<Id>) -> Draft;

/// What resolves a subject of a finding.
#[derive(Clone, Debug)]
pub(super) enum Resolution {
    /// It tells of something that happened.
    Nothing,
    SubjectsGone(Restate),
    ServicesBack,
    CrdsMatch(Vec<PackageCrd>),
    /// A later comparison with a fresh install.
    FreshAgrees,
}

impl Resolution {
    /// Those of `subjects` that are still at fault after the step.
    pub fn remaining(&self, subjects: &[Id], facts: &Facts) -> Vec<Id> {
        let now = facts.after;
        let keep = |remains: &dyn Fn(&Id) -> bool| {
            let remaining = subjects.iter().filter(|id| remains(id));
            remaining.cloned().collect()
        };
        match self {
            Self::Nothing | Self::FreshAgrees => subjects.to_vec(),
            Self::SubjectsGone(_) => {
                let added_since: BTreeSet<&Id> = now.added_since(facts.baseline).collect();
                keep(&|id| added_since.contains(id) || now.object(id).is_some())
            }
            Self::ServicesBack => keep(&|id| {
                now.object(id).is_some_and(|object| {
                    !stale_webhook::gone_services(object, &now.snapshot).is_empty()
                        || stale_apiservice::gone_service(object, &now.snapshot).is_some()
                })
            }),
            Self::CrdsMatch(missed) => {
                // A later version's definition is as good as the one that was missed.
                let later = facts.done(&[Operation::Upgrade]);
                let wanted = || missed.iter().chain(later.iter().flat_map(|p| &p.crds));
                keep(&|id| {
                    !wanted().any(|crd| {
                        crd.id == *id && crd.state_in(&now.snapshot) == CrdState::Matches
                    })
                })
            }
        }
    }

    pub fn restate(&self, remaining: Vec<Id>, facts: &Facts) -> Option<Draft> {
        match self {
            Self::Nothing | Self::FreshAgrees => None,
            Self::SubjectsGone(restate) => Some(restate(facts, remaining)),
            // A stale APIService is a finding by itself, so it is never resolved in part.
            Self::ServicesBack => Some(stale_webhook::draft(facts, remaining)),
            Self::CrdsMatch(missed) => {
                let crds = missed.iter().filter(|crd| remaining.contains(&crd.id));
                crd_not_upgraded::outdated(crds, &facts.after.snapshot, "", |faults| {
                    format!("Of the CRDs that were missed, {faults}.")
                })
            }
        }
    }
}
