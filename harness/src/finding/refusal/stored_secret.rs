//! A chart that reads its own Secret back, and refuses what an earlier version stored.

use super::reason::Reason;
use crate::complaint::TemplateError;
use crate::finding::Facts;
use crate::kube::{Id, keys_of, value_of};

/// It renders on an empty cluster, so no value is missing. But its Secret has keys that the live one lacks.
pub(super) fn lacking_keys(error: &TemplateError, facts: &Facts) -> Option<(Id, Reason)> {
    let step = facts.redeploy().filter(|it| !it.declared.fails_to_render)?;
    let said = error.on_one_line();
    let lacking = step
        .declared
        .manifests
        .values()
        .filter(|it| it.id.kind() == "secret")
        .filter_map(|secret| {
            let live = facts.before.snapshot.get(&secret.id)?;
            let mut keys =
                Vec::from_iter(keys_of(secret).filter(|it| value_of(live, it).is_none()));
            let is_named = keys.iter().any(|it| said.contains(it));
            keys.retain(|it| {
                if is_named {
                    said.contains(it)
                } else {
                    error.keys().is_empty()
                }
            });
            (!keys.is_empty()).then_some((is_named, &secret.id, keys))
        });
    let (_, id, keys) = lacking.max_by_key(|it| it.0)?;
    let keys = keys.into_iter().map(str::to_owned).collect();
    Some((id.clone(), Reason::LacksKeys(keys, error.clone())))
}
