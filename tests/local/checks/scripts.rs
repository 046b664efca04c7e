//! Where a scenario's scripts run, and with which Helm.

use crate::support::{LOCAL, Project};

const INCLUDED: &str = "
packages: {seeded: {render: cat object.txt}}
steps:
  - {name: Seed, run: sh seed.sh, expect: [output: {contains: own seed}]}
  - {name: Render, install: seeded, expect: [{object: cm/own, namespace: default}]}
";

#[test]
fn an_included_script_runs_in_its_own_folder_with_the_chosen_helm() {
    let object = "{apiVersion: v1, kind: ConfigMap, metadata: {name: own}}";
    // A real Helm could not show which program was chosen.
    let chosen = "[ \"$1\" != whoami ] || exec echo chosen\necho v3.19.0";
    let project = Project::new()
        .with("common/seed.yaml", INCLUDED)
        .with("common/seed.sh", "echo own seed")
        .with("common/object.txt", object)
        .with("seed.sh", "echo another seed")
        .with("deploy.sh", "helm whoami");
    project.script("chosen", chosen);
    let scenario = "steps:
      - include: common/seed.yaml
      - {name: Deploy, run: sh deploy.sh, expect: [output: {contains: chosen}]}";
    let mut command = project.command(LOCAL, scenario);
    project
        .run(command.env("KINDWALK_HELM", project.path("chosen")))
        .assert_passed();
}
