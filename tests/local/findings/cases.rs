//! The cases that need no container.

use std::sync::LazyLock;

use serde_json::json;

use crate::findings::audits::Audits;
use crate::findings::cases::ON_LOCAL;
use crate::support::LOCAL;

pub static FAULTY: LazyLock<Audits> = LazyLock::new(|| Audits::of(ON_LOCAL, &[false], LOCAL));

pub static MENDED: LazyLock<Audits> = LazyLock::new(|| Audits::of(ON_LOCAL, &[true], LOCAL));

#[test]
fn each_fault_gives_its_one_finding() {
    FAULTY.assert_each_gives_its_one_finding(ON_LOCAL);
}

#[test]
fn each_error_counts_once_against_the_walk() {
    let errors = ON_LOCAL.iter().filter(|it| it.severity == "error").count();
    let words = format!("--fail-on error does not allow {errors} open findings");
    FAULTY
        .walked
        .assert_ended(1, "failed")
        .assert_report_says(&words);
}

#[test]
fn each_mended_twin_passes_quietly() {
    MENDED.assert_each_twin_passes_quietly(ON_LOCAL);
}

#[test]
fn a_consequence_stays_in_the_result_under_its_cause() {
    let findings = FAULTY.of_audit("findings", "step", "crd-field-dropped");
    let damage = findings
        .iter()
        .find(|it| it["rule"] == "user-object-damaged")
        .unwrap();
    assert!(
        damage["message"]
            .as_str()
            .unwrap()
            .contains("pruned spec.size"),
        "{damage}"
    );
    let position = damage["causedBy"].as_u64().unwrap() as usize;
    assert_eq!(
        FAULTY.result["findings"][position - 1]["rule"],
        "crd-breaking-change"
    );
    let under_its_cause = "**From the same cause:**\n\n- `user-object-damaged`: The upgrade pruned";
    assert!(
        FAULTY.walked.report().contains(under_its_cause)
            && !FAULTY
                .walked
                .report()
                .contains(&format!("Finding {}:", position + 1))
    );
}

#[test]
fn a_fault_of_the_old_version_alone_is_mended() {
    let findings = MENDED.of_audit("findings", "step", "mended-replicas-beside-autoscaler");
    let state = Vec::from_iter(
        findings
            .iter()
            .filter(|it| it["rule"] == "replicas-fight-autoscaler")
            .map(|it| (&it["mended"], &it["resolved"])),
    );
    assert_eq!(state, [(&json!(true), &json!(true))]);
}

#[test]
fn the_audit_log_says_who_deleted() {
    let findings = FAULTY.walked.events_in("pvc-renamed_Upgrade", "finding");
    assert_eq!(
        findings[0]["evidence"],
        json!(["persistentvolumeclaim/pvc-renamed/data was deleted by helm"])
    );
}
