//! Names, vars, paths and output are text, whatever characters they hold.

use serde_json::json;

use crate::support::{CHART, Project, assert_contains, names_in};

const ODD: &str = "a 'b' \"c\", $(touch ran) `touch ran` | ../../up ``` <script>x</script> ]]> &";

/// The same, as far as a file's name can be.
const NAME: &str = "-a 'b' \"c\", $(touch ran) `touch ran` | <b> &";

#[test]
fn odd_text_changes_no_command_path_or_report() {
    let map = |name: &str, value: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\ndata:\n  odd: {value}\n"
        )
    };
    let arrived = |name: &str| {
        let (object, has) = (format!("configmap/{name}"), json!({"data": {"odd": ODD}}));
        json!([{"object": object, "namespace": "default", "has": has}])
    };
    let (file, chart) = (format!("./{NAME}.yml"), format!("./{NAME} chart"));
    let scenario = json!({
        "kindwalk": 1,
        "title": ODD,
        "notCovered": [ODD],
        "matrix": {"odd": [ODD]},
        "packages": {
            "chart": {"chart": chart, "values": {"odd": "${{ odd }}"}},
            "plain": {"manifests": file},
        },
        "steps": [
            {"name": ODD, "run": "printf '%s\\n```\\n' \"$VAR_ODD\"", "expect": [{"output": {"contains": ODD}}]},
            {"name": "Helm", "install": "chart", "expect": arrived("chart")},
            {"name": "Manifests", "install": "plain", "expect": arrived("plain")},
            {"name": "Remove", "remove": file},
            {"name": "Apply", "apply": file, "expect": arrived("plain")},
            {"name": "Fail", "run": "echo \"$VAR_ODD\"; echo '::error::forged'; false"},
        ],
    });
    let path = format!("./{NAME}/{NAME}.json");
    let project = Project::new()
        .with(&path, scenario.to_string())
        .with(
            &format!("{NAME}/{file}"),
            map("plain", &json!(ODD).to_string()),
        )
        .with(&format!("{NAME}/{chart}/Chart.yaml"), CHART)
        .with(
            &format!("{NAME}/{chart}/templates/map.yaml"),
            map("chart", "{{ toJson .Values.odd }}"),
        );
    let project = project.with_temp_named(&format!("tmp {NAME}"));
    let mut command = project.kindwalk("run --provider=local --junit=junit.xml");
    let walked = project.run(command.arg(&path));
    walked
        .assert_ended(1, "failed")
        .assert_step("Fail", "failed", ODD);
    project.assert_nothing_left();

    assert!(
        !walked
            .printed
            .lines()
            .any(|line| line.trim().starts_with("::"))
    );
    assert_eq!(names_in(&project.path(NAME)).len(), 3);
    assert_eq!(names_in(&project.folder()), [NAME, "junit.xml", "reports"]);
    assert_eq!(walked.result()["steps"][0]["name"], ODD);
    let junit = project.read("junit.xml");
    for markup in [walked.file("report.html"), &junit] {
        assert!(!markup.contains("<script>") && !markup.contains("<b> &"));
        assert_contains(markup, "&lt;script&gt;");
    }
    let report = walked.report();
    let rows: String = report.lines().filter(|l| l.starts_with('|')).collect();
    assert_contains(&rows, "\\| ../../up");
    assert!(!rows.contains(" | ../../up"), "{rows}");
    assert_contains(report, "\n````");
}
