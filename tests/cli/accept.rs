//! `accept` and `--accept`.

use super::project::{Exits, PASSING, Project};
use super::repository::QUICK;

#[test]
fn a_file_is_refused_with_its_line_and_may_be_empty() {
    let project = Project::with(&[("fine", PASSING)]).on_shared_server();
    let run = |entries: &str| {
        project.write("accept.yaml", entries);
        project.kindwalk("run scenarios --accept accept.yaml")
    };
    run("\n- {rule: data-delted, reason: x}\n")
        .exits(2)
        .says("accept.yaml:2")
        .says("did you mean `data-deleted`");
    run("- {rule: data-deleted}\n").exits(2).says("`reason`");
    run("# Nothing yet.\n").exits(0);
    run("accept: [{rule: data-deleted, reason: x}]\n")
        .exits(0)
        .says("matched no finding: `data-deleted`");
}

#[test]
fn an_upgrade_that_is_known_to_be_refused_passes_and_is_not_said_to_work() {
    let project = Project::new();
    for version in ["old", "new"] {
        project.chart(version, "fixed");
        let fixed = format!(
            "{{apiVersion: v1, kind: ConfigMap, metadata: {{name: fixed}}, immutable: true, data: {{is: {version}}}}}\n"
        );
        project.write(&format!("{version}/templates/fixed.yaml"), &fixed);
    }
    project.write(
        "accept.yaml",
        "- {rule: step-refused, subjects: [configmap/*/fixed], reason: A major version.}\n",
    );
    let ran = project
        .kindwalk(&format!(
            "audit --from old --to new --accept accept.yaml {QUICK}"
        ))
        .exits(0);
    ran.says("installs and uninstalls, with only findings that are accepted")
        .says("Accepted: A major version.");
    assert_eq!(project.results()[0]["steps"][1]["status"], "failed");
}
