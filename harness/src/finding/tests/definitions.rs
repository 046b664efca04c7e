//! The rules' definitions.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::finding::{RULES, rule_ids};
use crate::report::{Walk, html, log, markdown, result_json};

#[test]
fn each_rule_is_listed_once_and_named_after_its_file() {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|it| it.unwrap().path());
    let rules = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/finding/rules");
    let topics = entries(&rules).filter(|path| path.is_dir());
    let defines_a_rule = |path: &PathBuf| {
        let source = fs::read_to_string(path).or_else(|_| fs::read_to_string(path.join("mod.rs")));
        source.unwrap().contains("pub static RULE: Rule")
    };
    let files = topics.flat_map(|it| entries(&it)).filter(defines_a_rule);
    let name = |path: PathBuf| path.file_stem().unwrap().to_string_lossy().into_owned();
    let ids = BTreeSet::from_iter(files.map(|path| name(path).replace('_', "-")));
    assert_eq!(ids, rule_ids().map(str::to_owned).collect());
    assert_eq!(ids.len(), RULES.len());
}

#[test]
fn each_rule_has_a_summary_an_example_and_advice() {
    for rule in RULES {
        let has_summary = !rule.summary.is_empty() && !rule.summary.ends_with('.');
        let cases = rule.cases.iter().map(|case| case.advice);
        let cases = cases.chain(rule.on_routes.iter().map(|it| it.advice));
        let mut sentences = cases.chain([rule.example, rule.advice]);
        assert!(
            has_summary && sentences.all(|text| text.ends_with('.')),
            "{}",
            rule.id
        );
    }
}

#[test]
fn advice_is_for_audits_too_and_so_names_no_key_of_a_scenario() {
    for rule in RULES {
        let cases = rule.cases.iter().map(|case| case.advice);
        for advice in cases.chain([rule.advice]) {
            let words = ["scenario", "compareFresh", "`cluster.", "`setup`"];
            assert!(!words.iter().any(|it| advice.contains(it)), "{advice}");
        }
    }
}

#[test]
fn each_cause_is_a_rule() {
    for cause in RULES.iter().flat_map(|rule| rule.follows_from) {
        assert!(rule_ids().any(|id| id == *cause), "{cause}");
    }
}

#[test]
fn a_record_with_a_rule_of_a_later_release_opens_and_is_shown() {
    let record = include_str!("../../../samples/events-v1.jsonl");
    let record = record.replace(
        r#""rule":"kept-on-purpose""#,
        r#""rule":"not-yet-invented""#,
    );
    let entries = crate::record::parse(record.as_bytes(), Path::new("sample")).unwrap();
    assert_eq!(entries.len(), record.lines().count());
    let walk = Walk::from_entries(&entries).unwrap();
    for output in [
        log(&entries),
        markdown(&walk),
        html(&walk),
        result_json(&walk),
    ] {
        assert!(output.contains("not-yet-invented"), "{output}");
        assert!(
            output.contains("The delete leaves 4 declared CRDs"),
            "{output}"
        );
    }
}
