//! Judges rendered manifests, with no walk and no cluster.

use super::{Draft, Judge, RULES, Rule, Version};
use crate::manifest::Declared;

/// What the rules on one version's manifests find, in the order of [`RULES`].
pub fn judge_render(declared: &Declared) -> Vec<(&'static Rule, Draft)> {
    let version = Version::alone(declared);
    raised(|rule| match rule.judge {
        Judge::Manifests(judge) => judge(&version),
        _ => None,
    })
}

/// What the rules on two versions' manifests find.
pub fn judge_renders(old: &Declared, new: &Declared) -> Vec<(&'static Rule, Draft)> {
    let (old, new) = (Version::alone(old), Version::alone(new));
    raised(|rule| rule.judge_versions(&old, &new))
}

fn raised(ask: impl Fn(&Rule) -> Option<Vec<Draft>>) -> Vec<(&'static Rule, Draft)> {
    let drafts = RULES.iter().flat_map(|&rule| {
        let drafts = ask(rule).into_iter().flatten();
        drafts.map(move |draft| (rule, draft))
    });
    drafts.filter(|(_, it)| !it.subjects.is_empty()).collect()
}
