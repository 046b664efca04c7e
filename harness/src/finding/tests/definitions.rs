//! The rules' definitions, and what is generated from them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::finding::{RULES, rule_ids, rules_worst_first};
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

fn table_of_rules() -> String {
    let mut table = "| Rule | Severity | Raised when |\n| --- | --- | --- |\n".to_owned();
    for rule in rules_worst_first() {
        table += &format!("| `{}` | {} | {}", rule.id, rule.severity, rule.summary);
        for case in rule.cases.iter().filter(|c| c.severity != rule.severity) {
            table += &format!(". Severity for {}: {}", case.name, case.severity);
        }
        table += " |\n";
    }
    table
}

fn table_of_resolutions() -> String {
    let mut rows: IndexMap<&str, Vec<String>> = IndexMap::new();
    for rule in RULES {
        if let Some(when) = rule.resolved_when() {
            rows.entry(when).or_default().push(format!("`{}`", rule.id));
        }
    }
    let mut table = "| A subject of | Is resolved when |\n| --- | --- |\n".to_owned();
    for (when, ids) in rows {
        table += &format!("| {} | {when} |\n", ids.join(", "));
    }
    table
}

#[test]
fn the_tables_in_the_docs_are_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/findings.md");
    let committed = fs::read_to_string(&path).unwrap();
    let mut current = committed.clone();
    for table in [table_of_rules(), table_of_resolutions()] {
        let start = current.find(table.lines().next().unwrap()).unwrap();
        let length = current[start..].find("\n\n").unwrap();
        current.replace_range(start..=start + length, &table);
    }
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        return fs::write(&path, current).unwrap();
    }
    assert!(
        committed == current,
        "run `INSTA_UPDATE=always cargo test --lib finding::`"
    );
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
