//! The annotations that tell Helm of a hook, and of an object to keep. An object that Argo CD tracks is
//! read as Argo CD reads it.

use serde_json::Value;

use super::argocd::{self, SyncOptions};
use super::{Hook, HookPhase, Object};

const HOOK: &str = "helm.sh/hook";

impl Hook {
    pub fn from_annotations(annotations: &Value) -> Option<Self> {
        if argocd::is_tracked(annotations) {
            return argocd::hook(annotations);
        }
        let phase = |name: String| {
            let phase = serde_json::from_value::<HookPhase>(name.into());
            phase.ok().filter(|it| it.is_helms())
        };
        // Helm drops an object with a phase that it does not know.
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
            is_of_a_sync: false,
        })
    }
}

/// As an uninstall reads it. An upgrade spares only `keep` itself.
pub fn has_keep_policy(annotations: &Value) -> bool {
    list(annotations, "helm.sh/resource-policy").is_some_and(|it| it == ["keep"])
        || argocd::is_tracked(annotations) && SyncOptions::new(annotations, &[]).is_off("Delete")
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
        match argocd::is_tracked(self.annotations()) {
            true => self.hook().is_some(),
            false => self.hook_annotation().is_some(),
        }
    }

    /// A hook that only `helm test` runs, or that only Helm 2's did.
    pub fn is_test(&self) -> bool {
        let phases = list(self.annotations(), HOOK);
        phases.is_some_and(|it| it.iter().all(|it| it.starts_with("test")))
            && !argocd::is_tracked(self.annotations())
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
