use super::*;
use crate::finding::fixture::{Package, Review, Walk};

const SERVICE: &str = "service/default/web: {spec: {selector: {tier: web}}}\n";
const SETTINGS: &str = "configmap/default/settings";

fn deployment(labels: &str, pod: &str) -> String {
    format!(
        "deployment/default/web: {{spec: {{template: {{metadata: {{labels: {labels}}}, spec: {pod}}}}}}}\n"
    )
}

fn install(yaml: &str) -> Review {
    Walk::new().install(&Package::new(yaml)).end()
}

fn upgrade(old: &str, new: &str, removed: &[&str]) -> Review {
    let mut walk = Walk::new();
    walk.install(&Package::new(old)).end().assert_raises(&[]);
    walk.upgrade(&Package::new(new).key("v2"))
        .remove(removed)
        .end()
}

#[test]
fn a_service_that_loses_its_pods_is_an_error_and_one_that_never_had_any_a_warning() {
    let [old, new] =
        ["{tier: web}", "{}"].map(|labels| SERVICE.to_owned() + &deployment(labels, "{}"));
    let review = upgrade(&old, &new, &[]);
    let words = "After the upgrade, service/default/web has no endpoints, since no pod matches its selector tier=web.";
    assert_eq!(
        review
            .assert_finding(&RULE, &["service/default/web"], words)
            .severity,
        Severity::Error
    );
    assert_eq!(install(&new).only(&RULE).severity, Severity::Warning);
}

#[test]
fn a_policy_may_cover_nothing_unless_it_fits_a_workloads_own_labels_or_has_lost_its_pods() {
    let policy = "networkpolicy/default/web: {spec: {podSelector: {matchLabels: {tier: web}}}}\n";
    let [covered, bare] = ["{tier: web}", "{}"].map(|it| policy.to_owned() + &deployment(it, "{}"));
    install(&bare).assert_near_miss(&RULE);
    let labelled = bare.replace(
        "{spec: {template",
        "{metadata: {labels: {tier: web}}, spec: {template",
    );
    assert_eq!(install(&labelled).only(&RULE).severity, Severity::Warning);
    let words = "After the upgrade, networkpolicy/default/web covers nothing, since no pod matches its selector tier=web.";
    upgrade(&covered, &bare, &[]).assert_finding(&RULE, &["networkpolicy/default/web"], words);
}

#[test]
fn a_service_may_be_empty_by_design() {
    let labeller = "
role/default/leader: {rules: [{apiGroups: [''], resources: [pods], verbs: [patch]}]}
rolebinding/default/leader: {roleRef: {kind: Role, name: leader}}";
    for yaml in [
        "service/default/web: {spec: {}}".to_owned(),
        SERVICE.replace("selector", "type: ExternalName, selector"),
        SERVICE.to_owned()
            + &deployment("{tier: web}", "{}").replace("template", "replicas: 0, template"),
        SERVICE.to_owned() + labeller,
    ] {
        install(&yaml).assert_near_miss(&RULE);
    }
}

#[test]
fn every_way_of_using_a_configmap_counts_in_every_workload_unless_it_is_optional() {
    let mounted = |source: &str| {
        format!(
            "{{containers: [{{volumeMounts: [{{name: v}}]}}], volumes: [{{name: v, {source}}}]}}"
        )
    };
    for pod in [
        "{containers: [{envFrom: [{configMapRef: {name: settings}}]}]}".to_owned(),
        "{initContainers: [{env: [{valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}]}"
            .into(),
        mounted("configMap: {name: settings}"),
        mounted("projected: {sources: [{configMap: {name: settings}}]}"),
    ] {
        for workload in [
            deployment("{}", &pod),
            format!(
                "cronjob/default/web: {{spec: {{jobTemplate: {{spec: {{template: {{spec: {pod}}}}}}}}}}}\n"
            ),
            format!("pod/default/web: {{spec: {pod}}}\n"),
        ] {
            let old = format!("{workload}{SETTINGS}: {{data: {{a: b}}}}");
            let review = upgrade(&old, &workload, &[SETTINGS]);
            assert!(
                review
                    .only(&RULE)
                    .message
                    .ends_with("/web refers to configmap/default/settings, which is missing.")
            );
            install(&workload.replace("name: settings", "name: settings, optional: true"))
                .assert_near_miss(&RULE);
        }
    }
    install(&deployment(
        "{}",
        "{volumes: [{name: unused, configMap: {name: settings}}]}",
    ))
    .assert_near_miss(&RULE);
}

#[test]
fn other_links_break_too() {
    for (yaml, from, to, words) in [
        (
            "{role/default/a: {}, rolebinding/default/b: {roleRef: {kind: Role, name: a}}}",
            "name: a",
            "name: c",
            "refers to role/default/c",
        ),
        (
            "{clusterrole/a: {}, serviceaccount/default/s: {}, clusterrolebinding/b: {roleRef: {name: a}, subjects: [{kind: ServiceAccount, namespace: default, name: s}]}}",
            "name: s",
            "name: t",
            "refers to serviceaccount/default/t",
        ),
        (
            "{service/default/a: {spec: {ports: [{port: 80}]}}, ingress/default/b: {spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}}",
            "port: 80",
            "port: 81",
            "refers to the port 80",
        ),
        (
            "{deployment/default/a: {}, horizontalpodautoscaler/default/b: {spec: {scaleTargetRef: {kind: Deployment, name: a}}}}",
            "kind: Deployment, name: a",
            "kind: Deployment, name: c",
            "refers to deployment/default/c",
        ),
        (
            "{secret/default/a: {data: {k: dg}}, pod/default/b: {spec: {containers: [{env: [{valueFrom: {secretKeyRef: {name: a, key: k}}}]}]}}}",
            "{k: dg}",
            "{j: dg}",
            "refers to the key k",
        ),
        (
            "{service/default/a: {spec: {selector: {a: b}, ports: [{targetPort: http}]}}, pod/default/b: {metadata: {labels: {a: b}}, spec: {containers: [{ports: [{name: http}]}]}}}",
            "name: http",
            "name: web",
            "sends to the port http",
        ),
    ] {
        let review = upgrade(yaml, &yaml.replace(from, to), &[]);
        let finding = review.only(&RULE);
        assert!(
            finding.severity == Severity::Error && finding.message.contains(words),
            "{finding:?}"
        );
    }
}

#[test]
fn an_account_that_is_made_anew_voids_the_tokens_of_running_pods() {
    let app = Package::new(
        "{serviceaccount/default/app: {}, pod/default/web: {spec: {serviceAccountName: app, volumes: [{projected: {sources: [{serviceAccountToken: {}}]}}]}}}",
    );
    let mut walk = Walk::new();
    walk.install(&app).end();
    let review = walk
        .upgrade(&app)
        .write(
            "helm",
            "serviceaccount/default/app: {metadata: {uid: another}}",
        )
        .end();
    review.assert_finding(
            &RULE,
            &["pod/default/web"],
            "After the upgrade, serviceaccount/default/app was deleted and made anew under the running pods of pod/default/web, so their tokens are void.",
        );
}

#[test]
fn a_target_that_the_user_supplies_resolves_it() {
    let mut walk = Walk::new();
    walk.install(&Package::new(&deployment(
        "{}",
        "{containers: [{envFrom: [{configMapRef: {name: settings}}]}]}",
    )))
    .end()
    .assert_raises(&[RULE.id]);
    walk.user()
        .write("kindwalk", &format!("{SETTINGS}: {{}}"))
        .end()
        .assert_resolves(&[1]);
}

#[test]
fn what_is_left_to_users_or_to_another_package_is_a_note() {
    let severity = |yaml: &str| install(yaml).only(&RULE).severity;
    let webhook = "validatingwebhookconfiguration/guard: {webhooks: [clientConfig: {service: {namespace: default, name: guard}}]}\n";
    let pods = deployment("{}", "{}");
    assert_eq!(severity(webhook), Severity::Note);
    assert_eq!(severity(&(webhook.to_owned() + &pods)), Severity::Warning);

    let binding = |account: &str| {
        format!(
            "rolebinding/default/{account}: {{roleRef: {{name: reader}}, subjects: [{{kind: ServiceAccount, name: {account}}}]}}\n"
        )
    };
    let role =
        "clusterrole/reader: {rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}\n";
    let unbound = pods + "serviceaccount/default/default: {}\n" + role + &binding("jobs");
    assert_eq!(severity(&unbound), Severity::Warning);
    assert_eq!(severity(&(unbound + &binding("default"))), Severity::Note);
}

#[test]
fn a_probe_finds_a_named_port_only_in_its_own_container() {
    let probing = |probe: &str| {
        let containers =
            format!("[{{ports: [{{name: web}}], {probe}}}, {{ports: [{{name: other}}]}}]");
        install(&deployment("{}", &format!("{{containers: {containers}}}")))
    };
    let words = "deployment/default/web probes the port other, which its container lacks.";
    for probe in [
        "readinessProbe: {httpGet: {port: other}}",
        "startupProbe: {tcpSocket: {port: other}}",
    ] {
        let review = probing(probe);
        let message = &review.only(&RULE).message;
        assert!(message.ends_with(words), "{message}");
        for port in ["web", "8080", "'8080'"] {
            probing(&probe.replace("other", port)).assert_near_miss(&RULE);
        }
    }
}

#[test]
fn a_numbered_port_is_in_doubt_only_beside_another_that_nothing_sends_to() {
    let with = |container: &str| {
        let service = SERVICE.replace(
            "selector",
            "ports: [{port: 80, targetPort: 8080}], selector",
        );
        service + &deployment("{tier: web}", &format!("{{containers: [{{{container}}}]}}"))
    };
    let (declared, moved) = (
        "ports: [containerPort: 8080]",
        "ports: [containerPort: 9000]",
    );
    let words = "After the upgrade, service/default/web sends to the port 8080, though its pods declare another.";
    let review = upgrade(&with(declared), &with(moved), &[]);
    assert_eq!(
        review
            .assert_finding(&RULE, &["service/default/web"], words)
            .severity,
        Severity::Error
    );
    assert_eq!(
        install(&with(moved)).only(&RULE).severity,
        Severity::Warning
    );
    let metrics = "ports: [{name: metrics, containerPort: 9090}]";
    for container in ["", metrics, &format!("{moved}, args: ['--listen=:8080']")] {
        install(&with(container)).assert_near_miss(&RULE);
    }
    let both = metrics.replace(']', ", {containerPort: 8080}]");
    upgrade(&with(&both), &with(metrics), &[]).assert_near_miss(&RULE);
}

#[test]
fn routes_monitors_and_addresses_lose_a_port_or_a_service() {
    let service = "service/default/db: {metadata: {labels: {app: db}}, spec: {ports: [{name: sql, port: 5432}]}}\n";
    let monitor = "servicemonitor.monitoring.coreos.com/default/a: {spec: {selector: {matchLabels: {app: db}}, endpoints: [port: sql]}}";
    let address = "configmap/default/a: {data: {url: 'postgres://db:5432/app', other: 'https://example:8443'}}";
    for (user, from, to, words) in [
        (
            "httproute.gateway.networking.k8s.io/default/a: {spec: {rules: [backendRefs: [{name: db, port: 5432}]]}}",
            "5432",
            "5433",
            "refers to the port 5432",
        ),
        (
            "route.route.openshift.io/default/a: {spec: {to: {name: db}, port: {targetPort: sql}}}",
            "sql",
            "pg",
            "refers to the port \"sql\"",
        ),
        (
            monitor,
            "sql",
            "pg",
            "scrapes the port sql, which its Services lack",
        ),
        (
            monitor,
            "app: db",
            "app: pg",
            "no Service matches its selector app=db",
        ),
        (address, "5432", "5433", "has the address db:5432"),
    ] {
        let review = upgrade(
            &(service.to_owned() + user),
            &(service.replace(from, to) + user),
            &[],
        );
        let finding = review.only(&RULE);
        assert!(
            finding.severity == Severity::Error && finding.message.contains(words),
            "{finding:?}"
        );
    }
    let (old, new) = (
        service.to_owned() + address,
        service.replace("/db", "/pg") + address,
    );
    assert!(
        upgrade(&old, &new, &["service/default/db"])
            .only(&RULE)
            .message
            .contains("has the address db:5432")
    );
    install(address).assert_near_miss(&RULE);
}
