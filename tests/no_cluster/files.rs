//! Files as editors and shells save them mean what a clean file does, or are refused by cause.

use super::limits::assert_refused;
use crate::support::{Exits, PASSES, Project, assert_contains};

pub const POD_TEMPLATE: &str = "\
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

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(bytes)
        .collect()
}

/// Each form's name, and `text` in that form.
pub fn forms(text: impl Fn(&str) -> String) -> Vec<(&'static str, Vec<u8>)> {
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

#[test]
fn a_scenario_means_the_same_in_every_form() {
    let scenario =
        "kindwalk: 1\nmatrix: {a: &values [café, 'no'], b: *values}\n".to_owned() + PASSES + "\n";
    let listed = |(_, bytes): (&str, Vec<u8>)| {
        let project = Project::new().with("saved.yml", bytes);
        project.kindwalk("list .").exits(0).stdout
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
        assert_refused(Project::new().with("a.yaml", bytes), scenario, cause);
    }
}

#[test]
fn what_pasting_leaves_in_a_scenario_is_named() {
    for (pasted, cause) in [
        ("title:\u{a0}A\nabout: b", "no-break space"),
        ("```", "Markdown fence"),
    ] {
        assert_refused(Project::new(), &format!("{PASSES}\n{pasted}\n"), cause);
    }
}
