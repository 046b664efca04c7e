//! Manifests as editors and shells save them reach the cluster as kubectl would send them.

use serde_json::{Value, json};

use super::shared;
use crate::no_cluster::files::{POD_TEMPLATE, forms};
use crate::support::{Project, assert_contains};

pub const EVERY_FORM: &str = "
packages:
  saved: {manifests: objects, namespace: package}
steps:
  - name: With kubectl alone
    run: kubectl create namespace alone; kubectl apply -n alone -f objects
  - {name: As a package, install: saved}
  - {name: With apply, apply: objects}
  - {name: Read them, run: kubectl get podtemplates -A -o json > objects.json}
";

/// Each form of one manifest, and also a `List` and JSON.
fn manifests() -> Vec<(&'static str, Vec<u8>)> {
    let named = |name: &str| POD_TEMPLATE.replace("NAME", name);
    let mut files = forms(named);
    let items = named("list").replace('\n', "\n  ");
    files.push((
        "list",
        format!("apiVersion: v1\nkind: List\nitems:\n- {items}").into(),
    ));
    let json = json!({"apiVersion": "v1", "kind": "PodTemplate", "metadata": {"name": "json"},
        "template": {"spec": {"containers": [{"name": "a", "image": "a/b"}]}}});
    let json = format!("{json:#}").replace("  ", "\t").replace('/', "\\/");
    files.push(("json", json.into()));
    files
}

pub fn with_every_form(project: Project) -> Project {
    manifests().iter().fold(project, |project, (name, bytes)| {
        let extension = if *name == "json" { "json" } else { "yml" };
        project.with(&format!("objects/{name}.{extension}"), bytes)
    })
}

#[test]
fn the_cluster_gets_what_kubectl_alone_would_send() {
    let all: Value = shared::read("objects.json").parse().unwrap();
    // kubectl keeps what it sent in an annotation.
    let sent_to = |namespace: &str| -> Vec<String> {
        let objects = all["items"].as_array().unwrap().iter();
        let objects = objects.map(|object| &object["metadata"]);
        objects
            .filter(|metadata| metadata["namespace"] == namespace)
            .map(|metadata| metadata["annotations"].to_string().replace(namespace, ""))
            .collect::<Vec<_>>()
    };
    let without_default = |sent: Vec<String>| -> Vec<String> {
        sent.iter()
            .map(|text| text.replace("default", ""))
            .collect()
    };
    let alone = sent_to("alone");
    assert_eq!(alone.len(), manifests().len());
    assert_contains(&alone[0], r#"\"defaultMode\":420"#);
    assert_eq!(sent_to("package"), alone);
    assert_eq!(sent_to("default"), without_default(alone));
}
