//! Files as editors and shells save them mean what a clean file does, or are refused by cause.

use serde_json::{Value, json};

use super::common::*;
use super::shared;
use crate::support::walk::Project;

const POD_TEMPLATE: &str = "\
apiVersion: v1
kind: PodTemplate
metadata:
  name: NAME
  labels: &labels {app: demo}
  annotations:
    text: |
      café
      --- not a separator
template:
  metadata:
    labels: {<<: *labels, tier: web}
  spec:
    automountServiceAccountToken: no
    containers: [{name: a, image: a, tty: yes}]
    volumes: [{name: v, configMap: {name: c, defaultMode: 0644}}]
";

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

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

/// Each form's name, and `text` in that form.
fn forms(text: impl Fn(&str) -> String) -> Vec<(&'static str, Vec<u8>)> {
    let form = |name, save: fn(&str) -> Vec<u8>| (name, save(&text(name)));
    vec![
        form("clean", |text| text.into()),
        form("bom", |text| format!("\u{feff}{text}").into()),
        form("crlf", |text| text.replace('\n', "\r\n").into()),
        form("utf16le", |text| {
            utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)
        }),
        form("utf16be", |text| utf16(text, u16::to_be_bytes)),
        form("unended", |text| text.trim_end().into()),
        form("separators", |text| {
            format!("---\n# only a comment\n---\n\n--- # here\n{text}---\n").into()
        }),
    ]
}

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

#[test]
fn a_scenario_means_the_same_in_every_form() {
    let scenario =
        "kindwalk: 1\nmatrix: {a: &values [café, 'no'], b: *values}\n".to_owned() + PASSES + "\n";
    let listed = |(_, bytes): (&str, Vec<u8>)| {
        let project = Project::new().with("saved.yml", bytes);
        crate::support::sandbox::output_of(project.kindwalk().args(["list", "."]))
    };
    let lists: Vec<String> = forms(|_| scenario.clone())
        .into_iter()
        .map(listed)
        .collect();
    assert_contains(&lists[0], "saved-café-no");
    assert!(lists.iter().all(|list| *list == lists[0]), "{lists:#?}");
}

#[test]
fn a_file_that_cannot_be_read_is_refused_before_anything_starts() {
    let clean = POD_TEMPLATE.replace("NAME", "a");
    let latin1: Vec<u8> = clean.chars().map(|c| c as u8).collect();
    let scenario = "packages: {a: {manifests: a.yaml}}\nsteps: [{name: Install, install: a}]";
    for (bytes, cause) in [
        (latin1, "a.yaml:8: the text is not valid UTF-8"),
        (clean.replace("  name", "\tname").into(), "not tabs"),
        (clean.replacen(": ", ":\u{a0}", 1).into(), "no-break space"),
        (format!("```yaml\n{clean}```\n").into(), "Markdown fence"),
        (POD_TEMPLATE.replace("NAME", "no").into(), "quote it"),
    ] {
        crate::safety::limits::assert_refused(
            Project::new().with("a.yaml", bytes),
            scenario,
            cause,
        );
    }
}

#[test]
fn what_pasting_leaves_in_a_scenario_is_named() {
    for (pasted, cause) in [
        ("title:\u{a0}A\nabout: b", "no-break space"),
        ("```", "Markdown fence"),
    ] {
        crate::safety::limits::assert_refused(
            Project::new(),
            &format!("{PASSES}\n{pasted}\n"),
            cause,
        );
    }
}
