//! The cases that need containers.

use serde_json::Value;

use crate::findings::audits::Audits;
use crate::findings::cases::{Case, ON_KIND};
use crate::support::KIND;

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
