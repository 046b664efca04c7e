//! Real packages, on the local provider. They are read from `../shared/data`.

use crate::support::{Project, Walked, in_repository};

fn walk(name: &str, old: &str, new: &str, steps: &str) -> Walked {
    let (project, data) = (Project::new(), in_repository("../shared/data").join(name));
    let package = |file: &str| {
        format!(
            "{{manifests: {:?}, release: {name}, namespace: {name}}}",
            data.join(file)
        )
    };
    project.walk(&format!(
        "packages: {{old: {}, new: {}}}\nsteps:{steps}",
        package(old),
        package(new)
    ))
}

/// The messages of the findings above a note.
fn faults(walked: &Walked) -> Vec<&str> {
    let findings = walked.events("finding").into_iter();
    let faults = findings.filter(|finding| finding["severity"] != "note");
    faults.map(|it| it["message"].as_str().unwrap()).collect()
}

fn assert_only_notes(walked: &Walked) {
    assert_eq!(faults(walked), [""; 0]);
}

#[test]
#[cfg_attr(not(real_packages), ignore = "../shared/data is missing")]
fn the_gpu_operator_goes_from_five_crds_to_eight() {
    let steps = r#"
  - {name: install, install: old, expect: [{crds: "*", count: 5}]}
  - name: upgrade
    upgrade: new
    expect: [{crds: "*", count: 8, match: new, generations: {clusterpolicies.nvidia.com: 2, nvidiadrivers.nvidia.com: 2}}]
  - {name: delete, delete: new, expect: [leftovers: {allow: ["crd/*", namespace/gpu-operator]}]}"#;
    let walked = walk("gpu-operator", "v26.3.3.yaml", "v26.7.0.yaml", steps);
    assert_only_notes(walked.assert_passed());
    assert!(
        walked
            .fields_in("upgrade", "hook", "outcome")
            .contains(&"simulated")
    );
}

#[test]
#[cfg_attr(not(real_packages), ignore = "../shared/data is missing")]
fn kedas_dead_api_service_is_unknown_and_never_absent() {
    let steps = r#"
  - {name: install, install: old, expect: [{object: rolebinding/keda-operator-auth-reader, namespace: kube-system}]}
  - {name: upgrade, upgrade: new, expect: [{crds: "*", match: new}]}
  - {name: metrics, expect: [{objects: things.external.metrics.k8s.io, namespace: "*", count: 0, within: 1s}]}
finally:
  - {name: delete, delete: new, expect: [leftovers: {allow: ["crd/*", namespace/keda]}]}"#;
    let walked = walk("keda", "2.19.0.yaml", "2.20.2.yaml", steps);
    walked
        .assert_step("upgrade", "passed", "")
        .assert_step(
            "metrics",
            "error",
            "apiservice/v1beta1.external.metrics.k8s.io is not available",
        )
        .assert_step("delete", "passed", "");
    // 2.20 really does allow less in several fields.
    let is_the_new_enum = |it: &str| it.contains("changes the enum of spec.authenticationRef.kind");
    assert!(
        matches!(faults(&walked)[..], [only] if is_the_new_enum(only)),
        "{:?}",
        faults(&walked)
    );
}

#[test]
#[cfg_attr(not(real_packages), ignore = "../shared/data is missing")]
fn ingress_nginx_runs_hooks_that_remove_themselves_and_its_webhook_points_to_kind() {
    let steps = r#"
  - {name: install, install: old}
  - {name: upgrade, upgrade: new}
  - name: ingress
    apply:
      manifest: |
        apiVersion: networking.k8s.io/v1
        kind: Ingress
        metadata: {name: shop}
        spec: {defaultBackend: {service: {name: shop, port: {number: 80}}}}
finally:
  - {name: delete, delete: new, expect: [leftovers: {allow: [namespace/ingress-nginx, ingress/default/shop]}]}"#;
    let walked = walk("ingress-nginx", "4.14.5.yaml", "4.15.1.yaml", steps);
    walked
        .assert_step("upgrade", "passed", "")
        .assert_step("ingress", "passed", "")
        .assert_report_says("Nothing served the webhooks")
        .assert_step("delete", "passed", "");
    let jobs = walked
        .fields_in("install", "hook", "id")
        .into_iter()
        .filter(|id| id.starts_with("job/"));
    assert_eq!(jobs.count(), 2);
    assert_only_notes(&walked);
}

#[test]
#[cfg_attr(not(real_packages), ignore = "../shared/data is missing")]
fn the_prometheus_crd_installs_although_it_is_too_large_for_client_side_apply() {
    let steps = r#"
  - {name: install, install: old, expect: [{crds: prometheuses.monitoring.coreos.com, match: old}]}
  - {name: check, upgrade: {package: new, crds: check}, expect: [changes: none]}
  - {name: delete, delete: {package: new, crds: delete}, expect: [{crds: "*", count: 0}]}"#;
    let walked = walk(
        "prometheus-operator",
        "crd-prometheuses.yaml",
        "crd-prometheuses.yaml",
        steps,
    );
    assert_only_notes(walked.assert_passed());
}
