//! What an audit says once an upgrade or its rollback is over.

use crate::support::{Project, Walked, in_repository};

/// The charts of that case are in `1`, `2` and `2-mended`.
fn with_case(name: &str) -> Project {
    Project::new().with_copy(".", &in_repository("tests/findings/cases").join(name))
}

fn audit(project: &Project, to: &str) -> Walked {
    let words = format!("audit --from 1 --to {to} --provider local --only rollback");
    project.run(&mut project.kindwalk(&words))
}

#[test]
fn an_upgrade_that_fails_half_way_is_rolled_back() {
    audit(&with_case("half-upgrade"), "2")
        .assert_ended(1, "failed")
        .assert_step("Undo the failed upgrade", "passed", "")
        .assert_report_says("It leaves service/default/shop with no ready pod, so users are down.")
        .assert_report_says("A rollback to shop 1.0.0 rescues the release.");
}

#[test]
fn a_rollback_over_a_major_version_claims_nothing_of_the_data() {
    let project = with_case("subpath-changed");
    project.append("1/Chart.yaml", "appVersion: '16.4'\n");
    project.append("2-mended/Chart.yaml", "appVersion: '17.0'\n");
    let walked = audit(&project, "2-mended");
    walked
        .assert_passed()
        .assert_report_says(
            "The rollback crossed a major version, and the data was not part of it.",
        )
        .assert_report_says("statefulset/default/app keeps data in a claim.");
    assert!(!walked.report().contains("Undo the failed upgrade"));
}
