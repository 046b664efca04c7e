//! Faults where two places of a chart must agree, and where a template counts on a lenient reader.

use serde_json::json;

use super::audited::{ANY, assert_commands_show, audit, case};

const INVALID: &str = "option-makes-invalid-object";

#[test]
fn what_reaches_only_one_of_two_like_places_is_named() {
    let audited = audit(&case("halves"), "2", "");
    audited
        .finding(
            "warning",
            "option-misses-objects",
            &["value/global.storageClass"],
        )
        .takes(json!({"global": {"storageClass": ANY}, "useStatefulSet": true}));
    audited
        .finding(
            "warning",
            "dangling-reference",
            &["networkpolicy/default/web"],
        )
        .takes(json!({"networkPolicy": {"enabled": true}}))
        .at("templates/policy.yaml", "podSelector")
        .says("covers nothing, since no pod matches its selector app=web and tier=front");
    audited
        .finding("warning", "dangling-reference", &["value/existingSecret"])
        .at("templates/_pod.tpl", "secretKeyRef")
        .says("secret/default/login, which is missing");
    audited
        .finding(
            "warning",
            "option-ignored",
            &["value/sidecars.alerts.level"],
        )
        .at("templates/_pod.tpl", "plugins.folder")
        .says("is read under `sidecars.plugins.enabled`");
    audited
        .finding("note", "option-ignored", &["value/priorityClassName"])
        .takes(json!({"priorityClassName": ANY, "useStatefulSet": true}))
        .says("is read for the Deployment, and not for the StatefulSet");
    audited
        .finding(
            "warning",
            "dangling-reference",
            &["value/sizing.enabled", "value/useStatefulSet"],
        )
        .says("refers to deployment/default/web, which is missing");
    audited.assert_count_above_notes(5);
}

#[test]
fn what_works_only_for_a_lenient_user_or_reader_is_named() {
    let project = case("leniency");
    let audited = audit(&project, "2", "");
    audited
        .finding("warning", INVALID, &["value/ingress.tls[].secretName"])
        .at("templates/ingress.yaml", "secretName")
        .says("has `<nil>` in spec.tls[].secretName");
    let ruled_out = audited.finding("warning", INVALID, &["value/peers.nodePort"]);
    ruled_out.at("templates/peers.yaml", "nodePort: ");
    audited
        .finding("note", INVALID, &["value/backup.enabled"])
        .at("templates/backup.yaml", "targets:")
        .says("has null in spec.targets");
    audited
        .finding(
            "note",
            "option-breaks-render",
            &["value/settings[].data.image"],
        )
        .at("templates/settings.yaml", "contains");
    let unsplit = audited.finding("note", "option-breaks-render", &["value/extraObjects"]);
    unsplit.at("templates/extra.yaml", "---");
    audited
        .finding("warning", "duplicate-key", &["value/service.extraPorts"])
        .at("templates/peers.yaml", "toYaml");
    audited.assert_count_above_notes(3);
    let commands = [
        (ruled_out.command(), "may not be used when"),
        (unsplit.command(), "document separator"),
    ];
    assert_commands_show(&project, &commands);
}

#[test]
fn the_mended_twins_raise_not_even_a_note() {
    for name in ["halves", "leniency"] {
        let audited = audit(&case(name), "2-mended", "");
        assert!(audited.findings.is_empty(), "{:#?}", audited.findings);
        let keys = &audited.reach()["keys"];
        assert_eq!(keys["reached"], keys["total"]);
    }
}
