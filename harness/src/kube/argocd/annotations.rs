//! Argo CD's annotations, and its reading of Helm's. Unlike Helm, it minds their case.

use serde_json::Value;

use crate::kube::{Hook, HookPhase, api_group, text};

pub const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const HOOK: &str = "argocd.argoproj.io/hook";
const HELM_HOOK: &str = "helm.sh/hook";
const HOOK_TYPES: [&str; 5] = ["PreSync", "Sync", "PostSync", "SyncFail", "Skip"];

fn list<'a>(annotations: &'a Value, key: &str) -> Vec<&'a str> {
    text(&annotations[key]).split(',').map(str::trim).collect()
}

/// A hook before or after a sync has the phases of both an install and an upgrade, since it runs in both.
pub fn hook(annotations: &Value) -> Option<Hook> {
    use HookPhase::*;
    let (own, helms) = (list(annotations, HOOK), list(annotations, HELM_HOOK));
    let is_helms = annotations
        .get(HELM_HOOK)
        .is_some_and(|it| it != "crd-install");
    if annotations.get(HOOK).is_none() && !is_helms || is_skipped(annotations) {
        return None;
    }
    // Its own types replace Helm's, except for the delete hooks.
    let overrides = own.iter().any(|it| HOOK_TYPES.contains(it));
    let in_sync = |name, of_helm: &[&str]| {
        own.contains(&name) || !overrides && of_helm.iter().any(|it| helms.contains(it))
    };
    let in_delete = |name, of_helm| own.contains(&name) || helms.contains(&of_helm);
    let phases: [(bool, &[HookPhase]); 6] = [
        (
            in_sync("PreSync", &["pre-install", "pre-upgrade"]),
            &[PreInstall, PreUpgrade],
        ),
        (in_sync("Sync", &[]), &[Sync]),
        (
            in_sync("PostSync", &["post-install", "post-upgrade"]),
            &[PostInstall, PostUpgrade],
        ),
        (in_sync("SyncFail", &[]), &[SyncFail]),
        (in_delete("PreDelete", "pre-delete"), &[PreDelete]),
        (in_delete("PostDelete", "post-delete"), &[PostDelete]),
    ];
    let has_policy = |name, of_helm| {
        list(annotations, "argocd.argoproj.io/hook-delete-policy").contains(&name)
            || list(annotations, "helm.sh/hook-delete-policy").contains(&of_helm)
    };
    let delete_on_success = has_policy("HookSucceeded", "hook-succeeded");
    let delete_on_failure = has_policy("HookFailed", "hook-failed");
    Some(Hook {
        phases: (phases.into_iter().filter(|it| it.0))
            .flat_map(|it| it.1.to_vec())
            .collect(),
        weight: wave(annotations),
        delete_before: has_policy("BeforeHookCreation", "before-hook-creation")
            || !(delete_on_success || delete_on_failure),
        delete_on_success,
        delete_on_failure,
        is_of_a_sync: true,
    })
}

/// As Argo CD's annotation names it.
pub fn phase_name(phase: HookPhase) -> &'static str {
    use HookPhase::*;
    match phase {
        PreInstall | PreUpgrade | PreRollback => "PreSync",
        Sync => "Sync",
        PostInstall | PostUpgrade | PostRollback => "PostSync",
        SyncFail => "SyncFail",
        PreDelete => "PreDelete",
        PostDelete => "PostDelete",
        Test => "Skip",
    }
}

/// `Skip` beside another type counts for nothing.
pub fn is_skipped(annotations: &Value) -> bool {
    let own = list(annotations, HOOK);
    own.contains(&"Skip")
        && !own
            .iter()
            .any(|it| *it != "Skip" && HOOK_TYPES.contains(it))
}

/// Helm's weight counts even on an object that is no hook.
pub fn wave(annotations: &Value) -> i64 {
    let keys = ["argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"];
    let wave = keys
        .iter()
        .find_map(|key| text(&annotations[key]).parse().ok());
    wave.unwrap_or_default()
}

pub fn ignores_extraneous(annotations: &Value) -> bool {
    list(annotations, "argocd.argoproj.io/compare-options").contains(&"IgnoreExtraneous")
}

pub fn is_tracked(annotations: &Value) -> bool {
    annotations.get(TRACKING_ID).is_some()
}

/// `namespace` is the application's, for an object that names none.
pub fn tracking_id(application: &str, body: &Value, namespace: &str) -> String {
    let group = api_group(body);
    let (kind, metadata) = (text(&body["kind"]), &body["metadata"]);
    let namespace = metadata["namespace"].as_str().unwrap_or(namespace);
    format!(
        "{application}:{group}/{kind}:{namespace}/{}",
        text(&metadata["name"])
    )
}

/// Controllers copy annotations to what they make, so the ID must name the object itself.
pub fn is_tracked_by(application: &str, body: &Value) -> bool {
    let (metadata, id) = (
        &body["metadata"],
        text(&body["metadata"]["annotations"][TRACKING_ID]),
    );
    let place = id.splitn(3, ':').nth(2).unwrap_or_default();
    let (namespace, _) = place.split_once('/').unwrap_or_default();
    metadata["ownerReferences"].is_null() && id == tracking_id(application, body, namespace)
}

/// The sync options that hold for one object: its own, and then its application's.
pub struct SyncOptions<'a>(Vec<&'a str>);

impl<'a> SyncOptions<'a> {
    pub fn new(annotations: &'a Value, of_application: &'a [String]) -> Self {
        let mut all = list(annotations, "argocd.argoproj.io/sync-options");
        all.extend(of_application.iter().map(String::as_str));
        Self(all)
    }

    fn get(&self, name: &str) -> Option<&str> {
        let mut pairs = self.0.iter().filter_map(|it| it.split_once('='));
        pairs.find(|it| it.0 == name).map(|it| it.1)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    /// `confirm` waits for a person, so nothing is deleted unasked.
    pub fn is_off(&self, name: &str) -> bool {
        matches!(self.get(name), Some("false" | "confirm"))
    }
}
