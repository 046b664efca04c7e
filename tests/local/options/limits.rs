//! The budget, templates that run away, and files as people save them.

use serde_json::Value;

use super::audited::{Audited, audit, case};
use crate::support::{Project, assert_contains, config_map, files_under};

const MODES: usize = 100;

fn outcome(audited: &Audited) -> (&[Value], Value) {
    (&audited.findings, audited.reach())
}

/// The chart `app`, whose second template runs this while `big` is on.
fn with_switch(project: Project, template: &str) -> Project {
    project.chart("app", "app");
    let template = format!("{{{{ if .Values.big }}}}{template}{{{{ end }}}}");
    project
        .with("app/values.yaml", "big: false")
        .with("app/templates/big.yaml", template)
}

#[test]
fn the_same_chart_gives_the_same_findings_and_reach_even_as_windows_saves_it() {
    let project = case("released");
    let first = audit(&project, "2", "");
    first.assert_count_above_notes(4);
    assert_eq!(outcome(&audit(&project, "2", "")), outcome(&first));
    for (path, text) in files_under(&project.path("2")) {
        if !text.is_empty() {
            project.write(
                &format!("2/{}", path.display()),
                format!("\u{feff}{}", text.replace('\n', "\r\n")),
            );
        }
    }
    assert_eq!(outcome(&audit(&project, "2", "")), outcome(&first));
}

#[test]
fn a_small_budget_cuts_off_the_same_keys_each_time_and_names_them() {
    let project = Project::new().on_shared_server();
    project.chart("app", "app");
    // Each mode excludes the others, so no render tries two.
    let mode = |it| {
        format!(
            "{{{{ if eq .Values.mode \"m{it}\" }}}}\n# {{{{ .Values.size{it} }}}}\n{{{{ end }}}}\n"
        )
    };
    let sizes = (0..MODES).map(|it| format!("size{it}: 1\n"));
    project.write("app/values.yaml", String::from_iter(sizes) + "mode: m0");
    project.write(
        "app/templates/modes.yaml",
        config_map("modes", "") + &String::from_iter((0..MODES).map(mode)),
    );
    let [first, second] = [(); 2].map(|()| audit(&project, "app", "--budget 5s"));
    let reach = first.reach();
    assert!(
        reach["keys"]["reached"].as_u64() < reach["keys"]["total"].as_u64(),
        "{reach}"
    );
    let key = reach["cutOff"][0]
        .as_str()
        .unwrap_or_else(|| panic!("{reach}"));
    assert_contains(&first.gaps(), key);
    // Time is only the backstop, and a busy machine may meet it.
    if [&first, &second]
        .iter()
        .all(|it| it.reach()["ranOutOfTime"] == false)
    {
        assert_eq!(outcome(&first), outcome(&second));
    }
}

#[test]
fn endless_recursion_behind_a_switch_is_a_finding() {
    let project = with_switch(
        Project::new().on_shared_server(),
        r#"{{ include "again" . }}"#,
    );
    project.write(
        "app/templates/_helpers.tpl",
        r#"{{ define "again" }}{{ include "again" . }}{{ end }}"#,
    );
    audit(&project, "app", "")
        .finding("warning", "option-breaks-render", &["value/big"])
        .says("nested reference name: again");
}

#[test]
fn a_loop_behind_a_switch_is_named_within_a_small_budget() {
    let template = "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}";
    let project = with_switch(Project::new().on_shared_server(), template);
    let gaps = audit(&project, "app", "--budget 6s").gaps();
    assert_contains(&gaps, "A template may loop");
    assert_contains(&gaps, "`big=true`");
}

#[test]
fn a_template_that_explodes_or_cannot_be_read_is_named_and_the_other_stages_still_run() {
    let project = with_switch(Project::new(), r#"# {{ repeat 2000000000 "x" }}"#);
    // Helm takes this, and kindwalk's parser does not.
    project.write(
        "app/templates/deep.yaml",
        "{{ if true }}".repeat(200) + &"{{ end }}".repeat(200),
    );
    let words = "audit --from app --provider local --skip reapply,restart,reinstall";
    let walked = project.run(&mut project.kindwalk(words));
    walked
        .assert_passed()
        .assert_report_says("The chart with `big=true`, since Helm")
        .assert_report_says("A template may loop, or make too much.")
        .assert_report_says("The options in app/templates/deep.yaml, which kindwalk cannot read");
    assert_eq!(walked.steps_not_passed(), []);
    assert_contains(walked.log(), "helm uninstall");
}
