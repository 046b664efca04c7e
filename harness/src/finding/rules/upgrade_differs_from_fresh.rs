use std::collections::BTreeSet;

pub use crate::finding::comparison::{Ignored, NormalizedState};
use crate::finding::rule::{Draft, Resolution, Rule};
use crate::model::HookPhase::{PostInstall, PostUpgrade, PreInstall, PreUpgrade};
use crate::model::{Id, Severity, counted, differences, listed};

pub const ID: &str = "upgrade-differs-from-fresh";

/// The facts of one step cannot show this, so the walk calls [`judge`] once it has two clusters.
pub static RULE: Rule = Rule {
    id: ID,
    severity: Severity::Warning,
    summary: "`compareFresh` saw other objects or node labels than a fresh install has",
    example: "Version 1 of an operator creates a ConfigMap that version 2 neither needs nor deletes. Only upgraded \
              clusters have it.",
    advice: "Users who upgrade do not get what new users get. Have the new version add what is missing and remove \
             what the old one made, or list a harmless difference under `compareFresh: {ignore: [...]}`.",
    preventable_by: &[PreUpgrade, PostUpgrade, PreInstall, PostInstall],
    resolution: Resolution::Comparison {
        when: "a later `compareFresh` finds that it agrees",
        recheck,
    },
    ..Rule::DEFAULTS
};

/// `None` if the two agree.
pub fn judge(
    upgraded: &NormalizedState,
    fresh: &NormalizedState,
    ignored: &Ignored,
) -> Option<Draft> {
    let mut lines = Vec::new();
    let ids: BTreeSet<&Id> = upgraded.0.keys().chain(fresh.0.keys()).collect();
    let counts = |id: &&Id| !ignored.covers(id) && !ignored.edits.covers_object(id);
    for id in ids.into_iter().filter(counts) {
        let line = match (upgraded.0.get(id), fresh.0.get(id)) {
            (Some(old), Some(new)) => {
                let mut found = differences(old, new);
                found.retain(|difference| {
                    let path = difference.path();
                    !ignored.edits.covers_field(id, &path)
                        && !ignored.random_fields.contains(&(id.clone(), path))
                });
                let Some(first) = found.first() else { continue };
                let first = first.describe("after the upgrade", "when fresh");
                format!("{id} differs in {}; {first}", counted(found.len(), "field"))
            }
            (Some(_), None) => format!("{id} is there only after the upgrade"),
            (None, _) => format!("{id} is there only after a fresh install"),
        };
        lines.push((id, line));
    }
    (!lines.is_empty()).then(|| draft(lines))
}

/// A subject that the later comparison ignored is not known to agree.
fn recheck(differing: &[Id], ignored: &Ignored, open: &Draft) -> Draft {
    let lines = open.subjects.iter().zip(open.evidence.iter().cloned());
    draft(lines.filter(|(id, _)| differing.contains(id) || ignored.covers(id)))
}

/// Each subject has one line of evidence.
fn draft<'a>(lines: impl IntoIterator<Item = (&'a Id, String)>) -> Draft {
    let (subjects, evidence): (Vec<_>, Vec<_>) = lines.into_iter().unzip();
    let ids = listed(&subjects, 5);
    let message = format!("The upgraded cluster and a fresh install differ in {ids}.");
    Draft::new(subjects, message, evidence)
}
