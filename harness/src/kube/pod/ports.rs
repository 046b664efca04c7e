//! The ports that a pod serves, and those that a Service sends to.

use k8s_openapi::api::core::v1::{ContainerPort, ServicePort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use serde_json::Value;

use super::references::references;
use crate::kube::{Object, PodTemplate, Snapshot, each};

pub fn service_ports(service: &Object) -> std::slice::Iter<'_, ServicePort> {
    each(&service.typed::<ServiceSpec>("/spec").ports)
}

/// A Service that names none sends to its own number.
pub fn target_port(port: &ServicePort) -> IntOrString {
    match &port.target_port {
        Some(IntOrString::String(name)) if !name.is_empty() => IntOrString::String(name.clone()),
        Some(IntOrString::Int(number)) if *number > 0 => IntOrString::Int(*number),
        _ => IntOrString::Int(port.port),
    }
}

/// Whether `wanted` is that port's name or number.
pub fn is_port(port: &ContainerPort, wanted: &IntOrString) -> bool {
    match wanted {
        IntOrString::Int(number) => port.container_port == *number,
        IntOrString::String(name) => port.name.as_ref() == Some(name),
    }
}

/// Whether its name says that it is for watching the pod, and not for its work.
pub fn is_for_monitoring(name: &str) -> bool {
    let words = "metric|prom|monitor|telemetry|health|probe|ready|live|status|stats|admin|manage|mgmt|debug|pprof";
    words.split('|').any(|it| name.contains(it))
}

pub fn port_text(port: &IntOrString) -> String {
    match port {
        IntOrString::Int(number) => number.to_string(),
        IntOrString::String(name) => name.clone(),
    }
}

impl<'a> PodTemplate<'a> {
    pub fn ports(&self) -> impl Iterator<Item = &'a ContainerPort> + use<'a> {
        self.containers().flat_map(|it| each(&it.ports))
    }

    pub fn declares_port(&self, wanted: &IntOrString) -> bool {
        self.ports().any(|it| is_port(it, wanted))
    }

    /// `None` for a name that it lacks.
    pub fn port_number(&self, port: &IntOrString) -> Option<i32> {
        match port {
            IntOrString::Int(number) => Some(*number),
            name => Some(self.ports().find(|it| is_port(it, name))?.container_port),
        }
    }

    /// A numbered port need not be declared, so it is enough that an argument or a setting has the number.
    pub fn may_serve(&self, port: &IntOrString, snapshot: &Snapshot) -> bool {
        let IntOrString::Int(number) = port else {
            return self.declares_port(port);
        };
        let settings = references(self).into_iter();
        let settings = settings.filter_map(|it| snapshot.get(&it.id));
        let settings = settings.flat_map(|it| [&it.body["data"], &it.body["stringData"]]);
        let own = self.owner.body.pointer(self.spec_pointer);
        own.into_iter()
            .chain(settings)
            .any(|it| has_number(it, (*number).into()))
    }
}

/// At any depth, be it within a text.
pub fn has_number(value: &Value, number: i64) -> bool {
    let (text, number) = (value.to_string(), number.to_string());
    (text.split(|it: char| !it.is_ascii_digit())).any(|it| it == number)
}
