//! Addresses in texts that no longer lead to the chart's own Services.

use std::sync::Arc;

use regex::regex;
use serde_json::Value;

use super::signature::Symptom;
use crate::explore::render::{Rendering, Target};
use crate::explore::values::{Configuration, strings};
use crate::finding::options::Fault;
use crate::kube::{Object, items};

/// Those that hold only under the chart's name, or in one namespace.
pub fn stale_addresses(
    target: &Target,
    configuration: &Configuration,
    made: &Rendering,
) -> Vec<Symptom> {
    let (model, release) = (&target.model, target.installation_in(configuration).release);
    let services = Vec::from_iter(
        made.objects()
            .map(|it| it.1)
            .filter(|it| it.id.kind() == "service"),
    );
    // What each would be called in a release that has one of the usual names.
    let usual = [
        &model.charts.root().metadata.name,
        &target.installation.release,
    ];
    let is_meant = |service: &Object, name: &str| {
        let rest = service
            .name()
            .strip_prefix(&release)
            .filter(|it| it.is_empty() || it.starts_with('-'));
        rest.is_some_and(|rest| {
            usual.iter().any(|it| {
                name == format!("{it}{rest}")
                    || name.starts_with(*it) && rest.get(1..) == Some(name)
            })
        })
    };
    let has_port = |service: &Object, port: &str| {
        items(&service.spec()["ports"])
            .iter()
            .any(|it| it["port"].as_u64() == port.parse().ok())
    };
    let given = strings(&model.given);
    let mut found = Vec::new();
    for (file, object) in made
        .objects()
        .filter(|(_, it)| it.id.kind() != "crd" && !it.is_test())
    {
        let parts = [
            object.spec(),
            &object.body["data"],
            &object.body["stringData"],
        ];
        let texts = parts
            .into_iter()
            .flat_map(texts_but_images)
            .filter(|it| it.contains(':') || it.contains(".svc"));
        let address = regex!(
            r#"(?m)(://|^|[@=\s"',])([a-z][a-z0-9-]*)(?:\.([a-z0-9-]+)\.svc[a-z.]*)?(?::(\d+))?([\s"'/,]|$)"#
        );
        for it in texts
            .filter(|it| !given.contains(it))
            .flat_map(|it| address.captures_iter(it))
        {
            let (name, [namespace, port]) =
                (&it[2], [3, 4].map(|at| it.get(at).map(|it| it.as_str())));
            let is_right = |it: &&&Arc<Object>| {
                it.name() == name && namespace.is_none_or(|own| it.namespace() == Some(own))
            };
            let is_address = |service: &Object| {
                namespace.is_some() || port.map_or(&it[1] == "://", |port| has_port(service, port))
            };
            let meant = services
                .iter()
                .find(|it| (it.name() == name || is_meant(it, name)) && is_address(it));
            if let Some(service) = meant.filter(|_| !services.iter().any(|it| is_right(&it))) {
                let host = namespace.map_or(name.to_owned(), |it| format!("{name}.{it}.svc"));
                let (object, service) = (object.id.clone(), service.id.clone());
                found.push(Symptom::new(
                    file,
                    Fault::Address {
                        object,
                        host,
                        service,
                    },
                ));
            }
        }
    }
    found
}

/// An image's name and tag look like a host and a port.
fn texts_but_images(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(map) => map
            .iter()
            .filter(|it| it.0 != "image")
            .flat_map(|it| texts_but_images(it.1))
            .collect(),
        Value::Array(items) => items.iter().flat_map(texts_but_images).collect(),
        other => strings(other),
    }
}
