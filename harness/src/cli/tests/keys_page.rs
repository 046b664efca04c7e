//! docs/reference/scenario-keys.md, from the JSON schema.

use indexmap::IndexSet;
use serde_json::Value;

use super::page::{assert_current, code_list, table};
use crate::finding::RULES;
use crate::scenario::schema;

const INTRODUCTION: &str = "\
# Scenario keys

This page lists every key of a scenario. [Scenarios](scenarios.md) and [Checks](checks.md) explain how they work
together. Where a key takes “text or a list”, one item can stand without the list. An “ID pattern” is an
object's [ID](checks.md#ids), in which `*` matches anything.

For completion in an editor, save the output of `kindwalk schema` ([a copy](../scenario.schema.json)) beside your
scenarios, and start each with `# yaml-language-server: $schema=scenario.schema.json`.
";

const ABOUT_CHECKS: &str = "\
Each check has one subject, which says what it looks at, and other keys that say what must be true of it. `object`,
`http` and `command` can stand alone.
";

#[test]
fn the_page_of_keys_is_current() {
    let schema = schema();
    let definitions = &schema["definitions"];
    let page = [
        INTRODUCTION.to_owned(),
        section("The file", "", &schema),
        section("A step", "", &definitions["step"]),
        section("An include", "", &definitions["include"]),
        subjects(&definitions["check"]),
        section("Keys of a check", "", &definitions["check"]),
    ];
    let source = "the keys' descriptions in harness/src/scenario/";
    assert_current("scenario-keys.md", source, &page.concat());
}

/// A table of the keys of `map`, and then a section for each key that holds a map.
fn section(title: &str, path: &str, map: &Value) -> String {
    let is_required = |name: &str| list(&map["required"]).iter().any(|it| it == name);
    let mut keys = Vec::from_iter(map["properties"].as_object().unwrap());
    keys.sort_by_key(|(name, _)| !is_required(name));
    let rows = keys.iter().map(|(name, key)| {
        let description = key["description"].as_str().unwrap();
        assert!(description.ends_with('.'), "{path}{name}: {description}");
        let required = if is_required(name) { " (required)" } else { "" };
        let values = values(key, &format!("{path}{name}"));
        [format!("`{name}`{required}"), values, description.into()]
    });
    let level = if path.is_empty() { "##" } else { "###" };
    let table = table(["Key", "Value", "Meaning"], rows);
    let mut text = format!("\n{level} {title}\n\n{table}");
    for (name, key) in keys {
        if let Some(inner) = inner_map(key) {
            text += &section(&format!("`{path}{name}`"), &format!("{path}{name}."), inner);
        }
    }
    text
}

fn subjects(check: &Value) -> String {
    let rows = list(&check["anyOf"]).iter().map(|subject| {
        let names = names(&subject["propertyNames"]["enum"]);
        let name = subject["required"][0].as_str().unwrap();
        let others = code_list(names.filter(|other| *other != name));
        [format!("`{name}`"), others]
    });
    let table = table(["Subject", "Keys that can go with it"], rows);
    format!("\n## A check\n\n{ABOUT_CHECKS}\n{table}")
}

/// What the key at `path` takes, in words.
fn values(key: &Value, path: &str) -> String {
    let words = forms(key).into_iter().filter_map(|form| word(form, path));
    Vec::from_iter(IndexSet::<String>::from_iter(words)).join(" or ")
}

fn word(form: &Value, path: &str) -> Option<String> {
    let link = |text: &str| format!("[{text}](#{})", path.to_lowercase().replace('.', ""));
    let kind = form["type"].as_str().or(form["type"][0].as_str());
    let refers_to = |name: &str| {
        let mut forms = forms(&form["items"]).into_iter().chain([form]);
        forms.any(|it| it["$ref"] == format!("#/definitions/{name}"))
    };
    Some(match kind {
        _ if refers_to("step") => "a list of [steps](#a-step) and [includes](#an-include)".into(),
        None if refers_to("check") => "a [check](#a-check)".into(),
        None if list(&form["enum"]).len() == RULES.len() => "a [rule](rules.md)".into(),
        None if form["enum"].is_array() => code_list(names(&form["enum"])),
        None => format!("`{}`", form.get("const")?),
        Some("string") if form["pattern"].is_string() => "a duration".into(),
        Some("string") => "text".into(),
        Some("integer") => "a number".into(),
        Some("boolean") => "a boolean".into(),
        Some("array") if inner_map(form).is_some() => link("a list"),
        Some("array") => "a list".into(),
        Some("object") if inner_map(form).is_some() => link("a map"),
        Some("object") => "a map".into(),
        Some(_) => return None,
    })
}

/// The map with keys of its own that `key` holds: itself, in a list, or under names of the user's.
fn inner_map(key: &Value) -> Option<&Value> {
    forms(key).into_iter().find_map(|form| {
        if form["properties"].is_object() {
            return Some(form);
        }
        inner_map(form.get("items").or(form.get("additionalProperties"))?)
    })
}

fn forms(key: &Value) -> Vec<&Value> {
    match key["anyOf"].as_array() {
        Some(choices) => choices.iter().flat_map(forms).collect(),
        None => vec![key],
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn names(value: &Value) -> impl Iterator<Item = &str> {
    list(value).iter().filter_map(Value::as_str)
}
