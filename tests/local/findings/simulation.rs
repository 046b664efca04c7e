//! What only the simulation or a race in Kubernetes causes is not the package's fault.

use std::sync::LazyLock;

use crate::support::{LOCAL, Project, Walked};

const GUARD: &str = r#"
{{- $ca := genCA "guard" 1 }}
{{- $host := printf "%s.default.svc" .Release.Name }}
{{- $cert := genSignedCert $host nil (list $host) 1 $ca }}
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}}
spec: {ports: [{port: 443}]}
---
{{- if .Values.hasKey }}
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
data: {tls.crt: {{ $cert.Cert | b64enc }}, tls.key: {{ $cert.Key | b64enc }}}
{{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: {{ .Release.Name }}}
webhooks:
  - name: {{ .Release.Name }}.example.org
    clientConfig:
      service: {name: {{ .Release.Name }}, namespace: default}
      {{- if .Values.hasBundle }}
      caBundle: {{ $ca.Cert | b64enc }}
      {{- end }}
    objectSelector: {matchLabels: {guarded: "yes"}}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE]}]
    admissionReviewVersions: [v1]
    sideEffects: None
"#;

const GEAR: &str = r#"
apiVersion: example.org/v1
kind: Gear
metadata: {name: main}
spec: {{ .Values.spec | toJson }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: crds}
rules: [{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [{{ .Values.verb }}]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: crds}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: crds}
subjects: [{kind: ServiceAccount, name: default, namespace: default}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: crds
  annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: "before-hook-creation,hook-succeeded"}
spec:
  template:
    spec: {restartPolicy: Never, containers: [{name: crds, image: "alpine/kubectl:1.34.1"}]}
"#;

const VIEWER: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: viewer}
aggregationRule: {clusterRoleSelectors: [matchLabels: {viewer: part}]}";

/// The script of “Lose the race” does what the aggregation controller does, and then waits as Helm does.
const SCENARIO: &str = r#"
packages:
  injected: {chart: guard, release: injected}
  signed: {chart: guard, release: signed, values: {hasBundle: true, hasKey: true}}
  keyless: {chart: guard, release: keyless, values: {hasBundle: true}}
  old: {chart: old, release: gears, via: kubectl, values: {spec: {size: 1}, verb: get}}
  new: {chart: new, release: gears, via: kubectl, values: {spec: {size: 1, colour: red}, verb: get}}
  viewer: {manifests: viewer.yaml}
steps:
  - {name: Install the old gears, install: old}
  - {name: Upgrade with a powerless hook, upgrade: {package: new, crds: skip}, allowFailure: true}
  - {name: Give the hook its rights, upgrade: {package: old, values: {verb: patch}}}
  - {name: Upgrade with an able hook, upgrade: {package: new, crds: skip, values: {verb: patch}}}
  - {name: Install the viewer, install: viewer}
  - name: Lose the race
    as: {delete: viewer}
    timeout: 60s
    run: |
      kubectl delete clusterrole viewer
      echo '{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "viewer"}}' |
        kubectl apply --server-side --field-manager clusterrole-aggregation-controller -f -
      kubectl wait --for=delete clusterrole/viewer --timeout 50s
  - {name: Install one webhook, install: injected}
  - {name: Install another, install: signed}
  - {name: Expect a refusal, run: kubectl create --dry-run=server -f guarded.yaml, exit: 1, retry: 20s}
  - {name: Pass both, run: kubectl create --dry-run=server -f guarded.yaml}
  - {name: Install a third, install: keyless}
  - {name: Meet it, run: "while kubectl create --dry-run=server -f guarded.yaml; do :; done; exit 1"}
"#;

fn crd(fields: &str) -> String {
    format!(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: gears.example.org}}
spec:
  group: example.org
  scope: Namespaced
  names: {{kind: Gear, plural: gears}}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {{openAPIV3Schema: {{type: object, properties: {{spec: {{type: object, properties: {fields}}}}}}}}}"
    )
}

pub static WALKED: LazyLock<Walked> = LazyLock::new(|| {
    let chart = |name: &str| format!("{{apiVersion: v2, name: {name}, version: 1.0.0}}");
    let guarded =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: guarded, labels: {guarded: 'yes'}}}";
    let project = Project::new()
        .with("guard/Chart.yaml", chart("guard"))
        .with("guard/templates/all.yaml", GUARD)
        .with("old/Chart.yaml", chart("gears"))
        .with("old/templates/all.yaml", GEAR)
        .with("old/crds/gears.yaml", crd("{size: {type: integer}}"))
        .with("new/Chart.yaml", chart("gears"))
        .with("new/templates/all.yaml", GEAR)
        .with(
            "new/crds/gears.yaml",
            crd("{size: {type: integer}, colour: {type: string}}"),
        )
        .with("viewer.yaml", VIEWER)
        .with("guarded.yaml", format!("---\n{guarded}"));
    // The powerless hook's refusal is an error finding.
    project.run(
        project
            .command(LOCAL, SCENARIO)
            .args(["--fail-on", "never"]),
    )
});

#[test]
fn only_a_hook_that_may_write_crds_lets_a_refused_upgrade_go_on() {
    WALKED
        .assert_step("Upgrade with a powerless hook", "failed", "colour")
        .assert_step("Upgrade with an able hook", "passed", "")
        .assert_report_says(
            "works only if the hook job/default/crds updates crd/gears.example.org",
        );
}

#[test]
fn a_role_that_the_aggregation_controller_makes_again_is_named_and_deleted() {
    WALKED
        .assert_step("Lose the race", "passed", "")
        .assert_report_says("aggregation controller made clusterrole/viewer again");
}

#[test]
fn a_webhook_admits_everything_unless_the_step_expects_a_refusal() {
    WALKED
        .assert_step("Expect a refusal", "passed", "")
        .assert_step("Pass both", "passed", "")
        .assert_report_says("Nothing served the webhooks behind service/default/injected")
        .assert_report_says("Nothing served the webhooks behind service/default/signed");
}

#[test]
fn a_step_that_needs_a_container_is_skipped_and_so_is_the_walk() {
    WALKED
        .assert_step("Meet it", "skipped", "--provider kind")
        .assert_ended(3, "skipped");
}
