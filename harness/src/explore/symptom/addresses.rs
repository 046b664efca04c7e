//! Addresses in texts that no longer lead to the chart's own Services.

use std::sync::Arc;

use super::signature::Symptom;
use crate::explore::render::{Rendering, Target};
use crate::explore::values::{Configuration, strings};
use crate::finding::options::Fault;
use crate::kube::links::addresses;
use crate::kube::{Object, service_ports};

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
    let (given, mut found) = (strings(&model.given), Vec::new());
    for (file, object) in made.objects().filter(|(_, it)| !it.is_test()) {
        for address in addresses(object)
            .iter()
            .filter(|it| !given.contains(&it.text))
        {
            let (name, namespace) = (address.name, address.namespace);
            let is_right = |it: &&Arc<Object>| {
                it.name() == name && namespace.is_none_or(|own| it.namespace() == Some(own))
            };
            let is_address = |service: &Object| {
                let has_port = |port| service_ports(service).any(|it| it.port == port);
                namespace.is_some() || address.port.is_none_or(has_port)
            };
            let meant = services
                .iter()
                .find(|it| (it.name() == name || is_meant(it, name)) && is_address(it));
            if let Some(service) = meant.filter(|_| !services.iter().any(is_right)) {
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
