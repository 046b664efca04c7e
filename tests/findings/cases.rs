//! The one finding that each fault in cases/ must give.

#[derive(Clone, Copy)]
pub struct Case {
    /// Beside this file.
    pub folder: &'static str,
    pub via: &'static str,
    pub name: &'static str,
    /// Beside the install, the upgrade and the delete.
    pub stage: &'static str,
    pub severity: &'static str,
    pub rule: &'static str,
    /// What the message says: the object and the cause. `@` is the namespace.
    pub words: &'static [&'static str],
}

pub const fn case(
    name: &'static str,
    stage: &'static str,
    severity: &'static str,
    rule: &'static str,
    words: &'static [&'static str],
) -> Case {
    Case {
        folder: "cases",
        via: "helm",
        name,
        stage,
        severity,
        rule,
        words,
    }
}

#[rustfmt::skip]
pub const ON_LOCAL: &[Case] = &[
    case("account-is-a-hook", "", "error", "dangling-reference", &["serviceaccount/@/app was deleted and made anew", "deployment/@/app"]),
    case("became-a-hook", "", "error", "dangling-reference", &["deployment/@/app refers to configmap/@/settings, which is missing"]),
    case("claim-template-label", "", "error", "step-refused", &["statefulset/@/app", r#"volumeClaimTemplates[0].metadata.labels.chart is "app-1.0.0" in the cluster and "app-2.0.0""#]),
    case("config-no-restart", "", "warning", "pods-not-restarted", &["deployment/@/app", "the old MODE of configmap/@/settings"]),
    case("crd-field-dropped", "", "error", "crd-breaking-change", &["crd/widgets.drop.example.org drops the field spec.size"]),
    case("crd-moved-to-crds", "", "error", "data-deleted", &["crd/widgets.out.example.org, and with it 1 object of the user's"]),
    case("depends-on-lookup", "", "note", "render-not-repeatable", &["configmap/@/settings depends on `lookup`"]),
    case("half-upgrade", "", "error", "step-refused", &["deployment/@/shop has an immutable field", "leaves service/@/shop with no ready pod"]),
    case("hardcoded-namespace", "", "warning", "dangling-reference", &["clusterrolebinding/lister refers to serviceaccount/default/app"]),
    case("hook-blocks-retry", "", "warning", "hook-blocks-retry", &["job/@/migrate stays once it has failed"]),
    case("hook-needs-later-secret", "", "error", "hook-needs-later-object", &["pre-install hook job/@/migrate needs secret/@/db"]),
    case("hook-not-restricted", "", "warning", "pod-security-regressed", &["level restricted", "needs baseline", "the hook job/@/prepare"]),
    case("job-template", "", "error", "step-refused", &["job/@/migrate", r#"spec.template.spec.containers[0].command[1] is "1.0.0""#]),
    case("limit-tightened", "", "error", "user-object-damaged", &["widget.tight.example.org/@/mine", "less than or equal to 2"]),
    case("password-regenerated", "", "error", "secret-regenerated", &["password of secret/@/login"]),
    case("pdb-blocks-drain", "", "warning", "blocks-drain", &["poddisruptionbudget/@/app", "spec.minAvailable is 1"]),
    case("pods-roll-on-each-apply", "reapply", "warning", "reapply-changes", &["at spec.template.metadata.annotations.stamp: deployment/@/app"]),
    case("policy-port-renamed", "", "warning", "policy-blocks-service", &["networkpolicy/@/app admits nothing to the port 8080"]),
    case("pvc-renamed", "", "error", "data-deleted", &["deleted persistentvolumeclaim/@/data"]),
    case("reinstall-new-password", "reinstall", "warning", "reinstall-meets-old-data", &["persistentvolumeclaim/@/data-app-0", "secret/@/login has a new value for password"]),
    case("release-too-large", "", "error", "step-refused", &["does not fit into Helm's Secret", "extra.txt"]),
    case("replicas-beside-autoscaler", "", "warning", "replicas-fight-autoscaler", &["spec.replicas of deployment/@/app"]),
    case("reuse-values-nil", "", "note", "reuse-values-fails", &[".Values.metrics.enabled", "nil pointer"]),
    case("rollback-stored-version", "rollback", "warning", "rollback-refused", &["crd/widgets.back.example.org has v2 in status.storedVersions"]),
    case("rolling-update-one-volume", "", "warning", "rollout-shares-volume", &["deployment/@/app", "persistentvolumeclaim/@/data"]),
    case("rollout-deadlock", "", "error", "step-refused", &["pod/@/app-", "didn't match pod anti-affinity rules"]),
    case("secret-gains-key", "", "error", "step-refused", &["reads secret/@/app back, and demands `SESSION_KEY`"]),
    case("selector-changed", "", "error", "step-refused", &["deployment/@/app", "spec.selector.matchLabels.tier is absent in the cluster"]),
    case("service-port-moved", "", "warning", "service-port-changed", &["service/@/shop has the port 3200 in place of 3100"]),
    case("service-selects-nothing", "", "error", "dangling-reference", &["service/@/app has no endpoints", "tier=web"]),
    case("statefulset-renamed", "", "error", "data-stranded", &["no pod mounts persistentvolumeclaim/@/data-app-0"]),
    case("subpath-changed", "", "error", "data-stranded", &["statefulset/@/app mounts the subPath data", "in the subPath db"]),
    case("target-port-fixed", "", "error", "dangling-reference", &["service/@/app sends to the port 8080"]),
    case("two-releases", "", "note", "second-release-collides", &["clusterrole/app-nodes"]),
    case("uninstall-deletes-crds", "", "warning", "delete-removes-data", &["widgets.gone.example.org"]),
    case("value-newly-required", "", "error", "step-refused", &["SETTINGS MISSING: earlier versions made this up. Set it with --set tillId=ID.", "Set `tillId` in"]),
    case("webhook-blocks-itself", "restart", "warning", "cannot-restart", &["check.example.org", "matches the pods of deployment/@/app, which serve it"]),
    case("worker-behind-service", "", "warning", "selector-overlaps", &["service/@/app also fits the pods of deployment/@/worker"]),
];

#[rustfmt::skip]
pub const ON_KIND: &[Case] = &[
    case("api-to-be-removed", "fresh", "warning", "deprecated-api", &["volumeattributesclass/@", "storage.k8s.io/v1beta1, which Kubernetes 1.37 removes"]),
    case("helm4-field-conflict", "", "error", "step-refused", &["manager helm", "clientConfig.caBundle", "manager kubectl-patch"]),
    case("rbac-lacks-new-kind", "reapply", "warning", "rbac-forbidden", &["serviceaccount/@/app may not list services"]),
    case("selector-has-version", "", "warning", "upgrade-downtime", &["service/@/app had no ready endpoint for", "its selector"]),
];

/// Their upgrade fails only by its timeout.
#[rustfmt::skip]
pub const HANGING_ON_KIND: &[Case] = &[
    case("flag-unknown-to-image", "", "error", "step-refused", &["unrecognized option '--cert-dir=/certs'", "New in this version: the argument `--cert-dir`", "The old pods are still ready"]),
    case("hook-waits-for-pods", "", "error", "step-refused", &["the init container schema of", "post-upgrade hook job/@/migrate has not run"]),
];
