//! The cases that need containers.

use serde_json::Value;

use crate::findings::audits::Audits;
use crate::findings::cases::{Case, HANGING_ON_KIND, ON_KIND};
use crate::support::{KIND, Project, in_repository};

#[test]
#[ignore = "needs kind"]
fn faults_and_their_twins() {
    let audits = Audits::of(ON_KIND, &[false, true], KIND);
    // Helm 3 does not apply on the server, so it meets no conflict.
    let is_harmless = |case: &Case| case.name.starts_with("helm4-") && audits.walked.used_helm_3();
    for case in ON_KIND {
        match is_harmless(case) {
            true => assert_eq!(audits.shown(case, false), [] as [&Value; 0]),
            false => audits.assert_each_gives_its_one_finding(std::slice::from_ref(case)),
        }
    }
    audits.assert_each_twin_passes_quietly(ON_KIND);
}

#[test]
#[ignore = "needs kind"]
fn a_hang_and_a_crash_are_named_by_their_causes() {
    let audits = Audits::of(HANGING_ON_KIND, &[false, true], KIND);
    audits.assert_each_gives_its_one_finding(HANGING_ON_KIND);
    audits.assert_each_twin_passes_quietly(HANGING_ON_KIND);
}

#[test]
#[ignore = "needs kind"]
fn an_install_that_a_hook_holds_up_ends_early_and_is_not_tried_again() {
    let project = Project::with_engine();
    let chart = in_repository("tests/findings/cases/hook-needs-later-secret/2");
    let scenario = format!(
        "packages: {{app: {{chart: {chart:?}}}}}
steps:
  - {{name: Install, install: app, allowFailure: true}}
  - {{name: Delete, delete: app}}
  - {{name: Install again, install: app, allowFailure: true, trial: true}}"
    );
    project
        .run(&mut project.command(KIND, &scenario))
        .assert_step(
            "Install",
            "failed",
            "needs secret/default/db, which is made only after it",
        )
        .assert_report_says("It also shows as `step-refused`")
        .assert_report_says(
            "“Install again” was left out, since that version's pods had just failed to start.",
        );
}
