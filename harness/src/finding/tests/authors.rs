//! In a stack, an object belongs to the release whose account made it.

use crate::finding::fixture::{Package, Walk};
use crate::kube::{Id, Request};

const CRD: &str = "crd/plugins.example.org: {}";

fn first() -> Package {
    Package::new("{serviceaccount/default/first: {}, pod/default/first: {}}")
}

fn second() -> Package {
    Package::new("serviceaccount/default/second: {}").release("second", "default")
}

fn by(account: &str, resource: &str, name: &str) -> Request {
    Request {
        account: Some(Id::new("serviceaccount", Some("default"), account)),
        program: "manager".into(),
        verb: if resource == "nodes" {
            "patch"
        } else {
            "create"
        }
        .into(),
        resource: resource.into(),
        name: name.into(),
        has_succeeded: true,
        ..Request::default()
    }
}

/// `made` appears while the second release is installed. The rules that the two deletes raise, last first.
fn blamed(made: &str, requests: &[Request]) -> [String; 2] {
    let mut walk = Walk::new();
    walk.install(&first()).end();
    let step = walk.install(&second()).write("manager", made);
    requests
        .iter()
        .cloned()
        .fold(step, |step, it| step.request(it))
        .end();
    [second(), first()].map(|package| {
        let events = walk.delete(&package).end().events.into_iter();
        let rules = events.filter_map(|event| match event {
            crate::record::Event::Finding(finding) => Some(finding.rule.to_string()),
            _ => None,
        });
        rules.collect()
    })
}

#[test]
fn the_account_decides_and_not_the_step() {
    let request = |account| [by(account, "crds", "plugins.example.org")];
    assert_eq!(blamed(CRD, &request("first")), ["", "orphaned-crd"]);
    assert_eq!(blamed(CRD, &request("second")), ["orphaned-crd", ""]);
    assert_eq!(blamed(CRD, &[]), ["orphaned-crd", ""]);
}

#[test]
fn under_the_default_account_the_pod_decides() {
    let request = Request {
        pod: Some("pod/default/first".into()),
        ..by("default", "crds", "plugins.example.org")
    };
    assert_eq!(blamed(CRD, &[request]), ["", "orphaned-crd"]);
}

#[test]
fn a_generated_name_goes_to_the_only_release_that_asked_for_one() {
    let made = "clusterrole/agent-x7k2p: {metadata: {generateName: agent-}}";
    let [one, other] = ["first", "second"].map(|account| by(account, "clusterroles", ""));
    assert_eq!(
        blamed(made, std::slice::from_ref(&one)),
        ["", "leftover-object"]
    );
    assert_eq!(blamed(made, &[one, other]), ["leftover-object", ""]);
}

#[test]
fn a_nodes_label_goes_to_the_release_whose_program_wrote_to_nodes() {
    let mut walk = Walk::new();
    walk.user().write("kubelet", "node/one: {}").end();
    walk.install(&first()).end();
    let labelled = "node/one: {metadata: {labels: {example.org/gpu: 'true'}}}";
    let heartbeat = Request {
        account: None,
        program: "kubelet".into(),
        ..by("", "nodes", "one")
    };
    let step = walk.install(&second()).write("manager", labelled);
    step.request(heartbeat)
        .request(by("first", "nodes", "one"))
        .end();
    walk.delete(&second()).end().assert_raises(&[]);
    walk.delete(&first())
        .end()
        .assert_raises(&["leftover-node-state"]);
}

#[test]
fn an_objects_maker_is_that_of_its_first_version() {
    let claim = |managers: &str| {
        format!("persistentvolumeclaim/default/data: {{metadata: {{managedFields: [{managers}]}}}}")
    };
    let later = "{manager: provisioner, time: '2', fieldsV1: {}}, {manager: kube-scheduler, time: '1', fieldsV1: {}}, \
                 {manager: kube-controller-manager, time: '3', fieldsV1: {}}";
    let mut walk = Walk::new();
    walk.install(&second())
        .write(
            "",
            &claim("{manager: kube-controller-manager, time: '1', fieldsV1: {}}"),
        )
        .write("", &claim(later))
        .end();
    assert_eq!(
        walk.delete(&second()).end().raised()[0].evidence,
        [
            "persistentvolumeclaim/default/data, made by kube-controller-manager in the step \"install\""
        ]
    );
}
