//! `logs` and `http`: which pods and ports they mean, and what their answers say.

use std::sync::Arc;

use serde_json::Value;

use super::{CheckError, lookup, text};
use crate::model::{Object, Snapshot, Verdict, items};
use crate::scenario::{HttpCheck, LogsCheck, ObjectRef, Port};

/// The object itself if it is a pod, else the pods that it owns or selects.
pub fn pods_of(reference: &ObjectRef, snapshot: &Snapshot) -> Result<Vec<Arc<Object>>, CheckError> {
    let objects = lookup::named(snapshot, reference)?;
    let name = lookup::in_words(reference);
    if objects.is_empty() {
        return Err(CheckError::Missing(format!("{name} does not exist")));
    }
    let belongs = |pod: &&Arc<Object>| {
        objects.iter().any(|object| {
            selects(object, pod) || snapshot.owner_chain(pod).any(|owner| owner.id == object.id)
        })
    };
    let pods: Vec<_> = lookup::store(snapshot, "pod")?
        .objects
        .values()
        .filter(belongs)
        .cloned()
        .collect();
    if pods.is_empty() {
        Err(CheckError::Missing(format!("{name} has no pod")))
    } else {
        Ok(pods)
    }
}

fn selects(service: &Object, pod: &Object) -> bool {
    let selector = service.spec()["selector"]
        .as_object()
        .filter(|_| service.id.kind() == "service");
    service.namespace() == pod.namespace()
        && selector.is_some_and(|labels| {
            labels
                .iter()
                .all(|(key, value)| pod.label(key) == value.as_str())
        })
}

/// The pod to call, and its port. A Service's port is mapped to its target.
pub fn endpoint(check: &HttpCheck, snapshot: &Snapshot) -> Result<(Arc<Object>, u16), CheckError> {
    let pods = pods_of(&check.object, snapshot)?;
    let running = pods
        .iter()
        .filter(|pod| pod.status()["phase"] == "Running" && pod.terminating_since().is_none());
    let pod = running
        .max_by_key(|pod| pod.is("Ready"))
        .ok_or(CheckError::Missing("no pod of it is running".into()))?;
    let no_port = || {
        CheckError::Invalid(format!(
            "{} has no such port; set `port` to one of its own",
            lookup::in_words(&check.object)
        ))
    };
    let is_port = |entry: &Value, key: &str, port: Option<&Port>| match port {
        None => true,
        Some(Port::Number(number)) => entry[key] == *number,
        Some(Port::Name(name)) => entry["name"] == **name,
    };
    let number = |value: &Value| value.as_u64().and_then(|number| u16::try_from(number).ok());
    let port = match lookup::named(snapshot, &check.object)?
        .into_iter()
        .find(|object| object.id.kind() == "service")
    {
        None => check.port.clone(),
        Some(service) => {
            let entry = items(&service.spec()["ports"])
                .iter()
                .find(|entry| is_port(entry, "port", check.port.as_ref()));
            let target = &entry.ok_or_else(no_port)?["targetPort"];
            number(target)
                .map(Port::Number)
                .or(target.as_str().map(|name| Port::Name(name.into())))
        }
    };
    if let Some(Port::Number(number)) = port {
        return Ok((pod.clone(), number));
    }
    let mut declared = items(&pod.spec()["containers"])
        .iter()
        .flat_map(|container| items(&container["ports"]));
    let entry = declared.find(|entry| is_port(entry, "containerPort", port.as_ref()));
    Ok((
        pod.clone(),
        entry
            .and_then(|entry| number(&entry["containerPort"]))
            .ok_or_else(no_port)?,
    ))
}

pub fn judge_reply(check: &HttpCheck, status: u16, body: &str) -> Verdict {
    // With no `status`, an error page that happens to hold the text must not pass.
    let is_wanted = check
        .status
        .map_or((200..400).contains(&status), |wanted| wanted == status);
    if !is_wanted || text::is_empty(&check.text) {
        return Verdict::new(is_wanted, format!("status {status}"));
    }
    let verdict = text::judge(&check.text, body, false);
    Verdict {
        seen: format!("status {status}; {}", verdict.seen),
        ..verdict
    }
}

pub fn logs_expectation(check: &LogsCheck) -> String {
    let container = check
        .container
        .as_ref()
        .map(|name| format!(" (container {name})"));
    format!(
        "the log of {}{} {}",
        lookup::in_words(&check.object),
        container.unwrap_or_default(),
        text::expectation(&check.text)
    )
}

pub fn http_expectation(check: &HttpCheck) -> String {
    let status = check.status.map_or("without an error".into(), |status| {
        format!("with status {status}")
    });
    let body = (!text::is_empty(&check.text))
        .then(|| format!(", and the body {}", text::expectation(&check.text)));
    format!(
        "{} answers {} {} {status}{}",
        lookup::in_words(&check.object),
        check.method,
        check.path,
        body.unwrap_or_default()
    )
}
