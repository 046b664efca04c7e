//! The repository's own scenarios, examples and schema stay valid.

use std::fs;

use super::*;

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
    let of_subjects = keys::SUBJECTS
        .iter()
        .flat_map(|s| [&[s.name], s.matchers, s.options].concat());
    let of_subjects: std::collections::BTreeSet<_> = of_subjects.collect();
    assert_eq!(
        of_subjects,
        keys::CHECK.iter().map(|key| key.name).collect()
    );
}
