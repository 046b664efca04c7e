//! The two providers give the same verdicts and the same changes.

use std::collections::BTreeSet;

use crate::support::{KIND, LOCAL, Project, Walked, in_repository};

/// Per step, each change without the generated parts of names.
fn changes(walked: &Walked) -> Vec<BTreeSet<String>> {
    let of_step = |step: &&serde_json::Value| {
        let changes = step["changes"].as_array().unwrap().iter();
        changes
            .map(|change| {
                format!(
                    "{} {}",
                    change["change"],
                    change.get("stableId").unwrap_or(&change["id"])
                )
            })
            .collect()
    };
    walked.events("changes").iter().map(of_step).collect()
}

fn rules(walked: &Walked) -> Vec<String> {
    // Only a hook that really ran can be seen to do nothing.
    let findings = walked
        .events("finding")
        .into_iter()
        .filter(|finding| finding["rule"] != "hook-no-effect");
    findings
        .map(|finding| {
            format!(
                "{} {} {}",
                finding["rule"], finding["severity"], finding["subjects"]
            )
        })
        .collect()
}

fn assert_same_on_both(scenario: &str) {
    let project = Project::with_engine();
    let [local, kind] = [LOCAL, KIND].map(|provider| {
        let mut run = project.kindwalk(&format!("run --provider {provider}"));
        project.run(run.arg(in_repository(scenario)))
    });
    assert_eq!(
        changes(local.assert_passed()),
        changes(kind.assert_passed())
    );
    assert!(changes(&local).iter().any(|step| !step.is_empty()));
    assert_eq!(rules(&local), rules(&kind));
}

#[test]
#[ignore = "needs kind"]
fn with_workloads_and_hooks_through_kubectl() {
    assert_same_on_both("scenarios/well-behaved.yaml");
}

#[test]
#[ignore = "needs kind"]
fn with_crds_through_helm() {
    assert_same_on_both("scenarios/cases/stale-crds.yaml");
}
