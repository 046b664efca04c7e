//! What each object points at, and whether that is there.

use serde_json::Value;

use super::backends::{api_backend, webhook_backends};
use super::pod::references::{references, value_of};
use super::pod::workloads::{pods, workloads};
use super::rbac::{accounts_of, role_of};
use crate::kube::{
    Id, Kind, Object, PodTemplate, Snapshot, StoreState, items, replicas, selects, text,
};
use crate::wording::listed;

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Object(Id),
    /// A key of a ConfigMap or a Secret.
    Key(Id, String),
    /// A port of a Service, by its name or number.
    Port(Id, Value),
    /// Pods with the labels of the object's selector.
    Pods,
    /// A port that those pods have named.
    PodPort(String),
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
            Self::Pods | Self::PodPort(_) => None,
        }
    }

    /// A kind that cannot be read is taken to hold it.
    pub fn exists(&self, from: &Object, snapshot: &Snapshot) -> bool {
        let store = self.id().map(|id| snapshot.store(id.kind()));
        if store
            .flatten()
            .is_some_and(|it| matches!(it.state, StoreState::Unreadable(_)))
        {
            return true;
        }
        let object = self.id().and_then(|id| snapshot.get(id));
        let mut selected = workloads(snapshot)
            .chain(pods(snapshot))
            .filter(|pod| is_selected(pod, from));
        match self {
            Self::Object(_) => object.is_some_and(|it| it.terminating_since().is_none()),
            // A missing object is one fault, however many of its parts are used.
            Self::Key(_, key) => object.is_none_or(|it| value_of(it, key).is_some()),
            Self::Port(_, wanted) => object.is_none_or(|service| {
                let mut ports = items(&service.spec()["ports"]).iter();
                service.spec()["type"] == "ExternalName"
                    || ports.any(|it| it["name"] == *wanted || it["port"] == *wanted)
            }),
            Self::Pods => selected.next().is_some(),
            Self::PodPort(name) => {
                let mut containers = selected.flat_map(|pod| pod.containers()).peekable();
                containers.peek().is_none()
                    || containers
                        .flat_map(|it| items(&it["ports"]))
                        .any(|port| port["name"] == **name)
            }
        }
    }

    /// Follows the ID of the object that points at it.
    pub fn describe_missing(&self, from: &Object) -> String {
        match self {
            Self::Object(id) => format!("refers to {id}, which is missing"),
            Self::Key(id, key) => format!("refers to the key {key}, which {id} lacks"),
            Self::Port(id, port) => format!("refers to the port {port}, which {id} lacks"),
            Self::PodPort(name) => format!("sends to the port {name}, which its pods lack"),
            Self::Pods => {
                let selector = &from.spec()["selector"];
                let labels = selector.get("matchLabels").unwrap_or(selector).as_object();
                let labels = labels.into_iter().flatten().map(|(k, v)| {
                    format!("{k}={}", v.as_str().map_or(v.to_string(), str::to_owned))
                });
                let effect = if from.id.kind() == "service" {
                    "has no endpoints"
                } else {
                    "covers nothing"
                };
                format!(
                    "{effect}, since no pod matches its selector {}",
                    listed(labels, 6)
                )
            }
        }
    }
}

fn is_selected(pod: &PodTemplate, from: &Object) -> bool {
    match from.id.kind() {
        "service" => pod.is_behind(from),
        _ => {
            pod.owner.namespace() == from.namespace()
                && selects(&from.spec()["selector"], pod.labels())
        }
    }
}

pub fn links(object: &Object) -> Vec<Link> {
    let (spec, mut links) = (object.spec(), Vec::new());
    let mut add = |target, may_be_idle| {
        links.push(Link {
            target,
            may_be_idle,
        })
    };
    let neighbour = |kind: &str, name: &Value| {
        Some(Id::new(
            kind,
            object.namespace(),
            name.as_str().filter(|it| !it.is_empty())?,
        ))
    };
    let backends = webhook_backends(object)
        .into_iter()
        .map(|(service, _)| service);
    backends
        .chain(api_backend(object))
        .for_each(|id| add(Target::Object(id), false));
    match object.id.kind() {
        "service"
            if spec["type"] != "ExternalName"
                && spec["selector"]
                    .as_object()
                    .is_some_and(|it| !it.is_empty()) =>
        {
            add(Target::Pods, false);
            // One of several ports may be for a feature that is off.
            let ports = items(&spec["ports"]);
            for name in ports.iter().filter_map(|port| port["targetPort"].as_str()) {
                add(Target::PodPort(name.into()), ports.len() > 1);
            }
        }
        "poddisruptionbudget" => add(Target::Pods, true),
        "rolebinding" | "clusterrolebinding" => {
            // Some platforms have such roles, and others do not.
            let role = role_of(object);
            add(
                Target::Object(role.clone()),
                role.name().starts_with("system:"),
            );
            let is_one_of_several = items(&object.body["subjects"]).len() > 1;
            accounts_of(object).for_each(|id| add(Target::Object(id), is_one_of_several));
        }
        "horizontalpodautoscaler" => scale_target(object)
            .into_iter()
            .for_each(|id| add(Target::Object(id), false)),
        "ingress" => {
            let paths = items(&spec["rules"])
                .iter()
                .flat_map(|rule| items(&rule["http"]["paths"]));
            for backend in paths
                .map(|path| &path["backend"])
                .chain([&spec["defaultBackend"]])
            {
                let (service, port) = (
                    neighbour("service", &backend["service"]["name"]),
                    &backend["service"]["port"],
                );
                // Some controllers take such a backend from an annotation.
                if let Some(service) = service.filter(|_| port["name"] != "use-annotation") {
                    add(Target::Object(service.clone()), false);
                    add(
                        Target::Port(service, port.get("name").unwrap_or(&port["number"]).clone()),
                        false,
                    );
                }
            }
            let secrets = items(&spec["tls"])
                .iter()
                .filter_map(|it| neighbour("secret", &it["secretName"]));
            secrets.for_each(|id| add(Target::Object(id), true));
        }
        "statefulset" => neighbour("service", &spec["serviceName"])
            .into_iter()
            .for_each(|id| add(Target::Object(id), true)),
        _ => {}
    }
    if let Some(pod) =
        PodTemplate::of(object).filter(|_| replicas(object) > 0 && spec["suspend"] != true)
    {
        // Kubernetes makes the default account a moment after its namespace.
        Some(pod.account())
            .filter(|id| id.name() != "default")
            .into_iter()
            .for_each(|id| add(Target::Object(id), false));
        for reference in references(&pod).into_iter().filter(|it| !it.is_optional) {
            for key in reference.keys {
                add(Target::Key(reference.id.clone(), key), false);
            }
            add(Target::Object(reference.id), false);
        }
        let logins = items(&pod.spec["imagePullSecrets"]).iter();
        logins
            .filter_map(|it| neighbour("secret", &it["name"]))
            .for_each(|id| add(Target::Object(id), true));
        let class = pod.spec["priorityClassName"]
            .as_str()
            .filter(|it| !it.is_empty());
        class
            .into_iter()
            .for_each(|name| add(Target::Object(Id::new("priorityclass", None, name)), false));
    }
    links
}

/// The workload that an autoscaler of any kind scales.
pub fn scale_target(autoscaler: &Object) -> Option<Id> {
    let target = &autoscaler.spec()["scaleTargetRef"];
    let (group, _) = text(&target["apiVersion"])
        .rsplit_once('/')
        .unwrap_or_default();
    let kind = Kind::key_of(group, target["kind"].as_str().unwrap_or("Deployment"));
    Some(Id::new(
        &kind,
        autoscaler.namespace(),
        target["name"].as_str()?,
    ))
}
