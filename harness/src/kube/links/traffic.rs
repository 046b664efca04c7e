//! What Services, Ingresses, routes and monitors send their requests to.

use k8s_openapi::api::core::v1::ServiceSpec;
use k8s_openapi::api::networking::v1::IngressSpec;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;

use super::target::{Link, Target, neighbour};
use crate::kube::pod::ports::{service_ports, target_port};
use crate::kube::{Id, Object, each, items, or_empty, text};

pub fn links(object: &Object) -> Vec<Link> {
    match object.id.kind() {
        "service" => of_service(object),
        "ingress" => of_ingress(object),
        "route.route.openshift.io" => of_openshift_route(object),
        "servicemonitor.monitoring.coreos.com" => {
            of_monitor(object, "endpoints", Target::Services, Target::ServicePort)
        }
        "podmonitor.monitoring.coreos.com" => {
            let port = |name| Target::PodPort(IntOrString::String(name));
            of_monitor(object, "podMetricsEndpoints", Target::Pods, port)
        }
        kind if kind.ends_with("route.gateway.networking.k8s.io") => of_gateway_route(object),
        _ => Vec::new(),
    }
}

fn of_service(service: &Object) -> Vec<Link> {
    let spec: &ServiceSpec = service.typed("/spec");
    let selects_nothing = spec.selector.as_ref().is_none_or(|it| it.is_empty());
    if selects_nothing || or_empty(&spec.type_) == "ExternalName" {
        return Vec::new();
    }
    let mut links = vec![Link::new(Target::Pods, false)];
    for port in service_ports(service).map(target_port) {
        let is_number = matches!(port, IntOrString::Int(_));
        // A headless Service forwards nothing, so its number is often a placeholder.
        if !is_number || or_empty(&spec.cluster_ip) != "None" {
            // One of several ports may be for a feature that is off.
            let may_be_idle = is_number || service_ports(service).len() > 1;
            links.push(Link::new(Target::PodPort(port), may_be_idle));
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
            let number = port.number.map(IntOrString::Int);
            links.extend(to_backend(
                service,
                port.name.map(IntOrString::String).or(number),
            ));
        }
    }
    let secrets = each(&spec.tls).flat_map(|it| &it.secret_name);
    let secrets = secrets.filter_map(|name| neighbour(ingress, "secret", name));
    links.extend(secrets.map(Link::may_use));
    links
}

fn of_gateway_route(route: &Object) -> Vec<Link> {
    let rules = items(&route.spec()["rules"]).iter();
    let is_service =
        |it: &&Value| matches!(text(&it["kind"]), "" | "Service") && !text(&it["name"]).is_empty();
    let backends = rules
        .flat_map(|it| items(&it["backendRefs"]))
        .filter(is_service);
    let links = backends.flat_map(|it| {
        let namespace = it["namespace"].as_str().or(route.namespace());
        let port = it["port"].as_i64().and_then(|it| it.try_into().ok());
        to_backend(
            Id::new("service", namespace, text(&it["name"])),
            port.map(IntOrString::Int),
        )
    });
    links.collect()
}

/// Its port is the name of the Service's, or the number of the pods'.
fn of_openshift_route(route: &Object) -> Vec<Link> {
    let name = route.spec()["port"]["targetPort"].as_str();
    let port = name.filter(|it| it.parse::<u16>().is_err());
    let service = neighbour(route, "service", text(&route.spec()["to"]["name"]));
    let links = service.map(|it| to_backend(it, port.map(|it| IntOrString::String(it.into()))));
    links.into_iter().flatten().collect()
}

/// A monitor may be for what an operator or another package makes.
fn of_monitor(
    monitor: &Object,
    list: &str,
    selected: Target,
    port: fn(String) -> Target,
) -> Vec<Link> {
    let endpoints = items(&monitor.spec()[list]);
    let names = endpoints.iter().filter_map(|it| it["port"].as_str());
    let ports = names.map(|it| Link::new(port(it.into()), endpoints.len() > 1));
    ports.chain([Link::new(selected, true)]).collect()
}

fn to_backend(service: Id, port: Option<IntOrString>) -> impl Iterator<Item = Link> {
    let port = port.map(|port| Link::new(Target::Port(service.clone(), port), false));
    [Link::needs(service)].into_iter().chain(port)
}
