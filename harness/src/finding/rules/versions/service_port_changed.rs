use k8s_openapi::api::core::v1::ServicePort;

use crate::finding::rules::prelude::*;
use crate::kube::backends::{api_backend, webhook_backends};
use crate::kube::{or_empty, service_ports};

pub static RULE: Rule = Rule {
    id: "service-port-changed",
    severity: Severity::Warning,
    summary: "A Service no longer has a port, or a name, that clients used",
    example: "Version 1.1 moves a Service from port 3100 to 3200. All is ready after the upgrade, and every client still calls 3100.",
    advice: "Keep the old port, or the old Service, beside the new one until the next major version. Both can send to the same `targetPort`.",
    cases: &[ANNOUNCED],
    judge: Judge::Versions(judge),
    ..Rule::DEFAULTS
};

const ANNOUNCED: Case = Case::note(
    "a version whose number announces a break",
    "Say in the upgrade guide what clients, Ingresses, monitors and policies must use from now on.",
);

fn judge(old: &Version, new: &Version) -> Outcome {
    let (old, new, mut found) = (old.declared, new.declared, Vec::new());
    for was in old.lasting_of("service") {
        let changes = match new.manifests.get(&was.id) {
            // Only the API server calls it, and the package tells that where.
            _ if is_for_webhooks(was, old) => Vec::new(),
            Some(is) => service_ports(was)
                .filter_map(|it| port_change(it, is))
                .collect(),
            None => {
                Vec::from_iter(successor(was, old, new).map(|it| Change::Renamed(it.id.clone())))
            }
        };
        found.extend(changes.into_iter().map(|it| (was.id.clone(), it)));
    }
    let case = new.announces_a_break_from(old).then_some(&ANNOUNCED);
    Some(vec![
        Draft::within(new.as_new_version(), found).in_case(case),
    ])
}

fn is_for_webhooks(service: &Object, package: &Declared) -> bool {
    let called = |it| {
        webhook_backends(it)
            .into_iter()
            .map(|it| it.0)
            .chain(api_backend(it))
    };
    service_ports(service).len() == 1
        && package
            .manifests
            .values()
            .flat_map(called)
            .any(|it| it == service.id)
}

fn port_change(was: &ServicePort, service: &Object) -> Option<Change> {
    let address = |it: &ServicePort| (it.port, it.protocol.clone().unwrap_or("TCP".into()));
    let (name, mut ports) = (or_empty(&was.name), service_ports(service));
    let by_number = ports.clone().find(|it| address(it) == address(was));
    let by_name = ports.find(|it| or_empty(&it.name) == name);
    match (by_number, by_name) {
        _ if service.spec()["type"] == "ExternalName" => None,
        (Some(is), None) if !name.is_empty() => {
            Some(Change::PortRenamed(name.into(), is.name.clone()))
        }
        (Some(_), _) => None,
        (None, is) => Some(Change::Port {
            number: was.port,
            name: name.into(),
            now: is.map(|it| it.port).filter(|it| *it != was.port),
        }),
    }
}

/// A new Service for a workload that the old one was for. Without one, a whole part has left the package.
fn successor<'a>(was: &Object, old: &Declared, new: &'a Declared) -> Option<&'a Object> {
    let is_same_workload = |is: &Object| {
        let mut served = new.servers().filter(|it| it.is_selected_by(is));
        served.any(|pod| {
            old.servers()
                .any(|it| it.owner.id == pod.owner.id && it.is_selected_by(was))
        })
    };
    let has_same_port =
        |is: &Object| service_ports(was).any(|own| service_ports(is).any(|it| it.port == own.port));
    let mut added = new
        .lasting_of("service")
        .filter(|it| !old.objects.contains(&it.id));
    added.find(|it| {
        has_same_port(it)
            && (is_same_workload(it) || it.spec()["selector"] == was.spec()["selector"])
    })
}

#[derive(Clone, Debug, PartialEq)]
enum Change {
    Port {
        number: i32,
        name: String,
        now: Option<i32>,
    },
    PortRenamed(String, Option<String>),
    Renamed(Id),
}

impl Violation<String> for Change {
    fn word(all: &[(Id, Self)], version: &String) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Port {
                number,
                now: Some(now),
                ..
            } => format!("{id} has the port {now} in place of {number}"),
            Self::Port { number, name, .. } if name.is_empty() => {
                format!("{id} no longer has the port {number}")
            }
            Self::Port { number, name, .. } => {
                format!("{id} no longer has the port {number} ({name})")
            }
            Self::PortRenamed(old, Some(new)) => format!("the port {old} of {id} is named {new}"),
            Self::PortRenamed(old, None) => format!("the port {old} of {id} has no name"),
            Self::Renamed(new) => format!("{new} takes the place of {id}"),
        });
        Text::listing(&format!("In {version},"), clauses)
    }

    fn related(&self) -> Option<&Id> {
        match self {
            Self::Renamed(id) => Some(id),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    const OLD: &str = "service/default/web: {spec: {ports: [{name: http, port: 3100}]}}\n";

    fn upgrade(old: &str, new: &str, version: &str) -> Review {
        let mut walk = Walk::new();
        walk.install(&Package::new(old).version("1.0.0")).end();
        walk.upgrade(&Package::new(new).key("v2").version(version))
            .end()
    }

    #[test]
    fn a_number_or_a_name_that_goes_is_named_with_what_takes_its_place() {
        for (from, to, words) in [
            (
                "3100",
                "3200",
                "service/default/web has the port 3200 in place of 3100",
            ),
            (
                "http",
                "api",
                "the port http of service/default/web is named api",
            ),
            (
                "http, port: 3100",
                "api, port: 80",
                "service/default/web no longer has the port 3100 (http)",
            ),
            (
                "/web",
                "/api",
                "service/default/api takes the place of service/default/web",
            ),
        ] {
            let (review, words) = (
                upgrade(OLD, &OLD.replace(from, to), "1.1.0"),
                format!("In version 1.1.0, {words}."),
            );
            assert_eq!(
                review
                    .assert_finding(&RULE, &["service/default/web"], &words)
                    .severity,
                Severity::Warning
            );
        }
    }

    #[test]
    fn a_major_version_makes_it_a_note() {
        assert_eq!(
            upgrade(OLD, &OLD.replace("3100", "80"), "2.0.0")
                .only(&RULE)
                .severity,
            Severity::Note
        );
    }

    #[test]
    fn what_no_client_notices_raises_nothing() {
        for new in [
            "port: 3100, targetPort: 80",
            "port: 3100}, {name: more, port: 80",
        ] {
            upgrade(OLD, &OLD.replace("port: 3100", new), "1.1.0").assert_near_miss(&RULE);
        }
        let webhook = OLD.to_owned()
            + "validatingwebhookconfiguration/a: {webhooks: [clientConfig: {service: {namespace: default, name: web}}]}";
        upgrade(&webhook, &webhook.replace("3100", "443"), "1.1.0").assert_near_miss(&RULE);
    }
}
