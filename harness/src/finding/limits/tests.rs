use super::*;
use crate::finding::fixture::{Package, Walk};
use crate::kube::Snapshot;

const NODE: &str = "node/worker: {status: {allocatable: {cpu: '2', a.example/held: '1'}}, metadata: {labels: {disk: hdd}}}
storageclass/standard: {provisioner: rancher.io/local-path, volumeBindingMode: WaitForFirstConsumer}
storageclass/hasty: {provisioner: rancher.io/local-path, volumeBindingMode: Immediate}
storageclass/cloud: {provisioner: disks.example.org}";
const OWNER: &str = "ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: deployment/default/web}]";

/// The rules that a failed install of `objects` raises, and what it lacks.
fn install(objects: &str) -> (Vec<String>, Vec<String>) {
    let mut walk = Walk::new();
    walk.user().write("kubeadm", NODE).end();
    walk.end_setup();
    let review = walk
        .install(&Package::new(objects))
        .printing("Error: context deadline exceeded")
        .end();
    let rules = review.raised().into_iter().map(|it| it.rule.to_string());
    (
        rules.collect(),
        review.lacks.iter().map(|it| it.explanation(true)).collect(),
    )
}

#[track_caller]
fn assert_lacks(objects: &str, words: &str) {
    let (rules, lacks) = install(objects);
    let is_named = matches!(&lacks[..], [only] if only.contains(words));
    assert!(
        rules.is_empty() && is_named,
        "{objects}\n{rules:?} {lacks:?}"
    );
}

#[track_caller]
fn assert_is_a_fault(objects: &str) {
    let (rules, lacks) = install(objects);
    let is_refused = rules.iter().any(|it| it == "step-refused");
    assert!(
        is_refused && lacks.is_empty(),
        "{objects}\n{rules:?} {lacks:?}"
    );
}

fn claim(spec: &str) -> String {
    format!(
        "persistentvolumeclaim/default/data: {{spec: {{{spec}}}, status: {{phase: Pending}}}}\n"
    )
}

/// A Deployment of three, whose new pod the scheduler cannot place.
fn unplaced(spec: &str, why: &str) -> String {
    format!(
        "deployment/default/web: {{spec: {{replicas: 3}}}}
pod/default/web-new: {{spec: {{{spec}}}, metadata: {{labels: {{pod-template-hash: new}}, {OWNER}}}, status: {{conditions: [
  {{type: PodScheduled, reason: Unschedulable, message: \"0/1 nodes are available: 1 {why}. preemption: 1 Insufficient luck.\"}}]}}}}\n"
    )
}

fn sibling(revision: &str, is_ready: &str) -> String {
    format!(
        "pod/default/web-placed-{revision}: {{spec: {{nodeName: worker}}, metadata: {{labels: {{pod-template-hash: {revision}}}, {OWNER}}},
  status: {{conditions: [{{type: Ready, status: '{is_ready}'}}]}}}}\n"
    )
}

fn asking(resource: &str, amount: &str) -> String {
    let spec = format!("containers: [resources: {{requests: {{{resource}: '{amount}'}}}}]");
    unplaced(&spec, &format!("Insufficient {resource}"))
}

fn warned(kind: &str, reason: &str, message: &str) -> String {
    let id = format!("{}/default/web", kind.to_lowercase());
    format!(
        "{id}: {{status: {{phase: Pending}}}}
event/default/e: {{reason: {reason}, message: '{message}', involvedObject: {{kind: {kind}, namespace: default, name: web, uid: {id}}}}}\n"
    )
}

const APART: &str = "node(s) didn't match pod anti-affinity rules";
const SELECTOR: &str = "node(s) didn't match Pod's node affinity/selector";

#[test]
fn a_claim_that_nothing_here_binds_is_named_with_its_remedy() {
    #[rustfmt::skip]
    let claims = [
        ("storageClassName: gp3", "persistentvolumeclaim/default/data needs the storage class gp3. Choose `standard`"),
        ("storageClassName: cloud", "that disks.example.org does not provide"),
        ("storageClassName: hasty", "that rancher.io/local-path does not provide"),
        ("storageClassName: standard, volumeMode: Block", "a block device. Add a PersistentVolume for it with `--with`"),
        ("storageClassName: standard, selector: {}", "its selector"),
        ("storageClassName: ''", "it has no storage class"),
        ("storageClassName: standard, accessModes: [ReadWriteMany]", "before any pod mounts it"),
        ("volumeName: mine", "that it names"),
    ];
    for (spec, words) in claims {
        assert_lacks(&claim(spec), words);
    }
}

#[test]
fn a_claim_that_the_packages_own_storage_does_not_bind_is_a_fault() {
    assert_is_a_fault(
        &(claim("storageClassName: ''") + "persistentvolume/small: {status: {phase: Available}}"),
    );
    assert_is_a_fault(&(claim("storageClassName: cloud") + "csidriver/disks.example.org: {}"));
    assert_is_a_fault(&claim("storageClassName: standard"));
    let shared = claim("storageClassName: standard, accessModes: [ReadWriteMany]");
    let mounting = "volumes: [persistentVolumeClaim: {claimName: data}]";
    assert_is_a_fault(&(unplaced(mounting, "node(s) were unschedulable") + &shared));
    assert_is_a_fault(&(unplaced("", "persistentvolumeclaim 'dta' not found") + &shared));
}

#[test]
fn a_pod_that_needs_more_or_other_nodes_is_named_with_its_remedy() {
    let zones =
        "topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]";
    let either = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
        {nodeSelectorTerms: [matchExpressions: [{key: disk, operator: In, values: [ssd, nvme]}]]}}}";
    #[rustfmt::skip]
    let pods = [
        (asking("cpu", "2500m"), "deployment/default/web needs more cpu than the 2 of the largest node. Ask for less"),
        (asking("cpu", "1500m") + &sibling("old", "True"), "each has used up its cpu. Walk it with `--workers 2`"),
        (asking("a.example/gpu", "1"), "needs a node that offers a.example/gpu"),
        (unplaced("", APART) + &sibling("new", "True"), "anti-affinity. Walk it with `--workers 3`"),
        (unplaced("", "node(s) didn't have free ports for the requested pod ports"), "a host port is taken"),
        (unplaced("nodeSelector: {disk: hdd, gpu: 'true'}", SELECTOR), "the label gpu=true. Turn"),
        (unplaced(either, SELECTOR), "the label disk=ssd|nvme"),
        (unplaced(zones, "node(s) didn't match pod topology spread constraints (missing required label)"), "the label zone."),
    ];
    for (objects, words) in pods {
        assert_lacks(&objects, words);
    }
}

#[test]
fn a_pod_that_the_package_itself_keeps_out_is_a_fault() {
    let stuck_rollout = asking("cpu", "1") + &sibling("old", "True") + &sibling("new", "False");
    for objects in [
        unplaced("", APART) + &sibling("old", "True"),
        asking("a.example/held", "1") + &sibling("old", "True"),
        stuck_rollout,
        unplaced("", "node(s) were unschedulable"),
        unplaced("", "node(s) had untolerated taint {maintenance: }"),
        unplaced("", "node(s) didn't match pod affinity rules"),
        unplaced("nodeSelector: {disk: hdd}", SELECTOR) + "node/worker: {}",
    ] {
        assert_is_a_fault(&objects);
    }
}

#[test]
fn a_rollout_that_only_our_shared_volume_holds_on_one_node_is_no_deadlock() {
    let claim = "persistentvolumeclaim/default/data: {spec: {accessModes: [ReadWriteMany]}, status: {phase: Bound},
        metadata: {annotations: {volume.kubernetes.io/storage-provisioner: rancher.io/local-path}}}";
    for conflict in [
        "had volume node affinity conflict",
        "didn't match PersistentVolume's node affinity",
    ] {
        let why = format!("{APART}, 1 node(s) {conflict}");
        let pod = unplaced("volumes: [persistentVolumeClaim: {claimName: data}]", &why);
        assert_lacks(
            &(pod + &sibling("old", "True") + claim),
            "a volume that several nodes share",
        );
    }
}

#[test]
fn a_missing_class_driver_or_file_is_named_unless_the_package_brings_it() {
    let runtime = warned(
        "StatefulSet",
        "FailedCreate",
        r#"pod rejected: RuntimeClass "gvisor" not found"#,
    );
    assert_lacks(&runtime, "need runtimeclass/gvisor");
    assert_is_a_fault(&(runtime + "runtimeclass/gvisor: {}"));
    #[rustfmt::skip]
    let failures = [
        ("StatefulSet", "FailedCreate", "no PriorityClass with name high was found", "priorityclass/high"),
        ("Pod", "FailedMount", "driver name a.example not found in the list of registered CSI drivers", "driver a.example"),
        ("Pod", "FailedMount", "hostPath type check failed: /dev/kvm is not a character device", "/dev/kvm on their node"),
    ];
    for (kind, reason, message, words) in failures {
        assert_lacks(&warned(kind, reason, message), words);
    }
}

#[test]
fn a_crash_may_follow_from_a_limit_but_a_bad_image_does_not() {
    let beside = |reason: &str| {
        claim("storageClassName: gp3")
            + &format!(
                "pod/default/app: {{spec: {{containers: [name: c]}}, status: {{containerStatuses: [{{name: c, restartCount: 2, state: {{waiting: {{reason: {reason}}}}}}}]}}}}"
            )
    };
    assert_lacks(&beside("CrashLoopBackOff"), "gp3");
    assert_is_a_fault(&beside("InvalidImageName"));
}

#[test]
fn a_wait_goes_on_while_something_may_yet_supply_what_is_missing() {
    let prospect = |objects: &str, runs_containers| {
        let mut walk = Walk::new();
        walk.user().write("helm", NODE).write("helm", objects).end();
        let cluster = Cluster {
            now: walk.snapshot(),
            before: &Snapshot::default(),
            is_declared: &|_| false,
            runs_containers,
        };
        cluster.prospect(&cluster.limits()[0].lack)
    };
    let agent = |id: &str| {
        format!("daemonset/{id}: {{spec: {{template: {{spec: {{volumes: [hostPath: {{}}]}}}}}}}}")
    };
    let (gpu, crowded) = (asking("a.example/gpu", "1"), asking("cpu", "1"));
    let labeller = "clusterrole/a: {rules: [{apiGroups: [''], resources: [nodes], verbs: [patch]}]}
clusterrolebinding/a: {roleRef: {name: a}, subjects: [{kind: ServiceAccount, namespace: default, name: default}]}";
    let job = "pod/default/job: {spec: {restartPolicy: Never, nodeName: worker}}";
    for (objects, runs_containers, expected) in [
        (
            gpu.clone() + &agent("kube-system/kube-proxy"),
            true,
            Prospect::Never,
        ),
        (
            gpu.clone() + &agent("kube-system/plugin"),
            true,
            Prospect::Open,
        ),
        (
            gpu.clone() + &agent("kube-system/plugin"),
            false,
            Prospect::Never,
        ),
        (gpu + labeller, true, Prospect::Open),
        (asking("cpu", "64") + labeller, true, Prospect::Never),
        (crowded.clone(), true, Prospect::UnlessJustFreed),
        (crowded + job, true, Prospect::Open),
    ] {
        assert_eq!(prospect(&objects, runs_containers), expected, "{objects}");
    }
}
