//! What each object points at.

mod addresses;
mod target;
mod traffic;

use k8s_openapi::api::core::v1::Container;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

pub use addresses::addresses;
use target::neighbour;
pub use target::{Link, Target, selected_pods};

use super::backends::{api_backend, webhook_backends};
use super::pod::references::references;
use super::rbac::{accounts_of, role_of, subjects_of};
use crate::kube::{Id, Kind, Object, PodTemplate, each, or_empty, replicas, text};

const VERTICAL_AUTOSCALER: &str = "verticalpodautoscaler.autoscaling.k8s.io";

pub fn links(object: &Object) -> Vec<Link> {
    let backends = webhook_backends(object).into_iter().map(|(id, _)| id);
    let mut links = Vec::from_iter(backends.chain(api_backend(object)).map(Link::needs));
    match object.id.kind() {
        "poddisruptionbudget" | "networkpolicy" => links.push(Link::new(Target::Pods, true)),
        "rolebinding" | "clusterrolebinding" => {
            let (role, is_one_of_several) = (role_of(object), subjects_of(object).len() > 1);
            // Some platforms have such roles, and others do not.
            let may_be_idle = role.name().starts_with("system:");
            links.push(Link::new(Target::Object(role), may_be_idle));
            links.extend(
                accounts_of(object).map(|id| Link::new(Target::Object(id), is_one_of_several)),
            );
        }
        "horizontalpodautoscaler" | VERTICAL_AUTOSCALER | "scaledobject.keda.sh" => {
            links.extend(scale_target(object).map(Link::needs))
        }
        "statefulset" => {
            let name = text(&object.spec()["serviceName"]);
            links.extend(neighbour(object, "service", name).map(Link::may_use));
        }
        _ => links.extend(traffic::links(object)),
    }
    let makes_pods = replicas(object) > 0 && object.spec()["suspend"] != true;
    if let Some(pod) = PodTemplate::of(object).filter(|_| makes_pods) {
        links.extend(of_pod(&pod));
    }
    for address in addresses(object).iter().filter(|_| makes_pods) {
        let target = Target::Address(address.service(object), address.port);
        links.push(Link::new(target, true));
    }
    links
}

fn of_pod(pod: &PodTemplate) -> Vec<Link> {
    // Kubernetes makes the default account a moment after its namespace.
    let account = Some(pod.account()).filter(|id| id.name() != "default");
    let mut links = Vec::from_iter(account.map(Link::needs));
    for reference in references(pod).into_iter().filter(|it| !it.is_optional) {
        let keys = reference.keys.into_iter();
        links.extend(keys.map(|key| Link::new(Target::Key(reference.id.clone(), key), false)));
        links.push(Link::needs(reference.id));
    }
    for login in each(&pod.spec.image_pull_secrets) {
        links.extend(neighbour(pod.owner, "secret", &login.name).map(Link::may_use));
    }
    links.extend(pod.containers().flat_map(unknown_probe_ports));
    let class = Some(or_empty(&pod.spec.priority_class_name)).filter(|it| !it.is_empty());
    links.extend(class.map(|name| Link::needs(Id::new("priorityclass", None, name))));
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
        .map(|name| Link::new(Target::ProbePort(name.clone()), false))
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
