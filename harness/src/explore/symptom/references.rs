//! Objects of one render that do not find each other.

use std::cell::LazyCell;

use regex::regex;
use serde_json::Value;

use super::evidence::Evidence;
use super::signature::Symptom;
use crate::explore::plan::marks;
use crate::explore::values::strings;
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
