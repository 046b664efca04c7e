//! What an object can point at, and whether that is there.

use std::collections::BTreeSet;
use std::sync::Arc;

use k8s_openapi::api::core::v1::{ContainerPort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::{Value, json};

use crate::kube::pod::ports::{is_for_monitoring, is_port, service_ports, target_port};
use crate::kube::pod::references::value_of;
use crate::kube::pod::template::selects;
use crate::kube::pod::workloads::{pods, workloads};
use crate::kube::rbac::{Permission, may};
use crate::kube::{Id, Object, PodTemplate, Snapshot, StoreState, items, or_empty};
use crate::wording::listed;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Object(Id),
    /// A key of a ConfigMap or a Secret.
    Key(Id, String),
    /// A port of a Service, by its name or number.
    Port(Id, IntOrString),
    /// A Service that a text has as a host, with the port after it.
    Address(Id, Option<i32>),
    /// Pods with the labels of the object's selector.
    Pods,
    /// A port of those pods.
    PodPort(IntOrString),
    /// Services with the labels of a monitor's selector.
    Services,
    /// A port that those Services have named.
    ServicePort(String),
    /// A port that a probe names, and that its container does not.
    ProbePort(String),
}

#[derive(Clone, Debug)]
pub struct Link {
    pub target: Target,
    /// It is often left pointing at nothing on purpose, so it counts only if it worked before.
    pub may_be_idle: bool,
}

impl Link {
    pub(super) fn new(target: Target, may_be_idle: bool) -> Self {
        Self {
            target,
            may_be_idle,
        }
    }

    pub(super) fn needs(id: Id) -> Self {
        Self::new(Target::Object(id), false)
    }

    pub(super) fn may_use(id: Id) -> Self {
        Self::new(Target::Object(id), true)
    }
}

pub(super) fn neighbour(of: &Object, kind: &str, name: &str) -> Option<Id> {
    (!name.is_empty()).then(|| Id::new(kind, of.namespace(), name))
}

impl Target {
    pub fn id(&self) -> Option<&Id> {
        match self {
            Self::Object(id) | Self::Key(id, _) | Self::Port(id, _) | Self::Address(id, _) => {
                Some(id)
            }
            _ => None,
        }
    }

    /// A kind that cannot be read is taken to hold it.
    pub fn exists(&self, from: &Object, snapshot: &Snapshot) -> bool {
        let store = self.id().and_then(|id| snapshot.store(id.kind()));
        if store.is_some_and(|it| matches!(it.state, StoreState::Unreadable(_))) {
            return true;
        }
        let object = self.id().and_then(|id| snapshot.get(id));
        match self {
            Self::Object(_) => object.is_some_and(|it| it.terminating_since().is_none()),
            // A missing object is one fault, however many of its parts are used.
            Self::Key(_, key) => object.is_none_or(|it| value_of(it, key).is_some()),
            Self::Port(_, wanted) => object.is_none_or(|it| has_port(it, wanted)),
            // The name of a headless Service leads straight to its pods, on any port.
            Self::Address(_, port) => object.is_some_and(|service| {
                service.spec()["clusterIP"] == "None"
                    || port.is_none_or(|it| has_port(service, &IntOrString::Int(it)))
            }),
            Self::ProbePort(_) => false,
            Self::Pods => selected_pods(from, snapshot).next().is_some(),
            Self::PodPort(port @ IntOrString::String(_)) => {
                none_or_any(selected_pods(from, snapshot), |it| it.declares_port(port))
            }
            // A number need not be declared. It is in doubt only beside a port that nothing sends to.
            Self::PodPort(port) => {
                selected_pods(from, snapshot).any(|it| it.may_serve(port, snapshot))
                    || unreached_ports(from, snapshot).is_empty()
            }
            Self::Services => selected_services(from, snapshot).next().is_some(),
            Self::ServicePort(name) => none_or_any(selected_services(from, snapshot), |it| {
                has_port(it, &IntOrString::String(name.clone()))
            }),
        }
    }

    /// For one that does not exist: whether something else is there that it was plainly meant for.
    pub fn is_narrowly_missed(&self, from: &Object, snapshot: &Snapshot) -> bool {
        let mut services =
            (snapshot.all("service")).filter(|it| it.namespace() == from.namespace());
        match self {
            // A selector that fits a workload's own labels was meant for its pods, and for no others.
            Self::Pods => workloads(snapshot).any(|it| it.is_owner_selected_by(from)),
            Self::PodPort(number @ IntOrString::Int(_)) => {
                let (ports, unreached) = (service_ports(from), unreached_ports(from, snapshot));
                let mut own = ports.clone().filter(|it| target_port(it) == *number);
                let is_main = |it: &&&ContainerPort| !is_for_monitoring(or_empty(&it.name));
                let main = BTreeSet::from_iter(
                    unreached.iter().filter(is_main).map(|it| it.container_port),
                );
                own.any(|own| own.name.is_some() && unreached.iter().any(|it| it.name == own.name))
                    || (ports.len(), main.len()) == (1, 1)
            }
            Self::Services => {
                let names = items(&from.spec()["endpoints"]).iter();
                let names = Vec::from_iter(names.filter_map(|it| it["port"].as_str()));
                let has_all = |service: &Object| {
                    (names.iter()).all(|it| has_port(service, &IntOrString::String((*it).into())))
                };
                !names.is_empty() && services.any(|it| has_all(it))
            }
            Self::Address(id, _) if snapshot.get(id).is_some() => true,
            // As `shop-db` is for `shop-db-primary`. A bare word may be anything.
            Self::Address(id, Some(port)) if id.name().contains('-') => services.any(|it| {
                it.namespace() == id.namespace()
                    && it.name().starts_with(&format!("{}-", id.name()))
                    && has_port(it, &IntOrString::Int(*port))
            }),
            _ => false,
        }
    }

    /// Whether a program with these rights could supply it.
    pub fn may_be_made_with(&self, granted: &BTreeSet<Permission>) -> bool {
        let writes = |resources: &[&str]| may(granted, &["create", "update", "patch"], resources);
        let workloads = ["deployments", "statefulsets", "daemonsets"];
        match self {
            Self::Pods => writes(&["pods"]) || may(granted, &["create"], &workloads),
            Self::Key(id, _) => writes(&[&format!("{}s", id.kind())]),
            Self::Object(id) => may(granted, &["create"], &[&format!("{}s", id.kind())]),
            Self::Address(..) | Self::Services => may(granted, &["create"], &["services"]),
            Self::Port(..) | Self::PodPort(_) | Self::ServicePort(_) | Self::ProbePort(_) => false,
        }
    }

    /// Follows the ID of the object that points at it.
    pub fn describe_missing(&self, from: &Id, selector: &Value) -> String {
        let labels = selector.get("matchLabels").unwrap_or(selector).as_object();
        let labels = labels
            .into_iter()
            .flatten()
            .map(|(k, v)| format!("{k}={}", v.as_str().map_or(v.to_string(), str::to_owned)));
        let (labels, is_service) = (listed(labels, 6), from.kind() == "service");
        let verb = if is_service { "sends to" } else { "scrapes" };
        match self {
            Self::Object(id) => format!("refers to {id}, which is missing"),
            Self::Key(id, key) => format!("refers to the key {key}, which {id} lacks"),
            Self::Port(id, port) => {
                format!("refers to the port {}, which {id} lacks", json!(port))
            }
            Self::Address(id, port) => {
                let (name, port) = (id.name(), port.map(|it| format!(":{it}")));
                let port = port.unwrap_or_default();
                format!("has the address {name}{port}, at which no Service answers")
            }
            Self::PodPort(IntOrString::String(name)) => {
                format!("{verb} the port {name}, which its pods lack")
            }
            Self::PodPort(IntOrString::Int(number)) => {
                format!("{verb} the port {number}, though its pods declare another")
            }
            Self::ServicePort(name) => format!("scrapes the port {name}, which its Services lack"),
            Self::ProbePort(name) => format!("probes the port {name}, which its container lacks"),
            Self::Services => {
                format!("scrapes nothing, since no Service matches its selector {labels}")
            }
            Self::Pods if is_service => {
                format!("has no endpoints, since no pod matches its selector {labels}")
            }
            Self::Pods => format!("covers nothing, since no pod matches its selector {labels}"),
        }
    }
}

/// The templates, and the pods themselves.
pub fn selected_pods<'a>(
    by: &'a Object,
    snapshot: &'a Snapshot,
) -> impl Iterator<Item = PodTemplate<'a>> {
    let all = workloads(snapshot).chain(pods(snapshot));
    all.filter(|pod| pod.is_selected_by(by))
}

fn selected_services<'a>(
    by: &'a Object,
    snapshot: &'a Snapshot,
) -> impl Iterator<Item = &'a Arc<Object>> {
    let all = snapshot.all("service");
    all.filter(|it| selects(by, it.namespace(), it.typed("/metadata/labels")))
}

/// Those that the Service's pods declare, and that no Service sends to.
fn unreached_ports<'a>(service: &'a Object, snapshot: &'a Snapshot) -> Vec<&'a ContainerPort> {
    let of_pod = |pod: PodTemplate<'a>| {
        let all = snapshot.all("service").map(|it| &**it).chain([service]);
        let ports = all
            .filter(|it| pod.is_selected_by(it))
            .flat_map(service_ports);
        let reached = Vec::from_iter(ports.map(target_port));
        (pod.ports()).filter(move |port| !reached.iter().any(|it| is_port(port, it)))
    };
    selected_pods(service, snapshot).flat_map(of_pod).collect()
}

fn has_port(service: &Object, wanted: &IntOrString) -> bool {
    or_empty(&service.typed::<ServiceSpec>("/spec").type_) == "ExternalName"
        || service_ports(service).any(|it| match wanted {
            IntOrString::Int(number) => it.port == *number,
            IntOrString::String(name) => it.name.as_ref() == Some(name),
        })
}

fn none_or_any<T>(all: impl Iterator<Item = T>, test: impl FnMut(T) -> bool) -> bool {
    let mut all = all.peekable();
    all.peek().is_none() || all.any(test)
}
