//! `accept` and `--accept`.

use crate::support::{Exits, PASSING, Project, QUICK};

#[test]
fn a_file_is_refused_with_its_line_and_may_be_empty() {
    let project = Project::with_scenarios(&[("fine", PASSING)]).on_shared_server();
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
    ran.says("only findings that are accepted in upgrade (failed).")
        .says("Accepted: A major version.");
    assert_eq!(project.record().result()["steps"][1]["status"], "failed");
}

#[test]
fn the_entry_for_a_refused_upgrade_does_not_cover_a_chart_that_does_not_render() {
    let project = Project::new().alone_on_shared_server();
    project.chart("old", "shop");
    project.chart("new", "shop");
    project.write(
        "new/Chart.yaml",
        "apiVersion: v2\nname: shop\nversion: 2.0.0\n",
    );
    let audit = |template: &str, entries: &str| {
        project.write("new/templates/NOTES.txt", template);
        project.write("accept.yaml", entries);
        project.kindwalk(&format!(
            "audit --from old --to new --accept accept.yaml {QUICK}"
        ))
    };
    let on_purpose = r#"{{ if .Release.IsUpgrade }}{{ fail "install it anew" }}{{ end }}"#;
    let entry = "- {rule: step-refused, package: shop, version: 2.0.0, action: upgrade, subjects: [release/default/shop], reason: Say why.}";
    audit(on_purpose, "").exits(1).says(entry);
    assert!(project.record().report().contains("Deleted shop 1.0.0"));
    audit(on_purpose, entry)
        .exits(0)
        .says("in upgrade from 1.0.0 (failed).");
    audit("{{ .Values.nope.nope }}", entry)
        .exits(1)
        .says("shop 2.0.0 does not render")
        .never_says("To accept");
}
