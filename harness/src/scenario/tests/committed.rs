//! The repository's own scenarios and schema stay valid.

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
fn the_committed_schema_is_current() {
    let path = workspace().join("docs/scenario.schema.json");
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        fs::write(&path, format!("{:#}\n", schema())).unwrap();
    }
    let committed: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    assert!(
        committed == schema(),
        "the schema is out of date: run `just docs`"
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
