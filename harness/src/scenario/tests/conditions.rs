//! Comparisons in `if`: those that are refused, and their near misses.

use super::*;

const VARS: &str = r#"vars: {full: "no", fast: false, size: 2, from: 1.9.0, minor: 1.30, unset: null, old-tag: "3", parts: [a]}"#;

fn plans_of(
    head: &str,
    condition: &str,
    overrides: &Overrides,
) -> Result<Vec<Plan>, ScenarioError> {
    let steps = format!("steps: [{{name: a, run: x, if: '{condition}'}}]");
    plans_with(&format!("kindwalk: 1\n{head}\n{steps}"), overrides)
}

/// The condition's value in each walk, on a cluster of version 1.34.3.
fn values(head: &str, condition: &str, overrides: &Overrides) -> Vec<bool> {
    let plans = plans_of(head, condition, overrides).unwrap_or_else(|error| panic!("{error}"));
    let value = |plan: &Plan| {
        plan.scenario.steps[0].conditions[0]
            .holds("1.34.3")
            .unwrap()
    };
    plans.iter().map(value).collect()
}

#[test]
fn a_comparison_that_cannot_mean_what_it_says_is_refused() {
    let minors = r#"matrix: {kubernetes: ["1.33", "1.34"]}"#;
    let refusals = [
        (VARS, "full == true"),
        (VARS, "true != full"),
        (VARS, r#"fast == "false""#),
        (VARS, r#"fast != "no""#),
        (VARS, r#"fast && size in ["1", "2"]"#),
        (VARS, r#"size in [1, "2"]"#),
        (VARS, r#"minor == "1.30""#),
        (VARS, r#"vars["old-tag"] == 3"#),
        (VARS, r#"parts == "a""#),
        (VARS, r#"["1", "2"].exists(it, size == it)"#),
        (VARS, r#"kubernetes == "1.34""#),
        (VARS, "kubernetes == 1.34"),
        (VARS, r#"kubernetes != "v1.34.3""#),
        (VARS, r#"kubernetes == "1.34.x""#),
        (VARS, r#"kubernetes in ["1.33.4", "1.34"]"#),
        (VARS, r#"kubernetes.startsWith("v1.34")"#),
        (VARS, r#"kubernetes <= "1.34""#),
        (VARS, r#""1.9" < kubernetes"#),
        (VARS, r#"kubernetes >= "1.33.4""#),
        (VARS, "kubernetes >= 1.33"),
        (VARS, r#"from < "1.10.0""#),
        (
            "matrix: {kubernetes: [1.33.4, 1.34.3]}",
            r#"kubernetes == "1.34""#,
        ),
        (minors, r#"kubernetes != "1.34.3""#),
        (minors, r#"kubernetes.startsWith("1.34.")"#),
        (r#"matrix: {size: [1, "2"]}"#, r#"size == "1""#),
    ]
    .map(
        |(head, condition)| match plans_of(head, condition, &Overrides::default()) {
            Ok(_) => panic!("accepted: {condition}"),
            Err(error) => format!("{condition}\n    {}\n", error.message),
        },
    );
    insta::assert_snapshot!(refusals.concat());
}

#[test]
fn a_sound_comparison_keeps_its_value() {
    for condition in [
        r#"full == "no" && !fast && size == 2.0 && size in [1, 2] && "a" in parts"#,
        r#"unset == null && unset != "a" && full != null"#,
        r#"size in [2, "auto"] && (fast == false || fast == "false")"#,
        r#"kubernetes == "1.34.3" && kubernetes != "1.32.3" && kubernetes.startsWith("1.34.")"#,
        r#"kubernetes >= "1.33" && kubernetes < "1.35" && from < "2.0.0" && full < "yes""#,
        r#"semver(kubernetes).minor() == 34 && semver(from).compareTo(semver("1.10.0")) < 0"#,
    ] {
        assert_eq!(
            values(VARS, condition, &Overrides::default()),
            [true],
            "{condition}"
        );
    }
    for (head, condition) in [
        ("matrix: {mode: [false, strict]}", r#"mode == "strict""#),
        (
            r#"matrix: {kubernetes: ["1.33", "1.34"]}"#,
            r#"kubernetes == "1.34""#,
        ),
    ] {
        assert_eq!(
            values(head, condition, &Overrides::default()),
            [false, true]
        );
    }
}

#[test]
fn the_command_line_cannot_make_a_comparison_false_by_its_spelling() {
    for head in ["vars: {fast: false}", "matrix: {fast: [false, true]}"] {
        assert!(plans_of(head, "fast == true", &set(&[("fast", "yes")])).is_err());
    }
    let overrides = Overrides {
        kubernetes: vec!["1.34".parse().unwrap()],
        ..Overrides::default()
    };
    assert_eq!(values("", r#"kubernetes == "1.34.3""#, &overrides), [true]);
}
