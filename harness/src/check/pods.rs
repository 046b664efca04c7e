//! `logs` and `http`: which pods and ports they mean, and what their answers say.

use std::sync::Arc;

use k8s_openapi::api::core::v1::{ServicePort, ServiceSpec};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;

use super::verdict::optional;
use super::{CheckError, Result, lookup, text};
use crate::kube::{Object, PodTemplate, Snapshot, each, or_empty};
use crate::record::Verdict;
use crate::scenario::{HttpCheck, LogsCheck, ObjectRef, Port};

/// The object itself if it is a pod, else the pods that it owns or selects.
pub fn pods_of(reference: &ObjectRef, snapshot: &Snapshot) -> Result<Vec<Arc<Object>>> {
    let objects = lookup::named(snapshot, reference)?;
    let name = lookup::describe(reference);
    if objects.is_empty() {
        return Err(CheckError::Missing(format!("{name} does not exist")));
    }
    let is_of = |object: &Object, pod: &Arc<Object>| match PodTemplate::of(pod) {
        Some(it) if object.id.kind() == "service" && it.is_selected_by(object) => true,
        _ => snapshot.owner_chain(pod).any(|owner| owner.id == object.id),
    };
    let belongs = |pod: &&Arc<Object>| objects.iter().any(|object| is_of(object, pod));
    let all = lookup::store(snapshot, "pod")?.objects.values();
    let pods: Vec<_> = all.filter(belongs).cloned().collect();
    if pods.is_empty() {
        return Err(CheckError::Missing(format!("{name} has no pod")));
    }
    Ok(pods)
}

/// The pod to call, and its port. A Service's port is mapped to its target.
pub fn endpoint(check: &HttpCheck, snapshot: &Snapshot) -> Result<(Arc<Object>, u16)> {
    let mut pods = pods_of(&check.object, snapshot)?;
    pods.retain(|pod| pod.status()["phase"] == "Running" && pod.terminating_since().is_none());
    let pod = pods.into_iter().max_by_key(|pod| pod.is("Ready"));
    let pod = pod.ok_or(CheckError::Missing("no pod of it is running".into()))?;
    let objects = lookup::named(snapshot, &check.object)?;
    let number = match objects.iter().find(|object| object.id.kind() == "service") {
        Some(service) => target_port(service, check.port.as_ref(), &pod),
        None => container_port(&pod, check.port.as_ref()),
    };
    Ok((pod, number.ok_or_else(|| no_such_port(check))?))
}

pub(super) fn no_such_port(check: &HttpCheck) -> CheckError {
    let name = lookup::describe(&check.object);
    let why = format!("{name} has no such port; set `port` to one of its own");
    CheckError::Invalid(why)
}

pub(super) fn service_port<'a>(of: &'a Object, port: Option<&Port>) -> Option<&'a ServicePort> {
    each(&of.typed::<ServiceSpec>("/spec").ports).find(|it| match port {
        None => true,
        Some(Port::Number(number)) => it.port == i32::from(*number),
        Some(Port::Name(name)) => or_empty(&it.name) == name,
    })
}

fn target_port(service: &Object, port: Option<&Port>, pod: &Object) -> Option<u16> {
    match service_port(service, port)?.target_port.clone() {
        Some(IntOrString::Int(number)) => number.try_into().ok(),
        Some(IntOrString::String(name)) => container_port(pod, Some(&Port::Name(name))),
        None => container_port(pod, None),
    }
}

/// A number need not be declared. With no `port`, it is the pod's first.
fn container_port(pod: &Object, port: Option<&Port>) -> Option<u16> {
    let containers = PodTemplate::of(pod)?.spec.containers.iter();
    let mut declared = containers.flat_map(|container| each(&container.ports));
    let entry = match port {
        None => declared.next()?,
        Some(Port::Number(number)) => return Some(*number),
        Some(Port::Name(name)) => declared.find(|it| or_empty(&it.name) == name)?,
    };
    entry.container_port.try_into().ok()
}

pub fn judge_reply(check: &HttpCheck, status: u16, body: &str) -> Verdict {
    // With no `status`, an error page that happens to hold the text must not pass.
    let wanted = check.status.map_or(200..400, |only| only..only + 1);
    let is_wanted = wanted.contains(&status);
    if !is_wanted || check.text.is_empty() {
        return Verdict::new(is_wanted, format!("status {status}"));
    }
    let mut verdict = text::judge(&check.text, body, false);
    verdict.seen = format!("status {status}; {}", verdict.seen);
    verdict
}

pub fn logs_expectation(check: &LogsCheck) -> String {
    let mut log = format!("the log of {}", lookup::describe(&check.object));
    if let Some(name) = &check.container {
        log += &format!(" (container {name})");
    }
    format!("{log} {}", text::expectation(&check.text))
}

pub fn http_expectation(check: &HttpCheck) -> String {
    let (object, method, path) = (lookup::describe(&check.object), &check.method, &check.path);
    let status = match check.status {
        Some(status) => format!("with status {status}"),
        None => "without an error".into(),
    };
    let body = (!check.text.is_empty()).then(|| text::expectation(&check.text));
    format!("{object} answers {method} {path} {status}") + &optional(", and the body ", body)
}
