//! Vars, overrides, the matrix, and YAML written for them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::yaml::{Extent, parse_tree, parse_value, to_yaml};

/// What `${{ v }}` becomes as a Helm value.
fn value(default: &str, overrides: &Overrides) -> Value {
    let text = format!(
        "kindwalk: 1\nvars: {{v: {default}}}\npackages: {{p: {{chart: c, values: {{v: '${{{{ v }}}}'}}}}}}\n{ONE_STEP}"
    );
    plans_with(&text, overrides).unwrap()[0].scenario.packages["p"].values["v"].clone()
}

fn kubernetes(versions: &[&str]) -> Overrides {
    Overrides {
        set: Vec::new(),
        kubernetes: versions
            .iter()
            .map(|version| version.parse().unwrap())
            .collect(),
    }
}

#[test]
fn set_reads_a_value_unless_that_would_alter_it() {
    for (default, given, expected) in [
        ("1", "3", json!(3)),
        ("false", "true", json!(true)),
        ("[]", "[a, 1.30, 2, b:1]", json!(["a", "1.30", 2, "b:1"])),
        ("1", "1.30", json!("1.30")),
        ("1", "0644", json!("0644")),
        ("1", "a: b # c", json!("a: b # c")),
        ("1", "", json!("")),
        ("text", "true", json!("true")),
        ("'1'", "[a]", json!("[a]")),
    ] {
        assert_eq!(value(default, &set(&[("v", given)])), expected, "{given}");
    }
}

#[test]
fn a_number_inside_text_keeps_its_spelling() {
    let text =
        format!("kindwalk: 1\nvars: {{v: 1.30}}\ntitle: v${{{{v}}}} $${{{{ v }}}}\n{ONE_STEP}");
    let scenario = &plans(&text).unwrap()[0].scenario;
    assert_eq!(
        (&*scenario.title, &*scenario.shell_vars["VAR_V"]),
        ("v1.30 ${{ v }}", "1.30")
    );
}

#[test]
fn overrides_replace_an_axis() {
    let text = format!(
        "kindwalk: 1\nmatrix: {{via: [helm, kubectl], kubernetes: [1.32.3, 1.33.4]}}\n{ONE_STEP}"
    );
    let walks = |overrides| plans_with(&text, &overrides).unwrap();
    let all = walks(set(&[]));
    assert_eq!(
        names(&all),
        [
            "s-helm-1.32.3",
            "s-helm-1.33.4",
            "s-kubectl-1.32.3",
            "s-kubectl-1.33.4"
        ]
    );
    assert_eq!(all[1].scenario.cluster.kubernetes, "1.33.4".parse().ok());
    assert_eq!(all[2].matrix["via"], "kubectl");
    assert_eq!(
        names(&walks(set(&[("via", "x"), ("kubernetes", "[1.30, 1.34]")]))),
        ["s-x-1.30", "s-x-1.34"]
    );
    assert_eq!(
        names(&walks(kubernetes(&["v1.35.0"]))),
        ["s-helm-1.35.0", "s-kubectl-1.35.0"]
    );
}

#[test]
fn kubernetes_overrides_a_file_with_no_such_axis() {
    let text = format!(
        "kindwalk: 1\nvars: {{kubernetes: a}}\ntitle: ${{{{ kubernetes }}}}\ncluster: {{kubernetes: 1.32.3}}\n{ONE_STEP}"
    );
    for (versions, expected) in [
        (&["1.34"][..], &["s"][..]),
        (&["1.33.4", "v1.33.4", "1.34"], &["s-1.33.4", "s-1.34"]),
    ] {
        let plans = plans_with(&text, &kubernetes(versions)).unwrap();
        assert_eq!(names(&plans), expected);
        let last = plans
            .last()
            .unwrap()
            .instantiate(Path::new("/s"), "n")
            .unwrap();
        assert_eq!(
            (last.cluster.kubernetes, &*last.title),
            ("1.34".parse().ok(), "1.34")
        );
    }
}

#[test]
fn yaml_keeps_field_order_and_quotes_what_would_be_misread() {
    #[derive(serde::Serialize)]
    struct Fields {
        zebra: [&'static str; 5],
        apple: Value,
    }
    let fields = Fields {
        zebra: ["on", "no", "1.30", "plain text", "a: b\n"],
        apple: json!([{"a": [], "y": {"b": 1}}]),
    };
    insta::assert_snapshot!(to_yaml(&fields).unwrap(), @r#"
    zebra:
      - "on"
      - "no"
      - "1.30"
      - plain text
      - "a: b\n"
    apple:
      - a: []
        "y":
          b: 1
    "#);
}

const AWKWARD: &str =
    r#"([a-c0-9 \n\t"'`:,#&*!|<>/\\.{}\[\]$é\u{85}😀-]|\$\{\{ v \}\}|\.\./|yes){0,12}"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 96, ..Default::default() })]

    #[test]
    fn a_value_arrives_unchanged_and_changes_nothing_else(given in AWKWARD) {
        let text = format!(
            "kindwalk: 1\nvars: {{v: a}}\n{ONE_STEP}packages:\n  p:\n    chart: c\n    values:\n      \
             whole: ${{{{ v }}}}\n      part: <${{{{v}}}}|${{{{ v }}}}>\n      other: 1"
        );
        let scenario = plans_with(&text, &set(&[("v", &given)])).unwrap().remove(0).scenario;
        let expected = json!({"whole": given, "part": format!("<{given}|{given}>"), "other": 1});
        prop_assert_eq!(json!(scenario.packages["p"].values), expected);
        prop_assert_eq!(&scenario.shell_vars["VAR_V"], &given);
    }

    #[test]
    fn walk_names_are_single_path_components_and_stay_apart(one in AWKWARD, other in AWKWARD, repeat in 1..30usize) {
        let [a, b] = [&one, &other].map(|value| crate::scenario::names::walk_name(&[&value.repeat(repeat)]));
        prop_assert!(!a.is_empty() && a.len() <= 120 && !a.starts_with(['.', '-']));
        prop_assert!(a.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)));
        prop_assert_eq!(a == b, one == other);
    }

    #[test]
    fn written_yaml_reads_back(key in AWKWARD, text in AWKWARD) {
        let value = json!({"a": [{key: [[text], {}]}, 1.5, null]});
        prop_assert_eq!(parse_tree(&to_yaml(&value).unwrap()).unwrap().json().unwrap(), value.clone());
        prop_assert_eq!(parse_value(&to_yaml(&value).unwrap(), Extent::Whole).unwrap(), value);
    }

    #[test]
    fn text_that_looks_like_another_type_reads_back(text in "[-+]?(0[xob]?)?[-+0-9._eE:]{0,5}|(?i-u:y|n|yes|no|on|off|null|true|~|<<|=|[-+]?\\.(inf|nan))") {
        let value = json!({&text: [text]});
        prop_assert_eq!(parse_tree(&to_yaml(&value).unwrap()).unwrap().json().unwrap(), value.clone());
        // The parser of manifests does not see quotes, so to it the key `<<` is always a merge.
        prop_assume!(text != "<<");
        prop_assert_eq!(parse_value(&to_yaml(&value).unwrap(), Extent::Whole).unwrap(), value);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_at_a_line(at in 100..super::sample::SAMPLE.len() - 20, cut in 0..20usize, noise in AWKWARD) {
        let sample = super::sample::SAMPLE;
        if let Err(error) = plans(&format!("{}{noise}{}", &sample[..at], &sample[at + cut..])) {
            prop_assert!(error.line.is_some(), "{error}");
        }
    }
}

#[test]
fn a_matrix_value_that_holds_a_secret_names_its_walk_by_its_number() {
    let matrix = "{db: [plain, 'pg://a:swordfish@db'], apiToken: [catfish]}";
    let plans = plans(&format!("kindwalk: 1\nmatrix: {matrix}\n{ONE_STEP}")).unwrap();
    assert_eq!(names(&plans), ["s-plain-apiToken1", "s-db2-apiToken1"]);
}
