//! The walk of an operator whose upgrade hook misses a CRD: passed, failed and cut.

use super::record::{Record, change, labels, moved, pod, step};
use crate::kube::ChangeKind::{Created, Removed};
use crate::kube::*;
use crate::record::*;

const SCRATCH: &str = "/tmp/kindwalk-x7k2p";
const CLUSTER: &str = "kindwalk-x7k2p";
const CRDS: [&str; 4] = ["policies", "drivers", "pools", "domains"];

pub fn passed() -> Vec<Entry> {
    let mut record = until_the_upgrade();
    record.check("4 CRDs match *.example.org", "found 4: domains.example.org, drivers.example.org, policies.example.org and pools.example.org", Truth::True);
    let changes = vec![
        change(Created, "crd/domains.example.org"),
        moved(
            "deployment/widgets/operator",
            "spec.template.spec.containers[0].image",
            Some("\"example.org/operator:1\""),
            "\"example.org/operator:2\"",
        ),
        pod(Removed, "6d9f-abcde"),
        pod(Created, "77c4-fghij"),
    ];
    inventory(&mut record, changes, &[2, 2, 1, 1], 70);
    record.emit(Event::FindingResolved { number: 1 });
    record.end_step(Status::Passed, None);

    record.start(3);
    record.run(
        &format!("kubectl delete -f {SCRATCH}/new/objects.yaml"),
        "deployment.apps \"operator\" deleted\n",
    );
    record.spend(Work::Action, 9.0);
    let mut changes = vec![
        change(Removed, "deployment/widgets/operator"),
        pod(Removed, "77c4-fghij"),
    ];
    changes.push(change(Removed, "policy.example.org/default"));
    inventory(&mut record, changes, &[2, 2, 1, 1], 70);
    let left: Vec<Id> = labels(Created).into_iter().map(|label| label.id).collect();
    record.emit(Event::Finding(Finding {
        scenario: None,
        number: 2,
        rule: "leftover-node-state".into(),
        severity: Severity::Warning,
        step: "Delete it".into(),
        message: "After the delete, 70 labels remain on the node.".into(),
        evidence: left
            .iter()
            .map(|id| format!("{id}, written by labeller"))
            .collect(),
        subjects: left.clone(),
        advice: "Remove them in a post-delete hook.".into(),
        scope: Scope::default(),
        options: Default::default(),
    }));
    record.end_step(Status::Passed, None);

    let left = left.into_iter().chain(["crd/policies.example.org".into()]);
    let leftovers = left.map(|id| Leftover {
        manager: Some(
            if id.is_node_state() {
                "labeller"
            } else {
                "kubectl"
            }
            .into(),
        ),
        step: "Install the old version".into(),
        id,
    });
    record.emit(Event::EndState {
        leftovers: leftovers.collect(),
        images: vec![ImageInfo {
            name: "example.org/operator:2".into(),
            digest: format!("sha256:{}", "5e".repeat(32)),
        }],
    });
    tear_down(&mut record);
    record.end(Status::Passed, None)
}

pub fn failed() -> Vec<Entry> {
    let mut record = until_the_upgrade();
    record.spend(Work::Checks, 60.0);
    let seen = "found 3:\ndrivers.example.org\npolicies.example.org\npools.example.org";
    record.check("4 CRDs match *.example.org", seen, Truth::False);
    let problem = "Expected that 4 CRDs match *.example.org, but found 3.";
    record.end_step(Status::Failed, Some(problem));
    let files = vec!["events.txt".into(), "pods.txt".into()];
    record.emit(Event::Diagnostics { files });
    tear_down(&mut record);
    record.end(Status::Failed, Some(problem))
}

/// Killed while the upgrade's command ran.
pub fn cut() -> Vec<Entry> {
    let mut entries = until_the_upgrade().entries;
    entries.retain(|entry| !matches!(entry.event, Event::CommandEnded { command: 4, .. }));
    entries
}

pub fn info() -> WalkInfo {
    let mut steps = vec![
        step("Install the old version", Operation::Install, "old", 20),
        step("Run the pre-upgrade hook", Operation::Hooks, "new", 30),
        step("Apply the new version", Operation::Upgrade, "new", 40),
        step("Delete it", Operation::Delete, "new", 50),
    ];
    steps[1].note =
        Some("The chart moves its CRDs in a Job, since Helm leaves `crds/` alone.".into());
    WalkInfo {
        format: FORMAT,
        kindwalk: "0.1.0".into(),
        name: "widgets-1.34.3".into(),
        scenario: "widgets".into(),
        file: Some("scenarios/widgets.yaml".into()),
        title: "Upgrade and delete the Widget Operator".into(),
        about: Some("Does the **pre-upgrade hook** bring every CRD along?".into()),
        not_covered: vec!["No widget was attached to the node.".into()],
        matrix: [("kubernetes".into(), "1.34.3".into())].into(),
        given: Vec::new(),
        fail_on: None,
        allow_skip: false,
        earlier_tries: Vec::new(),
        steps,
    }
}

fn prepared() -> Record {
    let mut record = Record::new(info());
    let (provider, reason) = (Provider::Kind, None);
    record.emit(Event::ProviderChosen { provider, reason });
    record.emit(Event::Scratch {
        path: SCRATCH.into(),
    });
    for (name, version) in [("kind", "0.31.0"), ("kubectl", "1.34.1")] {
        let (name, version) = (name.into(), version.into());
        record.emit(Event::Tool { name, version });
    }
    record.run(
        &format!("kind create cluster --name {CLUSTER} --kubeconfig {SCRATCH}/kubeconfig"),
        &format!("Creating cluster \"{CLUSTER}\" ...\n"),
    );
    record.spend(Work::Cluster, 17.0);
    record.emit(Event::ClusterReady(ClusterInfo {
        name: CLUSTER.into(),
        kubernetes: "1.34.3".into(),
        nodes: vec![format!("{CLUSTER}-control-plane")],
        node_image: Some("kindest/node:v1.34.3".into()),
    }));
    for (key, version, crds) in [("old", "1.0.0", 2), ("new", "2.0.0", 4)] {
        let phases = [HookPhase::PreUpgrade, HookPhase::PreRollback];
        let hooks = phases.map(|phase| HookInfo {
            phase,
            id: "job/widgets/move-crds".into(),
        });
        record.emit(Event::Package(PackageInfo {
            values: Some(ValuesInfo::default()),
            key: key.into(),
            source: format!("chart packages/widgets/{key}"),
            version: Some(version.into()),
            sha256: format!("a{crds}").repeat(32),
            via: Via::Kubectl,
            release: "widgets".into(),
            namespace: "widgets".into(),
            crds,
            objects: 5,
            hooks: if key == "new" {
                hooks.into()
            } else {
                Vec::new()
            },
        }));
    }
    record.emit(Event::Baseline(InventorySummary::default()));
    record
}

fn until_the_upgrade() -> Record {
    let mut record = prepared();
    record.start(0);
    let output: String = (1..=40)
        .map(|n| format!("configmap/part-{n} created\n"))
        .collect();
    record.run(
        &format!("kubectl apply -f {SCRATCH}/old/objects.yaml"),
        &output,
    );
    record.spend(Work::Action, 21.5);
    record.check(
        "2 CRDs match *.example.org",
        "found 2: drivers.example.org and policies.example.org",
        Truth::True,
    );
    let ids = "crd/policies.example.org crd/drivers.example.org namespace/widgets \
        deployment/widgets/operator policy.example.org/default serviceaccount/widgets/operator";
    let mut changes: Vec<_> = ids.split(' ').map(|id| change(Created, id)).collect();
    changes.push(pod(Created, "6d9f-abcde"));
    changes.extend(labels(Created));
    inventory(&mut record, changes, &[1, 1], 70);
    record.end_step(Status::Passed, None);

    record.start(1);
    record.run(
        &format!("kubectl apply -f {SCRATCH}/new/pre-upgrade.yaml"),
        "job.batch/move-crds created\n",
    );
    record.hook(
        HookPhase::PreUpgrade,
        "serviceaccount/widgets/move-crds",
        HookOutcome::Created,
    );
    record.spend(Work::Action, 6.0);
    record.emit(Event::HookLog {
        hook: "job/widgets/move-crds".into(),
        container: "move".into(),
        text: "$ apply-crds\nApplied 3 CRDs\n".into(),
    });
    record.hook(
        HookPhase::PreUpgrade,
        "job/widgets/move-crds",
        HookOutcome::Completed,
    );
    let field = "spec.versions[0].schema.openAPIV3Schema.properties.size";
    let changes = vec![
        moved(
            "crd/policies.example.org",
            field,
            None,
            "{\"type\":\"integer\"}",
        ),
        moved(
            "crd/drivers.example.org",
            field,
            None,
            "{\"type\":\"integer\"}",
        ),
        change(Created, "crd/pools.example.org"),
    ];
    inventory(&mut record, changes, &[2, 2, 1], 70);
    record.emit(Event::Finding(Finding {
        scenario: None,
        number: 1,
        rule: "hook-misses-crds".into(),
        severity: Severity::Warning,
        step: "Run the pre-upgrade hook".into(),
        subjects: vec!["crd/domains.example.org".into()],
        message: "The hook updated three of the package's four CRDs.".into(),
        evidence: vec!["domains.example.org is missing".into()],
        advice: "Have the hook apply every CRD of the chart.".into(),
        scope: Scope::default(),
        options: Default::default(),
    }));
    record.end_step(Status::Passed, None);

    record.start(2);
    record.run(
        &format!("kubectl apply -f {SCRATCH}/new/objects.yaml"),
        "deployment.apps/operator configured\n",
    );
    record.spend(Work::Action, 14.0);
    record
}

fn inventory(record: &mut Record, changes: Vec<Change>, generations: &[i64], labels: usize) {
    let names = CRDS.map(|name| format!("{name}.example.org"));
    let summary = InventorySummary {
        crds: names.into_iter().zip(generations.iter().copied()).collect(),
        node_labels: [("feature.example.org/".into(), labels)].into(),
        ..InventorySummary::default()
    };
    record.spend(Work::Inventory, 0.25);
    record.emit(Event::Changes { changes, summary });
}

fn tear_down(record: &mut Record) {
    record.run(&format!("kind delete cluster --name {CLUSTER}"), "");
    record.spend(Work::Teardown, 1.5);
    record.emit(Event::Teardown(Teardown::Removed {
        cluster: CLUSTER.into(),
        proof: "The engine lists no container of it.".into(),
    }));
    let (before, after) = (Some("c0".repeat(32)), Some("c0".repeat(32)));
    record.emit(Event::DefaultKubeconfig { before, after });
}
