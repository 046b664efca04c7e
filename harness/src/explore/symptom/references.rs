//! Objects of one render that do not find each other.

use std::cell::LazyCell;
use std::sync::Arc;

use regex::regex;
use serde_json::Value;

use super::examine::Evidence;
use super::signature::Symptom;
use crate::explore::plan::marks;
use crate::explore::render::{Rendering, Target};
use crate::explore::values::{Configuration, strings};
use crate::finding::options::Fault;
use crate::kube::links::{self, Link};
use crate::kube::rbac::granted_by;
use crate::kube::{Id, Object, Snapshot, items, pod_selector, workloads};

pub fn dangling(evidence: Evidence) -> Vec<Symptom> {
    let Evidence {
        target,
        configuration,
        made,
        ever_made,
        base,
        ..
    } = evidence;
    let snapshot = Snapshot::from_iter(made.objects().map(|(_, it)| it.clone()));
    let granted =
        LazyCell::new(|| granted_by(&made.declared(target, configuration).manifests, &snapshot));
    // The chart then leaves an object out for the user's, and not for one that a program makes.
    let brings_own = configuration
        .settings
        .iter()
        .any(|(key, it)| it.value.is_string() && key.name().starts_with("existing"));
    let is_missing = |from: &Object, link: &Link| {
        let is_the_charts = match &link.target {
            links::Target::Object(id) => {
                let is_elsewhere = snapshot.all(id.kind()).any(|it| it.id.name() == id.name());
                let is_near = id.namespace().is_some() && id.namespace() == from.namespace();
                // Users and add-ons make Secrets of names that a chart only expects.
                is_elsewhere
                    || ever_made.get(id).is_some()
                    || is_near && id.kind() != "secret" && !is_in_every_cluster(id)
            }
            _ => true,
        };
        let is_supplied_later = || match &link.target {
            links::Target::Pods if selects_by_a_controllers_label(from) => true,
            // With other values the chart makes these pods itself, and no program knows a made-up key.
            links::Target::Pods if link.target.exists(from, ever_made) => false,
            links::Target::Pods if snapshot.objects().any(|it| asks_for_pods(it)) => true,
            links::Target::Pods if workloads(&snapshot).all(|it| it.owner.is_hook()) => false,
            links::Target::Key(_, name) if marks().is_match(name) => false,
            links::Target::Object(id) if brings_own && base.file_of(id).is_some() => false,
            links::Target::Object(id) if snapshot.objects().any(|it| asks_for_secret(it, id)) => {
                true
            }
            other => other.may_be_made_with(&granted),
        };
        is_the_charts
            && !link.target.exists(from, &snapshot)
            && (link.target.is_narrowly_missed(from, &snapshot)
                || !link.may_be_idle && !is_supplied_later())
    };
    let mut found = Vec::new();
    for (file, object) in made.objects().filter(|(_, it)| !it.is_test()) {
        for link in links::links(object)
            .into_iter()
            .filter(|it| is_missing(object, it))
        {
            let holder = holder_of(&link.target, object.spec());
            let (selector, object) = (pod_selector(object).clone(), object.id.clone());
            found.push(Symptom::new(
                file,
                Fault::Dangling {
                    object,
                    target: link.target,
                    selector,
                    holder,
                },
            ));
        }
    }
    found
}

fn holder_of(target: &links::Target, within: &Value) -> Option<String> {
    let name = match target {
        links::Target::Key(_, key) => key,
        other => other.id()?.name(),
    };
    let fields = within.as_object().into_iter().flatten();
    let is_holder = fields.clone().any(|(field, source)| {
        regex!("^(valueFrom|secret|configMap|projected|persistentVolumeClaim)$").is_match(field)
            && strings(source).contains(&name)
    });
    let mut inner = fields.map(|it| it.1).chain(items(within));
    let own = within["name"].as_str().filter(|_| is_holder);
    own.map(str::to_owned)
        .or_else(|| inner.find_map(|it| holder_of(target, it)))
}

/// Whether an add-on would make the Secret for this object, as for a certificate.
fn asks_for_secret(object: &Object, secret: &Id) -> bool {
    let kind = object.id.kind().split('.').next().unwrap_or_default();
    let is_named_in = |map: &Value| {
        let mut fields = map.as_object().into_iter().flatten();
        fields.any(|(name, it)| name.to_lowercase().contains("secret") && it == secret.name())
    };
    let is_its_own = kind.contains("secret")
        && kind != "secret"
        && strings(&object.body).contains(&secret.name());
    secret.kind() == "secret"
        && (is_its_own
            || is_named_in(object.spec())
            || is_named_in(&object.metadata()["annotations"]))
}

/// Whether it is a custom resource for which an operator would run pods.
fn asks_for_pods(object: &Object) -> bool {
    let mut fields = object.spec().as_object().into_iter().flatten();
    let is_about_pods = regex!(
        r"(?i)replica|instances|size$|count$|image|version$|^resources$|pod(template|spec)|nodesets"
    );
    object.id.kind().contains('.') && fields.any(|it| is_about_pods.is_match(it.0))
}

/// Pods get these from their controller, so no template has them.
fn selects_by_a_controllers_label(service: &Object) -> bool {
    let mut labels = service.spec()["selector"].as_object().into_iter().flatten();
    labels.any(|(name, _)| {
        regex!(r"^(statefulset|apps|batch)\.kubernetes\.io/|^job-name$|-hash$").is_match(name)
    })
}

fn is_in_every_cluster(id: &Id) -> bool {
    [
        "default",
        "kube-root-ca.crt",
        "extension-apiserver-authentication-reader",
    ]
    .contains(&id.name())
        || id.namespace() == Some("kube-system")
}

/// Addresses of the chart's own Services that hold only under the chart's name, or in one namespace.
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
