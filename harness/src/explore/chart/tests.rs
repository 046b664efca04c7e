use serde_json::json;

use super::*;
use crate::explore::tests::{charts, key};

fn with_two_aliases() -> Charts {
    charts(&[
        (
            "Chart.yaml",
            "{name: shop, dependencies: [{name: db, alias: a, condition: 'a.enabled, all', tags: [data]}, {name: db, alias: b}]}",
        ),
        (
            "values.yaml",
            "{a: {port: 2}, global: {zone: own}, unset: null}",
        ),
        ("templates/all.yaml", ""),
        ("charts/db/Chart.yaml", "name: db"),
        (
            "charts/db/values.yaml",
            "{port: 1, global: {zone: theirs, tier: 1}}",
        ),
        ("charts/db/templates/all.yaml", ""),
        ("charts/lib/Chart.yaml", "{name: lib, type: library}"),
        ("charts/lib/templates/_helpers.tpl", ""),
        ("charts/lib/templates/never.yaml", ""),
    ])
}

#[test]
fn a_parents_defaults_win_and_global_is_shared() {
    let expected = json!({"a": {"port": 2}, "b": {"port": 1}, "global": {"zone": "own", "tier": 1}, "unset": null});
    assert_eq!(with_two_aliases().defaults, expected);
}

#[test]
fn a_subchart_is_there_once_for_each_alias_with_its_switches() {
    let charts = with_two_aliases();
    assert_eq!(
        Vec::from_iter(charts.templates.iter().map(|it| &*it.name)),
        [
            "shop/charts/lib/templates/_helpers.tpl",
            "shop/charts/b/templates/all.yaml",
            "shop/charts/a/templates/all.yaml",
            "shop/templates/all.yaml"
        ]
    );
    let port = key("a.port");
    let (owner, path) = charts.owner_of(&port);
    assert_eq!(path, key("port").segments());
    assert_eq!(owner.switches, ["a.enabled", "all", "tags.data"].map(key));
}

const COMMENTED: &str = "\
resources: {}
  # limits:
  #   cpu: 100m

hosts: []
# - a.example.org

web:
  # The port that it listens on.
  port: 80
  # scheme: https

# For example {runAsUser: 1000}
context: {}

# Note: this is only a sentence.
script: |
  # inside: text
";

#[test]
fn commented_examples_are_put_in_their_places() {
    let comments = charts(&[("values.yaml", COMMENTED)]).comments;
    let expected = json!({
        "resources": {"limits": {"cpu": "100m"}},
        "hosts": ["a.example.org"],
        "web": {"scheme": "https"},
        "context": {"runAsUser": 1000},
    });
    assert_eq!(comments.examples, expected);
    let port = &comments.entries[&key("web.port")];
    assert_eq!(
        (port.line, port.description.trim()),
        (10, "The port that it listens on.")
    );
}

#[test]
fn values_saved_on_windows_are_read_alike() {
    let read = |text: &str| {
        let Charts {
            defaults, comments, ..
        } = charts(&[("values.yaml", text)]);
        let entries = comments
            .entries
            .into_iter()
            .map(|(key, it)| (key, it.line, it.description));
        (defaults, comments.examples, Vec::from_iter(entries))
    };
    assert_eq!(
        read(&format!("\u{feff}{}", COMMENTED.replace('\n', "\r\n"))),
        read(COMMENTED)
    );
}

#[test]
fn a_schema_is_followed_through_references_and_items() {
    let schema = json!({
        "properties": {"ports": {"type": ["null", "array"], "items": {"$ref": "#/$defs/port"}}},
        "$defs": {"port": {"properties": {"protocol": {"enum": ["TCP"], "examples": ["UDP"]}}}},
    });
    let schema = Schema::parse(schema.to_string().as_bytes());
    assert_eq!(
        Vec::from_iter(schema.suggestions(key("ports.*.protocol").segments())),
        ["TCP", "UDP"]
    );
    assert_eq!(schema.empty_value(key("ports").segments()), Some(json!([])));
    assert_eq!(schema.empty_value(key("other").segments()), None);
}
