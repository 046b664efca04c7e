//! Helm's hook annotations.

use serde_json::Value;

use crate::kube::HookPhase;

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
        let phase = |name: String| serde_json::from_value(name.into()).ok();
        let phases: Option<Vec<_>> = list("helm.sh/hook")?.into_iter().map(phase).collect();
        let weight = text("helm.sh/hook-weight").and_then(|weight| weight.parse().ok());
        let policies = list("helm.sh/hook-delete-policy");
        let has = |policy: &str| policies.iter().flatten().any(|given| given == policy);
        Some(Self {
            phases: phases.unwrap_or_default(),
            weight: weight.unwrap_or(0),
            delete_before: policies.is_none() || has("before-hook-creation"),
            delete_on_success: has("hook-succeeded"),
            delete_on_failure: has("hook-failed"),
        })
    }
}
