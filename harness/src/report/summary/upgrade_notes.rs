//! What each upgrade changes for users, from all that compared its two versions.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::record::{Compared, NoteKind, Operation, Upgrade, UpgradeNote};
use crate::report::walk::Walk;

pub struct Changes<'a> {
    pub upgrade: &'a Upgrade,
    /// Those that touch the given values come first, and then the weightiest.
    pub notes: Vec<&'a UpgradeNote>,
    pub compared: Vec<Compared>,
}

impl Walk {
    /// An upgrade that is made again adds nothing.
    pub fn changes_for_users(&self) -> Vec<Changes<'_>> {
        let mut all = IndexMap::new();
        for it in &self.upgrade_notes {
            let (upgrade, notes, compared) = (&it.upgrade, Vec::new(), Vec::new());
            let changes = all.entry(upgrade).or_insert(Changes {
                upgrade,
                notes,
                compared,
            });
            if !changes.compared.contains(&it.compared) {
                changes.compared.push(it.compared);
                changes.notes.extend(&it.notes);
                changes.notes.sort_by_key(|it| rank(it));
            }
        }
        all.into_values().collect()
    }

    /// Whether a rollback went back over a major version of something that keeps data.
    pub(in crate::report) fn has_rolled_back_over_data(&self) -> bool {
        let mut notes = self.upgrade_notes.iter().flat_map(|it| &it.notes);
        self.actions()
            .any(|it| it.operation == Operation::Rollback && it.has_passed())
            && notes.any(|it| it.kind == NoteKind::StoredData)
    }
}

/// Of keys, a whole subtree matters to more users than one key, and one near the top more than a deep one.
fn rank(note: &UpgradeNote) -> impl Ord + use<> {
    let keys = note.subjects.iter().filter(|it| it.is_value());
    let depths = Vec::from_iter(keys.map(|it| it.rest().matches('.').count()));
    (
        !note.in_your_values,
        note.kind,
        Reverse(depths.len()),
        depths,
    )
}
