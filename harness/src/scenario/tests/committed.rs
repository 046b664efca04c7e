//! The repository's own scenarios, examples and schema stay valid.

use std::collections::BTreeSet;
use std::fs;

use super::*;
use crate::kube::{items, text};

#[test]
fn the_scenarios_folder_is_valid() {
    if let Err(errors) = discover(&[workspace().join("scenarios")], &Overrides::default()) {
        panic!(
            "{}",
            errors
                .iter()
                .map(|error| format!("{error}\n"))
                .collect::<String>()
        );
    }
}

#[test]
fn every_scenario_in_the_docs_is_valid() {
    let docs = workspace()
        .join("docs")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let pages = docs.chain([workspace().join("README.md")]);
    let mut checked = 0;
    for page in pages.filter(|page| page.is_file() && page.extension().is_some_and(|e| e == "md")) {
        for block in fs::read_to_string(&page)
            .unwrap()
            .split("```yaml\n")
            .skip(1)
        {
            let block = block.split("```").next().unwrap();
            let first = block.lines().find(|line| !line.starts_with('#'));
            if first.is_some_and(|line| line.trim_start().starts_with("kindwalk:")) {
                plans(block).unwrap_or_else(|error| panic!("in {}: {error}", page.display()));
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn the_committed_schema_is_current() {
    let path = workspace().join("docs/scenario.schema.json");
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        fs::write(&path, format!("{:#}\n", schema())).unwrap();
    }
    let committed: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert!(
        committed == schema(),
        "run `kindwalk schema > docs/scenario.schema.json`"
    );
}

#[test]
fn every_key_of_a_check_belongs_to_a_subject() {
    let check = &schema()["definitions"]["check"];
    let subjects = items(&check["anyOf"]).iter();
    let names = subjects.flat_map(|subject| items(&subject["propertyNames"]["enum"]));
    let names: BTreeSet<&str> = names.map(text).collect();
    let keys = check["properties"].as_object().unwrap().keys();
    assert_eq!(names, keys.map(String::as_str).collect());
}
