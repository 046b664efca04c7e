//! The annotations that tell Helm of a hook, and of an object to keep.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Object;
use crate::wording::display_as_serialized;

const HOOK: &str = "helm.sh/hook";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[derive(clap::ValueEnum)]
pub enum HookPhase {
    PreInstall,
    PostInstall,
    PreUpgrade,
    PostUpgrade,
    PreRollback,
    PostRollback,
    PreDelete,
    PostDelete,
    #[serde(alias = "test-success")]
    Test,
}

display_as_serialized!(HookPhase);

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
    pub fn from_annotations(annotations: &Value) -> Option<Self> {
        let phase = |name: String| serde_json::from_value(name.into()).ok();
        let phases: Option<Vec<_>> = list(annotations, HOOK)?.into_iter().map(phase).collect();
        let weight = text(annotations, "helm.sh/hook-weight").and_then(|it| it.parse().ok());
        let policies = list(annotations, "helm.sh/hook-delete-policy");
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

/// As an uninstall reads it. An upgrade spares only `keep` itself.
pub fn has_keep_policy(annotations: &Value) -> bool {
    list(annotations, "helm.sh/resource-policy").is_some_and(|it| it == ["keep"])
}

impl Object {
    pub fn hook(&self) -> Option<Hook> {
        Hook::from_annotations(self.annotations())
    }

    /// The hook's phases, as the chart writes them.
    pub fn hook_annotation(&self) -> Option<&str> {
        self.annotation(HOOK)
    }

    pub fn is_hook(&self) -> bool {
        self.hook_annotation().is_some()
    }

    /// A hook that only `helm test` runs, or that only Helm 2's did.
    pub fn is_test(&self) -> bool {
        list(self.annotations(), HOOK).is_some_and(|it| it.iter().all(|it| it.starts_with("test")))
    }

    pub fn has_keep_policy(&self) -> bool {
        has_keep_policy(self.annotations())
    }
}

fn text(annotations: &Value, key: &str) -> Option<String> {
    let value = annotations.get(key)?;
    Some(value.as_str().map_or(value.to_string(), str::to_owned))
}

/// Trimmed and in lower case, as Helm reads them.
fn list(annotations: &Value, key: &str) -> Option<Vec<String>> {
    let text = text(annotations, key)?.to_lowercase();
    Some(text.split(',').map(|item| item.trim().into()).collect())
}
