//! Judges rendered manifests, with no walk and no cluster.

use super::{Draft, Judge, RULES, Rule, Version};
use crate::kube::{Object, Snapshot};
use crate::manifest::Declared;

/// What the rules on one version's manifests find, in the order of [`RULES`].
pub fn judge_render(declared: &Declared) -> Vec<(&'static Rule, Draft)> {
    let version = alone(declared);
    raised(|judge| match judge {
        Judge::Manifests(judge) => judge(&version),
        _ => None,
    })
}

/// What the rules on two versions' manifests find.
pub fn judge_renders(old: &Declared, new: &Declared) -> Vec<(&'static Rule, Draft)> {
    let (old, new) = (alone(old), alone(new));
    raised(|judge| match judge {
        Judge::Versions(judge) => judge(&old, &new),
        _ => None,
    })
}

/// As if it were installed on an empty cluster. An install makes no test's objects.
fn alone(declared: &Declared) -> Version<'_> {
    let installed = declared.manifests.values().filter(|it| !it.is_test());
    let objects = installed.map(|it| Object::from_manifest(it.id.clone(), it.body.clone()));
    Version::new(declared, Snapshot::from_iter(objects))
}

fn raised(ask: impl Fn(&Judge) -> Option<Vec<Draft>>) -> Vec<(&'static Rule, Draft)> {
    let drafts = RULES.iter().flat_map(|&rule| {
        let drafts = ask(&rule.judge).into_iter().flatten();
        drafts.map(move |draft| (rule, draft))
    });
    drafts.filter(|(_, it)| !it.subjects.is_empty()).collect()
}
