//! What each object points at, and whether that is there.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::{Container, ServiceSpec};
use k8s_openapi::api::networking::v1::IngressSpec;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::{Value, json};

use super::backends::{api_backend, webhook_backends};
use super::pod::references::{references, value_of};
use super::pod::workloads::{pods, workloads};
use super::rbac::{Permission, accounts_of, may, role_of, subjects_of};
use crate::kube::{
    Id, Kind, Object, PodTemplate, Snapshot, StoreState, each, or_empty, replicas, text,
};
use crate::wording::listed;

const VERTICAL_AUTOSCALER: &str = "verticalpodautoscaler.autoscaling.k8s.io";

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Object(Id),
    /// A key of a ConfigMap or a Secret.
    Key(Id, String),
    /// A port of a Service, by its name or number.
    Port(Id, IntOrString),
    /// Pods with the labels of the object's selector.
    Pods,
    /// A port that those pods have named.
    PodPort(String),
    /// A port that a probe names, and that its container does not.
    ProbePort(String),
}

#[derive(Clone, Debug)]
pub struct Link {
    pub target: Target,
    /// It is often left pointing at nothing on purpose, so it counts only if it worked before.
    pub may_be_idle: bool,
}

impl Target {
    pub fn id(&self) -> Option<&Id> {
        match self {
            Self::Object(id) | Self::Key(id, _) | Self::Port(id, _) => Some(id),
            Self::Pods | Self::PodPort(_) | Self::ProbePort(_) => None,
        }
    }

    /// A kind that cannot be read is taken to hold it.
    pub fn exists(&self, from: &Object, snapshot: &Snapshot) -> bool {
        let store = self.id().and_then(|id| snapshot.store(id.kind()));
        if store.is_some_and(|it| matches!(it.state, StoreState::Unreadable(_))) {
            return true;
        }
        let object = self.id().and_then(|id| snapshot.get(id));
        let all = workloads(snapshot).chain(pods(snapshot));
        let mut selected = all.filter(|pod| pod.is_selected_by(from));
        match self {
            Self::Object(_) => object.is_some_and(|it| it.terminating_since().is_none()),
            // A missing object is one fault, however many of its parts are used.
            Self::Key(_, key) => object.is_none_or(|it| value_of(it, key).is_some()),
            Self::Port(_, wanted) => object.is_none_or(|service| {
                let spec: &ServiceSpec = service.typed("/spec");
                or_empty(&spec.type_) == "ExternalName"
                    || each(&spec.ports).any(|it| match wanted {
                        IntOrString::Int(number) => it.port == *number,
                        IntOrString::String(name) => it.name.as_ref() == Some(name),
                    })
            }),
            Self::ProbePort(_) => false,
            Self::Pods => selected.next().is_some(),
            Self::PodPort(name) => {
                let mut containers = selected.flat_map(|pod| pod.containers()).peekable();
                containers.peek().is_none()
                    || containers.any(|it| each(&it.ports).any(|it| or_empty(&it.name) == name))
            }
        }
    }

    /// A selector that fits a workload's own labels was meant for its pods, and for no others.
    pub fn is_narrowly_missed(&self, from: &Object, snapshot: &Snapshot) -> bool {
        *self == Self::Pods && workloads(snapshot).any(|it| it.is_owner_selected_by(from))
    }

    /// Whether a program with these rights could supply it.
    pub fn may_be_made_with(&self, granted: &BTreeSet<Permission>) -> bool {
        let writes = |resources: &[&str]| may(granted, &["create", "update", "patch"], resources);
        let workloads = ["deployments", "statefulsets", "daemonsets"];
        match self {
            Self::Pods => writes(&["pods"]) || may(granted, &["create"], &workloads),
            Self::Key(id, _) => writes(&[&format!("{}s", id.kind())]),
            Self::Object(id) => may(granted, &["create"], &[&format!("{}s", id.kind())]),
            Self::Port(..) | Self::PodPort(_) | Self::ProbePort(_) => false,
        }
    }

    /// Follows the ID of the object that points at it.
    pub fn describe_missing(&self, from: &Id, selector: &Value) -> String {
        match self {
            Self::Object(id) => format!("refers to {id}, which is missing"),
            Self::Key(id, key) => format!("refers to the key {key}, which {id} lacks"),
            Self::Port(id, port) => {
                format!("refers to the port {}, which {id} lacks", json!(port))
            }
            Self::PodPort(name) => format!("sends to the port {name}, which its pods lack"),
            Self::ProbePort(name) => format!("probes the port {name}, which its container lacks"),
            Self::Pods => {
                let labels = selector.get("matchLabels").unwrap_or(selector).as_object();
                let labels = labels.into_iter().flatten().map(|(k, v)| {
                    format!("{k}={}", v.as_str().map_or(v.to_string(), str::to_owned))
                });
                let effect = match from.kind() {
                    "service" => "has no endpoints",
                    _ => "covers nothing",
                };
                let labels = listed(labels, 6);
                format!("{effect}, since no pod matches its selector {labels}")
            }
        }
    }
}

pub fn links(object: &Object) -> Vec<Link> {
    let backends = webhook_backends(object).into_iter().map(|(id, _)| id);
    let mut links = Vec::from_iter(backends.chain(api_backend(object)).map(needs));
    match object.id.kind() {
        "service" => links.extend(of_service(object)),
        "ingress" => links.extend(of_ingress(object)),
        "poddisruptionbudget" | "networkpolicy" => links.push(link(Target::Pods, true)),
        "rolebinding" | "clusterrolebinding" => {
            let (role, is_one_of_several) = (role_of(object), subjects_of(object).len() > 1);
            // Some platforms have such roles, and others do not.
            let may_be_idle = role.name().starts_with("system:");
            links.push(link(Target::Object(role), may_be_idle));
            links.extend(accounts_of(object).map(|id| link(Target::Object(id), is_one_of_several)));
        }
        "horizontalpodautoscaler" | VERTICAL_AUTOSCALER | "scaledobject.keda.sh" => {
            links.extend(scale_target(object).map(needs))
        }
        "statefulset" => {
            let name = text(&object.spec()["serviceName"]);
            links.extend(neighbour(object, "service", name).map(may_use));
        }
        _ => {}
    }
    let makes_pods = replicas(object) > 0 && object.spec()["suspend"] != true;
    if let Some(pod) = PodTemplate::of(object).filter(|_| makes_pods) {
        links.extend(of_pod(&pod));
    }
    links
}

fn of_service(service: &Object) -> Vec<Link> {
    let spec: &ServiceSpec = service.typed("/spec");
    let selects_nothing = spec.selector.as_ref().is_none_or(|it| it.is_empty());
    if selects_nothing || or_empty(&spec.type_) == "ExternalName" {
        return Vec::new();
    }
    // One of several ports may be for a feature that is off.
    let (mut links, may_be_idle) = (vec![link(Target::Pods, false)], each(&spec.ports).len() > 1);
    for port in each(&spec.ports) {
        if let Some(IntOrString::String(name)) = &port.target_port {
            links.push(link(Target::PodPort(name.clone()), may_be_idle));
        }
    }
    links
}

fn of_ingress(ingress: &Object) -> Vec<Link> {
    let (spec, mut links) = (ingress.typed::<IngressSpec>("/spec"), Vec::new());
    let rules = each(&spec.rules).flat_map(|rule| &rule.http);
    let backends = rules.flat_map(|it| &it.paths).map(|path| &path.backend);
    let backends = backends.chain(&spec.default_backend);
    for backend in backends.flat_map(|it| &it.service) {
        let port = backend.port.clone().unwrap_or_default();
        // Some controllers take such a backend from an annotation.
        if let Some(service) = neighbour(ingress, "service", &backend.name)
            && or_empty(&port.name) != "use-annotation"
        {
            links.push(needs(service.clone()));
            let number = port.number.map(IntOrString::Int);
            let port = port.name.map(IntOrString::String).or(number);
            links.extend(port.map(|port| link(Target::Port(service, port), false)));
        }
    }
    let secrets = each(&spec.tls).flat_map(|it| &it.secret_name);
    let secrets = secrets.filter_map(|name| neighbour(ingress, "secret", name));
    links.extend(secrets.map(may_use));
    links
}

fn of_pod(pod: &PodTemplate) -> Vec<Link> {
    // Kubernetes makes the default account a moment after its namespace.
    let account = Some(pod.account()).filter(|id| id.name() != "default");
    let mut links = Vec::from_iter(account.map(needs));
    for reference in references(pod).into_iter().filter(|it| !it.is_optional) {
        let keys = reference.keys.into_iter();
        links.extend(keys.map(|key| link(Target::Key(reference.id.clone(), key), false)));
        links.push(needs(reference.id));
    }
    for login in each(&pod.spec.image_pull_secrets) {
        links.extend(neighbour(pod.owner, "secret", &login.name).map(may_use));
    }
    links.extend(pod.containers().flat_map(unknown_probe_ports));
    let class = Some(or_empty(&pod.spec.priority_class_name)).filter(|it| !it.is_empty());
    links.extend(class.map(|name| needs(Id::new("priorityclass", None, name))));
    links
}

/// The kubelet looks for a name only among the container's own ports.
fn unknown_probe_ports(container: &Container) -> impl Iterator<Item = Link> {
    let probes = [
        &container.startup_probe,
        &container.readiness_probe,
        &container.liveness_probe,
    ];
    let ports = probes.into_iter().flatten().filter_map(|probe| {
        let http = probe.http_get.as_ref().map(|it| &it.port);
        match http.or(probe.tcp_socket.as_ref().map(|it| &it.port))? {
            IntOrString::String(name) if name.parse::<u16>().is_err() => Some(name),
            _ => None,
        }
    });
    let is_unknown =
        |name: &&String| each(&container.ports).all(|it| it.name.as_ref() != Some(name));
    ports
        .filter(is_unknown)
        .map(|name| link(Target::ProbePort(name.clone()), false))
}

fn link(target: Target, may_be_idle: bool) -> Link {
    Link {
        target,
        may_be_idle,
    }
}

fn needs(id: Id) -> Link {
    link(Target::Object(id), false)
}

fn may_use(id: Id) -> Link {
    link(Target::Object(id), true)
}

fn neighbour(of: &Object, kind: &str, name: &str) -> Option<Id> {
    (!name.is_empty()).then(|| Id::new(kind, of.namespace(), name))
}

/// The workload that an autoscaler of any kind scales.
pub fn scale_target(autoscaler: &Object) -> Option<Id> {
    let target = match autoscaler.id.kind() {
        VERTICAL_AUTOSCALER => &autoscaler.spec()["targetRef"],
        _ => &autoscaler.spec()["scaleTargetRef"],
    };
    let (group, _) = text(&target["apiVersion"]).rsplit_once('/').unzip();
    let kind = target["kind"].as_str().unwrap_or("Deployment");
    let kind = Kind::key_of(group.unwrap_or_default(), kind);
    neighbour(autoscaler, &kind, text(&target["name"]))
}
