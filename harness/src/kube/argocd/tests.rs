//! The facts that Argo CD's own tests state, on objects of ours.

use serde_json::{Value, json};

use super::*;
use crate::kube::{HookPhase, Kind, Object, text};

fn annotations(own: &str, helms: &str) -> Value {
    let pairs = [("argocd.argoproj.io/hook", own), ("helm.sh/hook", helms)];
    Value::from_iter(pairs.into_iter().filter(|it| !it.1.is_empty()))
}

fn object(yaml: &str) -> Object {
    let mut body: Value = serde_yaml::from_str(yaml).unwrap();
    body["metadata"]["name"] = "app".into();
    let (group, version) = text(&body["apiVersion"])
        .rsplit_once('/')
        .unwrap_or(("", "v1"));
    let kind = Kind {
        group: group.into(),
        version: version.into(),
        kind: text(&body["kind"]).into(),
        plural: String::new(),
        aliases: Vec::new(),
        categories: Vec::new(),
        namespaced: false,
        watchable: true,
    };
    Object::new(&kind, body)
}

#[test]
fn the_phases_of_a_hook() {
    let never: Option<&[&str]> = Some(&[]);
    for (own, helms, phases) in [
        ("", "", None),
        ("Skip", "", None),
        ("Skip", "pre-install", None),
        ("", "crd-install", None),
        ("SyncFail", "", Some(&["SyncFail"][..])),
        ("Sync,Sync", "", Some(&["Sync"])),
        ("Sync, Nonsense", "", Some(&["Sync"])),
        ("Skip,PreSync,PostSync", "", Some(&["PreSync", "PostSync"])),
        ("Sync", "pre-install", Some(&["Sync"])),
        ("", "pre-upgrade", Some(&["PreSync"])),
        ("", "post-install,post-upgrade", Some(&["PostSync"])),
        (
            "",
            "pre-delete,post-delete",
            Some(&["PreDelete", "PostDelete"]),
        ),
        ("Nonsense", "", never),
        ("presync", "", never),
        ("", "test", never),
        ("", "pre-rollback", never),
    ] {
        let mut names = hook(&annotations(own, helms))
            .map(|it| Vec::from_iter(it.phases.into_iter().map(phase_name)));
        names.iter_mut().for_each(Vec::dedup);
        assert_eq!(names.as_deref(), phases, "{own} and {helms}");
    }
    let upgrade = hook(&annotations("", "pre-upgrade")).unwrap();
    assert!(upgrade.phases.contains(&HookPhase::PreInstall));
}

#[test]
fn a_hook_is_deleted_before_it_is_made_unless_it_has_another_policy() {
    for (key, policy, deleted) in [
        ("argocd.argoproj.io", "", (true, false, false)),
        ("argocd.argoproj.io", "nonsense", (true, false, false)),
        ("argocd.argoproj.io", "HookSucceeded", (false, true, false)),
        (
            "argocd.argoproj.io",
            "HookFailed,BeforeHookCreation",
            (true, false, true),
        ),
        (
            "helm.sh",
            "hook-succeeded, hook-failed",
            (false, true, true),
        ),
    ] {
        let mut all = annotations("Sync", "");
        all[format!("{key}/hook-delete-policy")] = policy.into();
        let it = hook(&all).unwrap();
        assert_eq!(
            (it.delete_before, it.delete_on_success, it.delete_on_failure),
            deleted,
            "{policy}"
        );
    }
}

#[test]
fn a_wave_comes_before_a_weight() {
    for (own, weight, number) in [
        ("", "", 0),
        ("-1", "", -1),
        ("", "3", 3),
        ("2", "3", 2),
        ("soon", "3", 3),
    ] {
        let all = json!({"argocd.argoproj.io/sync-wave": own, "helm.sh/hook-weight": weight});
        assert_eq!(wave(&all), number, "{all}");
    }
}

#[test]
fn an_objects_sync_option_overrules_its_applications() {
    let own = json!({"argocd.argoproj.io/sync-options": "ServerSideApply=false, Prune=confirm"});
    let given = ["ServerSideApply=true".into(), "Replace=true".into()];
    let options = SyncOptions::new(&own, &given);
    assert!(!options.is_on("ServerSideApply") && options.is_on("Replace"));
    assert!(options.is_off("Prune") && !options.is_off("Delete"));
}

#[test]
fn a_copied_tracking_id_tracks_nothing() {
    let mut body =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}});
    let id = tracking_id("shop", &body, "prod");
    assert_eq!(id, "shop:apps/Deployment:prod/web");
    body["metadata"]["annotations"][TRACKING_ID] = id.into();
    assert!(is_tracked_by("shop", &body) && !is_tracked_by("other", &body));
    body["kind"] = "ReplicaSet".into();
    assert!(!is_tracked_by("shop", &body));
}

#[test]
fn the_health_of_each_kind() {
    const READY: &str = "conditions: [{type: Ready, status: 'True'}]";
    let waiting = |reason| {
        format!(
            "status: {{phase: Pending, containerStatuses: [{{name: a, state: {{waiting: {{reason: {reason}}}}}}}]}}"
        )
    };
    let condition = |kind, status, reason| {
        format!("status: {{conditions: [{{type: {kind}, status: '{status}', reason: {reason}}}]}}")
    };
    #[rustfmt::skip]
    let all = [
        ("apps/v1 Deployment", "spec: {replicas: 1}, status: {replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}".into(), "Healthy"),
        ("apps/v1 Deployment", "spec: {replicas: 1}, status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}".into(), "Progressing"),
        ("apps/v1 Deployment", "spec: {replicas: 1, paused: true}".into(), "Suspended"),
        ("apps/v1 Deployment", format!("spec: {{replicas: 1}}, {}", condition("Progressing", "False", "ProgressDeadlineExceeded")), "Degraded"),
        ("apps/v1 StatefulSet", "spec: {replicas: 1, updateStrategy: {type: OnDelete}}, status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}".into(), "Healthy"),
        ("apps/v1 DaemonSet", "spec: {updateStrategy: {type: OnDelete}}, status: {desiredNumberScheduled: 1}".into(), "Healthy"),
        ("v1 PersistentVolumeClaim", "status: {phase: Bound}".into(), "Healthy"),
        ("v1 PersistentVolumeClaim", "status: {phase: Pending}".into(), "Progressing"),
        ("v1 PersistentVolumeClaim", "status: {phase: Lost}".into(), "Degraded"),
        ("v1 Service", "spec: {type: ClusterIP}".into(), "Healthy"),
        ("v1 Service", "spec: {type: LoadBalancer}".into(), "AwaitsCluster"),
        ("v1 Service", "spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{}]}}".into(), "Healthy"),
        ("networking.k8s.io/v1 Ingress", "spec: {}".into(), "AwaitsCluster"),
        ("batch/v1 Job", "status: {active: 1}".into(), "Progressing"),
        ("batch/v1 Job", condition("Failed", "True", "BackoffLimitExceeded"), "Degraded"),
        ("batch/v1 Job", condition("Complete", "True", "Done"), "Healthy"),
        ("batch/v1 Job", condition("Suspended", "True", "JobSuspended"), "Suspended"),
        ("autoscaling/v2 HorizontalPodAutoscaler", condition("AbleToScale", "True", "SucceededRescale"), "Healthy"),
        ("autoscaling/v2 HorizontalPodAutoscaler", condition("AbleToScale", "False", "FailedGetScale"), "Degraded"),
        ("autoscaling/v2 HorizontalPodAutoscaler", condition("ScalingActive", "False", "FailedGetObjectMetric"), "AwaitsCluster"),
        ("v1 Pod", waiting("ContainerCreating"), "Progressing"),
        ("v1 Pod", waiting("CrashLoopBackOff"), "Degraded"),
        ("v1 Pod", waiting("ImagePullBackOff"), "Degraded"),
        ("v1 Pod", format!("spec: {{restartPolicy: Always}}, status: {{phase: Running, {READY}}}"), "Healthy"),
        ("v1 Pod", format!("spec: {{restartPolicy: Never}}, status: {{phase: Running, {READY}}}"), "Progressing"),
        ("v1 Pod", format!("spec: {{restartPolicy: OnFailure}}, status: {{phase: Running, {READY}}}"), "Progressing"),
        ("v1 Pod", format!("metadata: {{deletionTimestamp: '2026-01-01T00:00:00Z'}}, status: {{phase: Running, {READY}}}"), "Progressing"),
        ("v1 Pod", "status: {phase: Failed}".into(), "Degraded"),
        ("v1 Pod", "status: {phase: Succeeded}".into(), "Healthy"),
        ("apiregistration.k8s.io/v1 APIService", condition("Available", "True", "Passed"), "Healthy"),
        ("apiregistration.k8s.io/v1 APIService", condition("Available", "False", "MissingEndpoints"), "Progressing"),
        ("example.org/v1 Widget", condition("Ready", "False", "Broken"), "Healthy"),
    ];
    for (kind, fields, expected) in all {
        let found = format!("{:?}", health(&of_kind(kind, &fields), true));
        assert!(found.starts_with(expected), "{kind} with {fields}: {found}");
    }
}

/// `kind` follows its API version.
fn of_kind(kind: &str, fields: &str) -> Object {
    let (version, kind) = kind.split_once(' ').unwrap();
    object(&format!(
        "{{apiVersion: {version}, kind: {kind}, {fields}}}"
    ))
}

fn drifting(kind: &str, rendered: &str, live: &str, ignored: &[IgnoredDifferences]) -> Vec<String> {
    let (live, rendered) = (of_kind(kind, live), of_kind(kind, rendered));
    let all = drifts(&rendered, &live, ignored);
    Vec::from_iter(all.into_iter().map(|it| it.path))
}

#[test]
fn what_is_out_of_sync() {
    const POD: &str = "v1 Pod";
    const WIDGET: &str = "example.org/v1 Widget";
    const ROLE: &str = "rbac.authorization.k8s.io/v1 ClusterRole";
    const CRD: &str = "apiextensions.k8s.io/v1 CustomResourceDefinition";
    #[rustfmt::skip]
    let all: [(_, _, _, &[&str]); _] = [
        (POD, "spec: {priority: 1}", "spec: {priority: 1, dnsPolicy: ClusterFirst}", &[]),
        (POD, "spec: {priority: 1}", "spec: {priority: 2}", &["spec.priority"]),
        (POD, "spec: {containers: [{name: a}]}", "spec: {containers: [{name: sidecar}, {name: a}]}", &[]),
        (POD, "spec: {containers: [{name: a, image: x}]}", "spec: {containers: [{name: b}, {name: a, image: y}]}", &["spec.containers[1].image"]),
        (POD, "spec: {tolerations: [{key: a}]}", "spec: {tolerations: [{key: a}, {key: b}]}", &["spec.tolerations"]),
        (POD, "spec: {overhead: {cpu: 0.5, memory: 1024Mi}}", "spec: {overhead: {cpu: 500m, memory: 1Gi}}", &[]),
        (POD, "spec: {hostNetwork: false, volumes: [], nodeName: '', affinity: null}", "spec: {}", &[]),
        (POD, "metadata: {namespace: a, creationTimestamp: null, annotations: {}}, status: {phase: Pending}", "status: {phase: Running}", &[]),
        ("v1 ConfigMap", "data: {size: 1024Mi}", "data: {size: 1Gi}", &["data.size"]),
        ("v1 Secret", "stringData: {a: b}", "data: {a: Yg==}", &[]),
        ("v1 Secret", "stringData: {a: c}", "data: {a: Yg==}", &["data.a"]),
        ("v1 Secret", "data: null", "data: {a: Yg==}", &[]),
        (ROLE, "rules: []", "rules: null", &[]),
        (WIDGET, "spec: {size: 1024Mi}", "spec: {size: 1Gi}", &["spec.size"]),
        (WIDGET, "spec: {unknown: 1}", "spec: {}", &["spec.unknown"]),
        (WIDGET, "spec: {list: [{a: 1}]}", "spec: {list: [{a: 1}, {a: 2}]}", &["spec.list"]),
        (CRD, "spec: {preserveUnknownFields: false}", "spec: {}", &["spec.preserveUnknownFields"]),
    ];
    for (kind, rendered, live, paths) in all {
        assert_eq!(
            drifting(kind, rendered, live, &[]),
            paths,
            "{kind}: {rendered} and {live}"
        );
    }
}

#[test]
fn a_drift_shows_no_value_of_a_secret() {
    let [rendered, live] =
        ["data: {a: Yw==}", "data: {a: Yg==}"].map(|it| of_kind("v1 Secret", it));
    let [drift] = &drifts(&rendered, &live, &[])[..] else {
        panic!()
    };
    assert_eq!((&drift.rendered, &drift.live), (&None, &None));
}

#[test]
fn ignore_differences_hides_just_what_it_names() {
    const KIND: &str = "admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration";
    let [rendered, live] = ["AA==", "BB=="]
        .map(|it| format!("webhooks: [{{name: a, clientConfig: {{caBundle: {it}}}}}]"));
    for (entry, is_hidden) in [
        (
            "group: '*', kind: '*', jsonPointers: [/webhooks/0/clientConfig]",
            true,
        ),
        (
            "group: '*', kind: '*', jsonPointers: [/webhooks/1/clientConfig]",
            false,
        ),
        (
            "group: '*', kind: '*', jqPathExpressions: ['.webhooks[]?.clientConfig.caBundle']",
            true,
        ),
        (
            "group: '*', kind: '*', jqPathExpressions: ['.webhooks[] | select(.name == \"a\") | .clientConfig']",
            true,
        ),
        (
            "group: '*', kind: '*', jqPathExpressions: ['.webhooks[].rules']",
            false,
        ),
        (
            "group: '*', kind: '*', name: other, jsonPointers: [/webhooks]",
            false,
        ),
        (
            "group: '*', kind: '*', managedFieldsManagers: [injector]",
            false,
        ),
        (
            "kind: ValidatingWebhookConfiguration, jsonPointers: [/webhooks]",
            false,
        ),
    ] {
        let ignored = [serde_yaml::from_str(&format!("{{{entry}}}")).unwrap()];
        assert_eq!(
            drifting(KIND, &rendered, &live, &ignored).is_empty(),
            is_hidden,
            "{entry}"
        );
    }
}

#[test]
fn a_sync_that_respects_ignored_differences_leaves_them_as_they_are() {
    let live = of_kind(
        "v1 Secret",
        "data: {password: old, user: old, added: live}, type: Opaque",
    );
    let manifest = json!({"data": {"password": "new", "user": "new", "gone": "new"}});
    let ignored =
        [
            serde_yaml::from_str("{kind: Secret, jsonPointers: [/data/password, /data/gone]}")
                .unwrap(),
        ];
    let applied = with_ignored_fields_of(&live, &manifest, &ignored);
    assert_eq!(applied, json!({"data": {"password": "old", "user": "new"}}));
}
