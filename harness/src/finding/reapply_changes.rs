//! Applying the same package again changed something.

use super::draft::Resolution;
use super::{Draft, Facts, Operation, Outcome};
use crate::model::manager::{FIELD_MANAGER, is_helm, is_kubectl};
use crate::model::{Change, ChangeKind, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let declared = facts.done(&[Operation::Reapply])?;
    // An operator that is still at work on the first install must not be blamed on the second.
    let is_the_applys = |change: &Change| {
        let Some(object) = facts
            .after
            .object(&change.id)
            .or(facts.before.object(&change.id))
        else {
            return false;
        };
        let is_hook = object.annotation("helm.sh/hook").is_some()
            || declared.hooks.iter().any(|hook| hook.id == change.id);
        let by_installer = change
            .manager
            .as_deref()
            .or(object.creator())
            .is_some_and(|name| {
                // A script's kubectl, unlike an operator's, is known by what it writes to.
                name == FIELD_MANAGER
                    || is_helm(name)
                    || is_kubectl(name) && declared.includes(&change.id)
            });
        let by_hook = facts.real_hooks().any(|run| run.ran_during_write(object))
            && object.owners().is_empty();
        match change.change {
            _ if is_hook => false,
            // An earlier step deleted it, and it went only now.
            ChangeKind::Removed if object.terminating_since().is_some() => false,
            ChangeKind::Changed
                if change
                    .fields
                    .iter()
                    .all(|field| field.path.starts_with("status")) =>
            {
                false
            }
            ChangeKind::Changed => by_installer || by_hook,
            ChangeKind::Created | ChangeKind::Removed => by_installer,
        }
    };
    let edits = &facts.ownership.earlier_edits;
    // Putting back what the user changed is what an apply is for.
    let beyond_edits = |change: &Change| {
        let mut change = change.clone();
        let Change { id, fields, .. } = &mut change;
        fields.retain(|field| !edits.covers_field(id, &field.path));
        (!edits.covers_object(id)).then_some(change)
    };
    let changed = facts.changes.iter().filter_map(beyond_edits);
    let changed: Vec<Change> = changed.filter(is_the_applys).collect();
    let evidence = changed.iter().map(|change| match change.change {
        ChangeKind::Created => format!("{} was created", change.id),
        ChangeKind::Removed => format!("{} was removed", change.id),
        ChangeKind::Changed => format!(
            "{} changed at {}",
            change.id,
            listed(change.fields.iter().map(|field| &field.path), 5)
        ),
    });
    let draft = (!changed.is_empty()).then(|| Draft {
        subjects: changed.iter().map(|change| change.id.clone()).collect(),
        message: format!(
            "Applying {:?} a second time changed {}: {}.",
            declared.package,
            counted(changed.len(), "object"),
            listed(changed.iter().map(|change| &change.id), 5)
        ),
        evidence: evidence.collect(),
        advice: "Look for random values and times in the templates, and keep what was generated with `lookup`. \
                 Leave out fields that a controller rewrites.",
        severity: None,
        resolution: Resolution::Nothing,
    });
    Some(draft.into_iter().collect())
}
