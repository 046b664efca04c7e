//! What real tools printed. record.yaml makes the files anew, and each starts with its tool's version.

mod template;

use super::*;

const HELM_4: &str = include_str!("helm-4.txt");
const HELM_3: &str = include_str!("helm-3.txt");
const KUBECTL: &str = include_str!("kubectl.txt");
const HELMS: &[&str] = &[HELM_4, HELM_3];
const ALL: &[&str] = &[HELM_4, HELM_3, KUBECTL];

fn output(tool: &'static str, case: &str) -> &'static str {
    let (_, rest) = tool.split_once(&format!("\n=== {case}\n")).expect(case);
    rest.split("\n=== ").next().unwrap()
}

/// Each of the tools has this complaint in the case, and no other.
#[track_caller]
fn assert_says(tools: &[&'static str], case: &str, expected: &[Complaint]) {
    for tool in tools {
        assert_eq!(
            parse(output(tool, case)),
            expected,
            "{}",
            output(tool, case)
        );
    }
}

fn named(kind: &str, name: &str) -> Named {
    let (kind, name) = (kind.into(), name.into());
    Named { kind, name }
}

fn field_errors(output: &str) -> Vec<FieldError> {
    let errors = parse(output).into_iter().filter_map(|it| match it {
        Complaint::InvalidField(error) => Some(error),
        _ => None,
    });
    errors.collect()
}

#[test]
fn each_invalid_field_is_named_once() {
    use FieldProblem::*;
    let selector = |kind, name| (kind, name, "spec.selector", CannotChange);
    let port = |field| ("Service", "invalid", field, Other);
    let strategy = "spec.strategy.rollingUpdate";
    for (tools, case, expected) in [
        (ALL, "selector", &[selector("Deployment", "selector")][..]),
        (
            ALL,
            "two-objects",
            &[selector("DaemonSet", "b"), selector("Deployment", "a")],
        ),
        (
            ALL,
            "statefulset",
            &[("StatefulSet", "db", "spec", CannotChange)],
        ),
        (
            ALL,
            "invalid",
            &[port("spec.ports[0].port"), port("spec.ports[0].targetPort")],
        ),
        (
            &[HELM_4],
            "recreate",
            &[("Deployment", "recreate", strategy, BesideRecreate)],
        ),
        (&[HELM_3, KUBECTL], "recreate", &[]),
    ] {
        for output in tools.iter().map(|tool| output(tool, case)) {
            let mut errors = field_errors(output);
            errors.sort_by_key(|it| it.object.kind.clone());
            let errors = errors
                .iter()
                .map(|it| (&*it.object.kind, &*it.object.name, &*it.field, it.problem));
            assert_eq!(Vec::from_iter(errors), expected, "{output}");
            let is_immutable = expected.iter().any(|it| it.3 == CannotChange);
            assert_eq!(
                parse(output).contains(&Complaint::FieldIsImmutable),
                is_immutable
            );
        }
    }
}

#[test]
fn a_fields_detail_ends_where_the_next_error_starts() {
    let selector = r#"Invalid value: {"matchLabels":{"app":"two"}}: field is immutable"#;
    let port = "Invalid value: 70000: must be between 1 and 65535, inclusive";
    for (case, detail) in [("two-objects", selector), ("invalid", port)] {
        for tool in ALL {
            let details = field_errors(output(tool, case))
                .into_iter()
                .map(|it| it.detail);
            assert_eq!(Vec::from_iter(details), [detail, detail]);
        }
    }
}

#[test]
fn an_object_that_cannot_be_decoded_is_named_only_by_helm_4() {
    let undecodable = |object, detail: &str| {
        let detail = detail.into();
        [Complaint::Undecodable(object, detail)]
    };
    let object = Some(named("ConfigMap", "unknown-field"));
    let (field, quantity) = (
        r#"strict decoding error: unknown field "colour""#,
        "quantities must match the regular expression '^([+-]?[0-9.]+)([eEinumkKMGTP]*[-+]?[0-9]*)$'",
    );
    assert_says(
        &[HELM_4],
        "unknown-field",
        &undecodable(object, ".colour: field not declared in schema"),
    );
    assert_says(&[KUBECTL], "unknown-field", &undecodable(None, field));
    assert_says(&[HELM_3], "unknown-field", &[]);
    assert_says(ALL, "wrong-type", &undecodable(None, quantity));
}

#[test]
fn what_the_cluster_lacks_is_named() {
    let (name, kind, version) = (Some("one".into()), "Seal".into(), "example.org/v1".into());
    assert_says(
        ALL,
        "unknown-kind",
        &[Complaint::UnknownKind(ApiKind { kind, version }, name)],
    );
    assert_says(
        ALL,
        "no-namespace",
        &[Complaint::NoNamespace("namespace/db".into())],
    );
    assert_says(
        ALL,
        "runtime-class",
        &[Complaint::NoClass("runtimeclass/gvisor".into())],
    );
    assert_says(
        ALL,
        "priority-class",
        &[Complaint::NoClass("priorityclass/high".into())],
    );
    assert_says(&[KUBECTL], "api-down", &[Complaint::ApiDown]);
}

#[test]
fn what_is_in_the_way_is_named() {
    let exists = |plural: &str, name: &str| {
        let (plural, name) = (plural.into(), name.into());
        [Complaint::AlreadyExists(plural, name)]
    };
    assert_says(
        HELMS,
        "not-owned",
        &[Complaint::NotOwned(named("ConfigMap", "taken"))],
    );
    assert_says(&[HELM_3], "hook-exists", &exists("configmaps", "taken"));
    assert_says(&[KUBECTL], "exists", &exists("namespaces", "kubectl"));
    for (tool, object) in [
        (HELM_4, Some(named("Deployment", "conflict"))),
        (KUBECTL, None),
    ] {
        let manager = "scaler".into();
        let fields = vec!["spec.minReadySeconds".into(), "spec.replicas".into()];
        assert_says(
            &[tool],
            "conflict",
            &[Complaint::Conflict(Conflict {
                object,
                manager,
                fields,
            })],
        );
    }
    for (tool, group) in ALL.iter().zip(["helm", "helm3", "kubectl"]) {
        let crd = format!("crd/gears.{group}.example.org").as_str().into();
        let version = "v1".into();
        let said = parse(output(tool, "stored-version"));
        assert!(
            said.contains(&Complaint::StoredVersion(crd, version)),
            "{said:?}"
        );
    }
}

#[test]
fn what_is_too_large_is_told_apart() {
    for tool in HELMS {
        for case in ["too-large", "far-too-large"] {
            assert_eq!(parse(output(tool, case))[0], Complaint::ReleaseTooLarge);
        }
    }
    let said = parse(output(KUBECTL, "large-annotation"));
    assert_eq!(said[1..], [Complaint::AnnotationsTooLong]);
}

#[test]
fn admission_names_who_refused() {
    let (name, reason) = ("denied.example.org".into(), "size is too small".into());
    assert_says(
        ALL,
        "denied",
        &[Complaint::WebhookDenied(WebhookError { name, reason })],
    );
    let name = "webhook-down.example.org".into();
    let reason = r#"service "gone" not found"#.into();
    assert_says(
        ALL,
        "webhook-down",
        &[Complaint::WebhookDown(WebhookError { name, reason })],
    );
    for (tool, group) in ALL.iter().zip(["helm", "helm3", "kubectl"]) {
        let (kind, version) = ("Lever".into(), format!("{group}.example.org/v2"));
        assert_says(
            &[tool],
            "conversion",
            &[Complaint::ConversionDown(ApiKind { kind, version })],
        );
        for (case, opening) in [
            ("policy", r#"configmaps "policy" is "#),
            ("quota", r#"services "quota" is forbidden: exceeded quota"#),
            (
                "pod-security",
                r#"pods "pod-security" is forbidden: violates"#,
            ),
        ] {
            let said = parse(output(tool, case));
            assert!(
                matches!(&said[..], [Complaint::PolicyDenied(it)] if it.starts_with(opening)),
                "{said:?}"
            );
        }
    }
}

#[test]
fn only_helm_4_says_what_it_waited_for() {
    assert_says(
        &[HELM_4],
        "timeout",
        &[Complaint::NotReady("pod/helm/timeout".into())],
    );
    assert_says(
        &[HELM_4],
        "crash",
        &[Complaint::GaveUpOn("pod/helm/crash".into())],
    );
    for case in ["timeout", "crash"] {
        assert_says(&[HELM_3], case, &[]);
        assert_eq!(
            last_error(output(HELM_3, case)),
            Some("Error: context deadline exceeded")
        );
    }
}

#[test]
fn a_helm_that_was_stopped_leaves_no_error() {
    for output in HELMS.iter().map(|tool| output(tool, "canceled")) {
        assert!(last_error(output).is_some());
        assert_eq!(last_error(&without_cancellation(output)), None);
    }
}

#[test]
fn a_server_that_a_render_needs_is_named() {
    let (fault, server) = (
        crate::network::NetworkFault::ServerError,
        "http://127.0.0.1:8001".into(),
    );
    let outage = Some(Outage { fault, server });
    for tool in HELMS {
        for case in ["schema-server", "values-server"] {
            assert_eq!(outage_in_helm(output(tool, case)), outage);
        }
    }
    let (base, url) = (
        output(KUBECTL, "base-server"),
        "http://127.0.0.1:8001/503/base.yaml",
    );
    assert!(kustomize::has_fetched(base) && !kustomize::has_fetched(output(KUBECTL, "invalid")));
    assert_eq!(kustomize::unexplained_url(base), Some(url));
}

#[test]
fn a_pull_names_its_obstacle() {
    use Obstacle::*;
    let other = crate::server::Server::of("http://127.0.0.1:8002").unwrap();
    for (case, obstacle) in [
        ("index-login", Login),
        ("index-missing", NoRepository),
        ("index-certificate", Certificate),
        ("chart-missing", NoSuchChart),
        ("version-missing", NoSuchChart),
        ("archive-missing", NoSuchChart),
        ("archive-login", LoginElsewhere(other)),
        ("registry-login", Login),
        ("registry-missing", NoSuchChart),
        ("registry-no-tags", NoSuchChart),
        ("registry-plain", PlainHttp),
    ] {
        for output in HELMS.iter().map(|tool| output(tool, case)) {
            assert_eq!(
                Obstacle::of(output, "http://127.0.0.1:8001"),
                obstacle,
                "{output}"
            );
        }
    }
}

#[test]
fn each_field_that_the_server_cannot_read_is_named() {
    let fields = |detail| {
        Vec::from_iter(
            unreadable_fields(detail)
                .into_iter()
                .map(|it| (it.field, it.is_unknown)),
        )
    };
    assert_eq!(
        fields(
            r#"strict decoding error: unknown field "colour", unknown field "spec.ports[0].nme""#
        ),
        [("colour".into(), true), ("spec.ports[0].nme".into(), true)]
    );
    assert_eq!(
        fields(
            "json: cannot unmarshal bool into Go struct field ObjectMeta.metadata.annotations of type string"
        ),
        [("metadata.annotations".into(), false)]
    );
    assert_eq!(
        fields("quantities must match the regular expression"),
        [(String::new(), false)]
    );
}
