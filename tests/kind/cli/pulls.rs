//! Images from a real registry: through the engine in an audit, and by the nodes themselves.

use std::collections::BTreeSet;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::support::{Exits, Ran, Registry, config_map};

const TIMEOUT: u32 = 20;

/// Two audits on one engine. The second's new version names a tag that does not exist.
struct Audits {
    first: Audit,
    second: Audit,
    refusals: usize,
    private: String,
    /// Of `private:1`, in each audit. It was pushed again between them.
    digests: [String; 2],
}

struct Audit {
    ran: Ran,
    result: Value,
    log: String,
    blobs: Vec<String>,
}

static AUDITS: LazyLock<Audits> = LazyLock::new(|| {
    let registry = Registry::start(TIMEOUT + 5, "127.0.0.1");
    let Registry {
        private,
        slow,
        throttled,
        ..
    } = &registry;
    let [first_digest, pinned, ..] =
        ["private:1", "pinned:1", "slow:1", "busy:1"].map(|it| registry.publish(it));
    let mut images = vec![
        format!("{private}/private:1"),
        format!("{private}/pinned:1@{pinned}"),
        format!("{slow}/slow:1"),
        format!("{throttled}/busy:1"),
    ];
    chart(&registry, "old", &images);
    chart(&registry, "new", &images);
    // Versions that render alike would get no second cluster.
    (registry.project).write("new/templates/added.yaml", config_map("added", ""));
    images[0] = format!("{private}/private:2");
    chart(&registry, "typo", &images);
    let audit = |to: &str, skip: &str, code| {
        let earlier = registry.fetched_blobs().len();
        let words = format!(
            "audit --from old --to {to} --provider kind --timeout {TIMEOUT}s --out {to}-out --jobs 1 --skip options,{skip}"
        );
        let ran = registry.kindwalk(&words).exits(code);
        let record = registry.project.records_in(&format!("{to}-out")).remove(0);
        Audit {
            ran,
            result: record.result(),
            log: record.file("events.jsonl").to_owned(),
            blobs: registry.fetched_blobs().split_off(earlier),
        }
    };
    let first = registry.throttling(3, || audit("new", "reapply,restart,rollback,reinstall", 0));
    let second_digest = registry.publish("private:1");
    Audits {
        first,
        second: audit("typo", "reapply,fresh,restart,rollback,reinstall", 1),
        refusals: registry.refusals(),
        private: private.clone(),
        digests: [first_digest, second_digest],
    }
});

/// A Deployment with a container for each image.
fn chart(registry: &Registry, folder: &str, images: &[String]) {
    registry.project.chart(folder, "shop");
    let container =
        |(number, image)| format!("{{name: c{number}, image: '{image}', command: [sleep, 1h]}}");
    let containers = Vec::from_iter(images.iter().enumerate().map(container)).join(", ");
    let deployment = format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: shop}}, spec: {{selector: {{matchLabels: {{app: shop}}}}, template: \
         {{metadata: {{labels: {{app: shop}}}}, spec: {{terminationGracePeriodSeconds: 0, containers: [{containers}]}}}}}}}}"
    );
    registry
        .project
        .write(&format!("{folder}/templates/shop.yaml"), &deployment);
}

#[test]
#[ignore = "needs kind"]
fn an_image_is_pulled_with_a_login_that_only_the_engine_has() {
    let Audit { ran, log, .. } = &AUDITS.first;
    ran.says("Passed on kind");
    for image in ["private:1", "pinned@sha256:"] {
        assert!(log.contains(&format!("docker pull -- {}/{image}", AUDITS.private)));
    }
    assert!(!log.contains("sesame") && !log.contains("cm9ib3Q6"));
}

#[test]
#[ignore = "needs kind"]
fn a_pull_may_take_longer_than_the_steps_timeout_and_shows_its_progress() {
    let Audit { ran, result, .. } = &AUDITS.first;
    assert_eq!(result["status"], "passed");
    ran.says("for the pull of ").says(" MB]");
}

#[test]
#[ignore = "needs kind"]
fn a_pull_that_is_throttled_is_tried_again() {
    assert!(AUDITS.refusals >= 3);
    assert!(
        AUDITS
            .first
            .log
            .contains("limits the rate of requests. Trying again in 1s.")
    );
    assert_eq!(AUDITS.first.result["findings"], serde_json::json!([]));
}

#[test]
#[ignore = "needs kind"]
fn a_tag_that_does_not_exist_is_a_finding() {
    let (findings, server) = (&AUDITS.second.result["findings"], &AUDITS.private);
    assert_eq!(findings[0]["rule"], "step-refused", "{findings}");
    let message = findings[0]["message"].as_str().unwrap();
    assert!(
        message.contains(&format!("{server} has no image {server}/private:2")),
        "{message}"
    );
}

#[test]
#[ignore = "needs kind"]
fn two_clusters_fetch_each_layer_once_and_a_second_audit_only_that_of_a_tag_that_moved() {
    let (first, second) = (&AUDITS.first, &AUDITS.second);
    assert_eq!(first.log.matches("kind create cluster").count(), 2);
    // Each of the four images has a config and a layer of its own.
    assert_each_is_fetched_once(&first.blobs, 8);
    let is_of_the_new_push =
        |it: &String| it.starts_with("/v2/private/") && !first.blobs.contains(it);
    assert!(
        second.blobs.iter().all(is_of_the_new_push),
        "{:#?}",
        second.blobs
    );
    for (audit, digest) in [first, second].into_iter().zip(&AUDITS.digests) {
        assert!(audit.log.contains(digest), "the walk did not run {digest}");
    }
}

#[track_caller]
fn assert_each_is_fetched_once(blobs: &[String], at_least: usize) {
    let distinct = BTreeSet::from_iter(blobs).len();
    assert!(
        distinct == blobs.len() && distinct >= at_least,
        "{blobs:#?}"
    );
}

/// Only the nodes know where `localhost:1` is. Nothing is at `localhost:2`.
const BY_THE_NODES: &str = "
kindwalk: 1
cluster: {config: kind.yaml}
packages: {shop: {chart: ./shop}, stuck: {chart: ./stuck}}
steps:
  - {name: Slow, install: shop, timeout: 8s}
  - {name: Stuck, install: stuck, timeout: 3s, allowFailure: true}
  - name: Throttled
    run: kubectl run busy --image localhost:1/busy:1 -- sleep 1h
    expect: [{object: pod/busy, namespace: default, ready: true, within: 8s}]
  - name: Unreachable
    run: kubectl run lost --image localhost:2/lost:1
    expect: [{object: pod/lost, namespace: default, ready: true, within: 5s}]
";

#[test]
#[ignore = "needs kind"]
fn a_nodes_own_pull_stops_the_clock_and_a_fault_that_lasts_is_an_error() {
    let registry = Registry::start(1, &nodes_gateway());
    let project = &registry.project;
    for image in ["slow:1", "busy:1", "always:latest"] {
        registry.publish(image);
    }
    let always = format!("{}/always:latest", registry.slow);
    chart(
        &registry,
        "shop",
        &["localhost:1/slow:1".into(), always.clone()],
    );
    project.chart("stuck", "stuck");
    let hook = format!(
        "{{apiVersion: v1, kind: Pod, metadata: {{name: hook, annotations: {{helm.sh/hook: pre-install}}}}, \
         spec: {{restartPolicy: Never, containers: [{{name: c, image: '{always}', command: [sleep, 1h]}}]}}}}"
    );
    project.write("stuck/templates/settings.yaml", &hook);
    mirror_for_nodes(&registry, &["localhost:1", &registry.slow]);
    project.write("pulls.yaml", BY_THE_NODES);
    let ran = registry.throttling(1, || {
        registry.kindwalk("run pulls.yaml --provider kind").exits(3)
    });
    ran.says("ok      Slow")
        .says("ok      Throttled")
        .says("ERROR   Unreachable");
    ran.says("for a node to pull localhost:1/slow:1");
    ran.says("localhost:2 cannot be reached. Check its address");
    assert!(registry.refusals() >= 1);
    // Under Always the node asks for the manifest, and finds that it has the layers.
    let mut blobs = registry.fetched_blobs();
    blobs.retain(|it| it.starts_with("/v2/always/"));
    assert_each_is_fetched_once(&blobs, 2);
    let findings = &project.record().result()["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
    let stuck = "its timeout of 3s. It was waiting for the hook pod/default/hook to complete";
    assert!(findings[0].to_string().contains(stuck), "{findings}");
}

/// It makes a ConfigMap once a pod that it has started is ready.
const OPERATOR: &str = "
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: operator},
 roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}, subjects: [{kind: ServiceAccount, name: default, namespace: default}]}
---
{apiVersion: v1, kind: Pod, metadata: {name: operator}, spec: {containers: [{name: c, image: 'alpine/kubectl:1.34.1', command: [sh, -c,
 'kubectl run operand --image localhost:1/slow:1 -- sleep 1h; kubectl wait pod/operand --for condition=Ready --timeout 1h; kubectl create configmap done; sleep 1h']}]}}
";

const COMPARISON: &str = "
kindwalk: 1
cluster: {config: kind.yaml}
packages: {old: {chart: ./operator, previous: true}, new: {chart: ./operator}}
steps:
  - {name: Install, install: old, expect: [{object: configmap/done, namespace: default, within: 20s}]}
  - {name: Upgrade, upgrade: {package: new, compareFresh: true}}
";

#[test]
#[ignore = "needs kind"]
fn a_comparison_waits_for_the_pull_of_an_operators_pod() {
    let registry = Registry::start(1, &nodes_gateway());
    let project = &registry.project;
    registry.publish("slow:1");
    mirror_for_nodes(&registry, &["localhost:1"]);
    project.chart("operator", "operator");
    project.write("operator/templates/operator.yaml", OPERATOR);
    project.write("fresh.yaml", COMPARISON);
    registry
        .kindwalk("run fresh.yaml --provider kind --jobs 1")
        .exits(0);
    assert_eq!(project.record().result()["findings"], serde_json::json!([]));
    assert!(
        project
            .record()
            .report()
            .contains("the fresh one hold the same")
    );
}

/// Writes a kind config whose nodes find these servers at the front for nodes.
fn mirror_for_nodes(registry: &Registry, servers: &[&str]) {
    let project = &registry.project;
    let mirror = format!(
        "server = 'http://{0}'\n[host.'http://{0}']",
        registry.for_nodes
    );
    for server in servers {
        project.write(&format!("certs.d/{server}/hosts.toml"), &mirror);
    }
    let patch = r#"[plugins."io.containerd.grpc.v1.cri".registry]\nconfig_path = '/etc/containerd/certs.d'"#;
    let config = format!(
        "containerdConfigPatches: [\"{}\"]\nnodes: [extraMounts: [{{hostPath: certs.d, containerPath: /etc/containerd/certs.d}}]]",
        patch.replace('"', "\\\"")
    );
    project.write("kind.yaml", &config);
}

/// This machine's address on kind's network. kind makes that with its first cluster.
fn nodes_gateway() -> String {
    let gateways = || {
        let format = "{{range .IPAM.Config}}{{.Gateway}} {{end}}";
        let inspect = Command::new("docker")
            .args(["network", "inspect", "kind", "--format", format])
            .output();
        let all = String::from_utf8(inspect.unwrap().stdout).unwrap();
        all.split_whitespace()
            .find(|it| it.contains('.'))
            .map(str::to_owned)
    };
    gateways().unwrap_or_else(|| {
        LazyLock::force(&AUDITS);
        gateways().unwrap()
    })
}
