//! What Helm prints when a template does not render.

use super::*;

#[test]
fn a_chart_that_refuses_is_told_from_one_that_breaks() {
    use TemplateProblem::*;
    for (case, problem, line, keys) in [
        ("fail", Refused, Some(2), &["auth.password"][..]),
        ("fail-on-lines", Refused, Some(1), &["db.id"]),
        ("fail-in-tpl", Refused, Some(1), &[]),
        ("fail-in-install", Refused, Some(1), &[]),
        ("required", Refused, Some(1), &["tillId"]),
        ("required-in-helper", Refused, Some(2), &["tillId"]),
        ("schema", Schema, None, &["a", "b", "c.d"]),
        ("nil-pointer", Broke, Some(2), &["metrics.enabled"]),
        (
            "nil-pointer-in-helper",
            Broke,
            Some(1),
            &["metrics.enabled"],
        ),
        (
            "nil-pointer-in-upgrade",
            Broke,
            Some(1),
            &["metrics.enabled"],
        ),
        ("wrong-argument", Broke, Some(1), &[]),
        ("missing-helper", Broke, Some(1), &[]),
        ("template-syntax", Syntax, Some(2), &[]),
        ("bad-yaml", Yaml, None, &[]),
    ] {
        for output in HELMS.iter().map(|tool| output(tool, case)) {
            let [Complaint::Template(error)] = &parse(output)[..] else {
                panic!("{output}");
            };
            let place = (problem != Schema).then(|| ("shop/templates/all.yaml".into(), line));
            assert_eq!((error.problem, &error.place), (problem, &place), "{output}");
            assert_eq!(Vec::from_iter(error.keys()), keys, "{output}");
            assert!(!error.on_one_line().contains("--debug"), "{output}");
        }
    }
}

#[test]
fn a_broken_template_says_what_broke_and_whether_any_values_would() {
    let fails = |at: &str, why: &str| {
        format!(
            "Error: template: shop/templates/all.yaml:1:2: executing \"shop/templates/all.yaml\" at <{at}>: {why}"
        )
    };
    let nil = "at <.Values.metrics.enabled>: nil pointer evaluating interface {}.enabled";
    let mut cases = Vec::new();
    for (case, cause, is_of_the_program) in [
        ("nil-pointer", nil, false),
        ("nil-pointer-in-helper", nil, false),
        (
            "wrong-argument",
            "at <b64enc>: wrong type for value; expected string; got int64",
            false,
        ),
        (
            "bad-yaml",
            "mapping values are not allowed in this context",
            false,
        ),
    ] {
        cases.extend(HELMS.iter().map(|it| {
            (
                output(it, case).to_owned(),
                cause.to_owned(),
                is_of_the_program,
                false,
            )
        }));
    }
    for (at, why, is_of_the_program, is_of_a_function) in [
        (
            ".Values.port",
            "can't evaluate field Values in type string",
            true,
            false,
        ),
        (
            ".Values.port",
            "nil pointer evaluating interface {}.port",
            true,
            false,
        ),
        (
            ".Release.Name",
            "nil pointer evaluating interface {}.Name",
            true,
            false,
        ),
        (
            "semver .Values.tag",
            "error calling semver: invalid semantic version",
            false,
            true,
        ),
    ] {
        cases.push((
            fails(at, why),
            format!("at <{at}>: {why}"),
            is_of_the_program,
            is_of_a_function,
        ));
    }
    for (output, cause, is_of_the_program, is_of_a_function) in cases {
        let error = TemplateError::find(&output).unwrap();
        let seen = (
            error.cause(),
            error.is_of_the_program(),
            error.is_of_a_function(),
        );
        assert_eq!(
            seen,
            (cause, is_of_the_program, is_of_a_function),
            "{output}"
        );
    }
    for tool in HELMS {
        assert!(
            TemplateError::find(output(tool, "missing-helper"))
                .unwrap()
                .is_of_the_program()
        );
    }
}
