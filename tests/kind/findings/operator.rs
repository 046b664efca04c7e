//! The rules on operators, with the small one in tests/findings/operator.

use crate::support::{Exits, KIND, Project, in_repository};

const BOX: &str = "box.toys.example.org/default/plain";

pub fn project() -> Project {
    Project::with_engine().with_copy(".", &in_repository("tests/findings/operator"))
}

#[test]
#[ignore = "needs kind"]
fn each_fault_gives_its_finding() {
    let project = project();
    let walked = project.run(&mut project.kindwalk(&format!("run faults.yaml --provider {KIND}")));
    walked.assert_raises("Patch", &[]);
    walked
        .finding(
            "Upgrade",
            "upgrade-restarts-workloads",
            "box.toys.example.org/default/busy",
        )
        .also_about(&[])
        .says("warning", "differs in metadata.labels.edition");
    let step = "Exercise";
    walked
        .finding(step, "change-not-applied", "configmap/default/plain-size")
        .says("warning", "After spec.size was changed from 2 to 1");
    walked
        .finding(step, "child-not-restored", "configmap/default/plain-colour")
        .also_about(&[])
        .says("warning", "had not come back");
    walked
        .finding(step, "operator-crashes", BOX)
        .says(
            "error",
            "The operator crashed after spec.colour was changed",
        )
        .shows("has no colour");
    walked
        .finding(step, "no-recovery", BOX)
        .says("warning", "After spec.size was changed from 1 to 0");
    let crash = walked.finding(
        step,
        "crash-changes-outcome",
        "configmap/default/plain-colour",
    );
    crash.says("warning", "configmap/default/plain-colour is missing");
    assert_eq!(walked.events_in(step, "finding").len(), 5);
    let changes = &walked.events_in(step, "changes")[0]["changes"];
    assert!(!changes.to_string().contains("copy0"), "{changes:#}");
    walked
        .finding("Upgrade again", "user-object-not-ready", BOX)
        .says("error", "status.phase is Failed, not Ready");
    walked
        .finding(
            "Delete",
            "finalizer-without-controller",
            "box.toys.example.org/default/busy",
        )
        .also_about(&[BOX])
        .says("warning", "Deleting them will hang");

    let scenario = walked.file(&format!("finding-{}.yaml", crash.event["number"]));
    assert!(
        scenario.contains("finding: crash-changes-outcome"),
        "{scenario}"
    );
    project.write("kept.yaml", scenario);
    project.kindwalk("check kept.yaml").exits(0);
}

#[test]
#[ignore = "needs kind"]
fn a_sound_operator_is_exercised_with_no_finding() {
    let project = project();
    let words = format!(
        "audit --from chart --objects box.yaml --only reconcile --budget 1s --provider {KIND}"
    );
    let walked = project.run(
        project
            .kindwalk(&words)
            .args(["--load-image", "busybox:1.37"]),
    );
    walked
        .assert_passed()
        .assert_raises("Exercise the operator", &[]);
    walked
        .assert_report_says("edited 3 of 3 fields")
        .assert_report_says("deleted 2 of 2 children");
}

#[test]
#[ignore = "needs kind"]
fn an_operator_that_never_acts_makes_the_walk_unknown() {
    let project = project();
    let words =
        "audit --from chart --set bugs={asleep} --objects box.yaml --only reconcile --timeout 20s";
    project
        .run(&mut project.kindwalk(&format!("{words} --provider {KIND}")))
        .assert_ended(3, "unknown")
        .assert_report_says("The operator never acted on");
}
