//! A step on a release, with the state that it started from.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::finding::Facts;
use crate::manifest::{Declared, Installation};
use crate::record::Operation;

/// Two versions were put to the same test if they were in the same situation.
#[derive(Clone, Debug, PartialEq)]
pub struct Situation {
    /// All that was done to the release on this cluster, up to and with this step.
    pub operations: Vec<Operation>,
    /// The release was installed while the user changed the cluster.
    pub has_user_changes: bool,
    /// Every step on the release so far was with this version.
    pub is_of_one_version: bool,
}

/// The situation that each release is in, and the version that it last had.
#[derive(Clone, Default)]
pub struct Situations(BTreeMap<Installation, (Arc<Declared>, Situation)>);

impl Situations {
    /// `None` for a step that is not a package's.
    pub fn enter(&mut self, facts: &Facts) -> Option<Situation> {
        let Some(step) = facts.package else {
            let all = self.0.values_mut();
            all.for_each(|(_, it)| it.has_user_changes |= !facts.changes.is_empty());
            return None;
        };
        let start = || Situation {
            operations: Vec::new(),
            has_user_changes: false,
            is_of_one_version: true,
        };
        let entry = self.0.entry(step.declared.installation.clone());
        let (last, situation) = entry.or_insert_with(|| (step.declared.clone(), start()));
        situation.is_of_one_version &= last.is_same_version(&step.declared);
        situation.operations.push(step.operation);
        *last = step.declared.clone();
        Some(situation.clone())
    }
}
