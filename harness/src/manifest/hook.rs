//! Helm's hook annotations, and the order in which hooks run.

use serde_json::Value;

use super::Document;
use super::order::kind_rank;
use crate::model::HookPhase;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    /// Empty if one of them is unknown, since Helm then drops the object.
    pub phases: Vec<HookPhase>,
    pub weight: i64,
    pub delete_before: bool,
    pub delete_on_success: bool,
    pub delete_on_failure: bool,
}

impl Hook {
    pub(super) fn from_annotations(annotations: &Value) -> Option<Self> {
        let text = |key: &str| match annotations.get(key)? {
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        };
        let list = |key: &str| -> Option<Vec<String>> {
            let text = text(key)?.to_lowercase();
            Some(text.split(',').map(|item| item.trim().into()).collect())
        };
        let phases: Option<Vec<HookPhase>> = list("helm.sh/hook")?
            .into_iter()
            .map(|phase| serde_json::from_value(phase.into()).ok())
            .collect();
        let policies = list("helm.sh/hook-delete-policy");
        let has = |policy: &str| policies.iter().flatten().any(|given| given == policy);
        Some(Self {
            phases: phases.unwrap_or_default(),
            weight: text("helm.sh/hook-weight")
                .and_then(|weight| weight.parse().ok())
                .unwrap_or(0),
            delete_before: policies.is_none() || has("before-hook-creation"),
            delete_on_success: has("hook-succeeded"),
            delete_on_failure: has("hook-failed"),
        })
    }
}

/// By weight, then name, and only then kind.
pub fn hooks_in_order(documents: &[Document], phase: HookPhase) -> Vec<&Document> {
    let mut hooks: Vec<(i64, &Document)> = documents
        .iter()
        .filter_map(|document| {
            let hook = document.hook.as_ref()?;
            hook.phases
                .contains(&phase)
                .then_some((hook.weight, document))
        })
        .collect();
    hooks.sort_by_key(|&(weight, document)| {
        // To Helm, an object with `generateName` has no name.
        let name = (!document.generated).then_some(&document.name);
        (weight, name, kind_rank(&document.kind), &document.kind)
    });
    hooks.into_iter().map(|(_, document)| document).collect()
}
