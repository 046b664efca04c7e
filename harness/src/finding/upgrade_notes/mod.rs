//! What two versions' manifests say that an upgrade changes for users.

mod objects;
#[cfg(test)]
mod tests;
mod versions;

use super::rules::upgrade::data_stranded;
use super::rules::versions::{
    crd_breaking_change, pod_security_regressed, rbac_grows, service_port_changed,
};
use super::{Rule, Version};
use crate::manifest::Declared;
use crate::record::{Compared, NoteKind, Upgrade, UpgradeNote, UpgradeNotes};

/// What these find is a note too, whether or not it is a fault.
const RULES: [(&Rule, NoteKind); 5] = [
    (&data_stranded::RULE, NoteKind::Storage),
    (&service_port_changed::RULE, NoteKind::ServicePort),
    (&crd_breaking_change::RULE, NoteKind::Crd),
    (&pod_security_regressed::RULE, NoteKind::PodSecurity),
    (&rbac_grows::RULE, NoteKind::Rights),
];

pub fn upgrade_between(old: &Declared, new: &Declared) -> Upgrade {
    Upgrade {
        release: new.installation.release.clone(),
        from: old.version.clone(),
        to: new.version.clone(),
    }
}

pub fn of_manifests(old: &Version, new: &Version) -> UpgradeNotes {
    let mut notes = versions::notes(old.declared, new.declared);
    for (rule, kind) in RULES {
        let drafts = rule.judge_versions(old, new).into_iter().flatten();
        notes.extend(drafts.filter(|it| !it.subjects.is_empty()).map(|draft| {
            let text = draft.text();
            UpgradeNote {
                details: text.evidence,
                ..UpgradeNote::new(kind, text.message, draft.subjects)
            }
        }));
    }
    notes.extend(objects::notes(old.declared, new.declared));
    UpgradeNotes {
        upgrade: upgrade_between(old.declared, new.declared),
        compared: Compared::Manifests,
        notes,
    }
}
