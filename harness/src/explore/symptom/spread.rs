//! Settings that are meant for all pods or objects, and miss some.

use std::sync::Arc;

use k8s_openapi::api::core::v1::Container;
use regex::regex;
use serde_json::{Value, json};

use super::signature::Symptom;
use crate::explore::model::Model;
use crate::explore::plan::marks;
use crate::explore::reader::File;
use crate::explore::render::{Rendering, Target};
use crate::explore::values::{Circumstance, Configuration, Key, strings};
use crate::finding::options::{Fault, Spread};
use crate::kube::{Object, PodTemplate, items, or_empty};

/// Only a key at the top, under `global` or under `image` is meant for all.
pub fn spread_of(key: &Key) -> Option<Spread> {
    let (is_global, spread) = (is_global(key), family(key)?);
    let is_broad = match spread {
        _ if !key.is_settable() => false,
        Spread::Labels | Spread::Annotations => {
            let is_common =
                regex!(r"^(common|global|additional|extra|custom)(Labels|Annotations)$")
                    .is_match(key.name());
            key.len() == 1 && is_common
                || is_global
                    && key.len() == 2
                    && (is_common || !key.name().contains(char::is_uppercase))
        }
        Spread::PullSecrets | Spread::Registry if is_global => key.len() <= 3,
        Spread::StorageClass => is_global && key.len() == 2,
        Spread::PullSecrets => key.len() == 1 || is_of_the_image(key),
        _ => key.len() == 1 + usize::from(is_global),
    };
    is_broad.then_some(spread)
}

fn is_global(key: &Key) -> bool {
    key.names().next() == Some("global")
}

fn is_of_the_image(key: &Key) -> bool {
    key.parent() == Key::dotted("image")
}

fn family(key: &Key) -> Option<Spread> {
    Some(match &*key.name().to_lowercase() {
        name if name.ends_with("pullsecrets") => Spread::PullSecrets,
        name if name.ends_with("labels") => Spread::Labels,
        name if name.ends_with("annotations") => Spread::Annotations,
        "registry" | "imageregistry" => Spread::Registry,
        "tolerations" => Spread::Tolerations,
        "storageclass" => Spread::StorageClass,
        "securitycontext" | "containersecuritycontext" => Spread::SecurityContext,
        "nodeselector" => Spread::NodeSelector,
        "namespace" | "namespaceoverride" | "forcenamespace" => Spread::Namespace,
        _ => return None,
    })
}

pub fn missed(target: &Target, configuration: &Configuration, made: &Rendering) -> Vec<Symptom> {
    let (mut found, home) = (Vec::new(), target.installation_in(configuration).namespace);
    for (key, setting) in &configuration.settings {
        let words = strings(&setting.value);
        let word = words
            .iter()
            .find(|it| marks().is_match(it))
            .or(words.first());
        let Some((spread, word)) = spread_of(key).zip(word) else {
            continue;
        };
        let objects = made
            .objects()
            .filter(|(_, it)| !it.is_test() && !marks().is_match(it.name()));
        let judged =
            objects.filter_map(|(file, it)| Some((file, it, has(it, spread, word, &home, made)?)));
        let judged = Vec::from_iter(judged);
        let reached = || judged.iter().filter(|it| it.2 != Reached::None);
        // A template that reads the key may leave it to another one that is set too.
        let is_overridden = || {
            configuration
                .settings
                .keys()
                .any(|it| it != key && family(it) == Some(spread))
        };
        if reached().next().is_none() || is_overridden() {
            continue;
        }
        for &(file, object, _) in judged.iter().filter(|it| it.2 != Reached::All) {
            let shares_image =
                || images(object).any(|own| reached().any(|it| images(it.1).any(|it| it == own)));
            if is_meant_for(&target.model, key, spread, file)
                && (!is_of_the_image(key) || shares_image())
            {
                let (object, key) = (object.id.clone(), key.to_string());
                found.push(Symptom::new(
                    file,
                    Fault::Missed {
                        object,
                        key,
                        spread,
                    },
                ));
            }
        }
    }
    found
}

/// Of an object's containers or claims, how many have a setting.
#[derive(Clone, Copy, PartialEq)]
enum Reached {
    None,
    Some,
    All,
}

/// `None` for an object that has no use for it.
fn has(
    object: &Arc<Object>,
    spread: Spread,
    word: &str,
    home: &str,
    made: &Rendering,
) -> Option<Reached> {
    let holds = |value: &Value| value.to_string().contains(word);
    let pod = || PodTemplate::of(object);
    let parts = match spread {
        Spread::Labels => vec![holds(&object.metadata()["labels"])],
        Spread::Annotations => vec![holds(&object.metadata()["annotations"])],
        Spread::Namespace
            if home == Circumstance::OTHER_NAMESPACE
                && is_left(home, made)
                && names_namespace(object, home) =>
        {
            vec![false]
        }
        // A monitor may stay behind, and look there.
        Spread::Namespace if holds(&object.spec()["namespaceSelector"]) => vec![true],
        Spread::Namespace => {
            vec![object.namespace().filter(|it| [word, home].contains(it))? == word]
        }
        Spread::StorageClass => {
            let own = (object.id.kind() == "persistentvolumeclaim").then_some(&object.body);
            let templates = items(&object.spec()["volumeClaimTemplates"]);
            own.into_iter().chain(templates).map(holds).collect()
        }
        Spread::SecurityContext => {
            let mut contexts = pod()?.containers().map(|it| &it.security_context);
            contexts.any(|it| holds(&json!(it))).then_some(())?;
            // A container with one of its own is meant to differ.
            let has_one =
                |it: &Container| it.security_context.is_some() || marks().is_match(&it.name);
            pod()?.containers().map(has_one).collect()
        }
        Spread::Tolerations => vec![holds(&json!(pod()?.spec.tolerations))],
        Spread::NodeSelector => vec![holds(&json!(pod()?.spec.node_selector))],
        Spread::Registry => images(object).map(|it| it.contains(word)).collect(),
        Spread::PullSecrets => {
            let (pod, id) = (pod()?, pod()?.account());
            let account = made.objects().find(|it| it.1.id == id);
            vec![
                holds(&json!(pod.spec.image_pull_secrets))
                    || account.is_some_and(|it| holds(&it.1.body["imagePullSecrets"])),
            ]
        }
    };
    match (parts.contains(&true), parts.contains(&false)) {
        (true, false) => Some(Reached::All),
        (true, true) => Some(Reached::Some),
        (false, true) => Some(Reached::None),
        (false, false) => None,
    }
}

/// While a subchart's Service stays, others are right to name its namespace.
fn is_left(namespace: &str, made: &Rendering) -> bool {
    made.objects()
        .all(|(_, it)| it.id.kind() != "service" || it.namespace() != Some(namespace))
}

/// Beyond its metadata, and as a word of its own. In a name it only keeps releases apart.
fn names_namespace(object: &Object, namespace: &str) -> bool {
    let parts = object
        .body
        .as_object()
        .into_iter()
        .flatten()
        .filter(|it| it.0 != "metadata");
    let mut words = parts
        .flat_map(|it| strings(it.1))
        .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '-'));
    words.any(|it| it == namespace)
}

/// Where most objects say which namespace they are for, those that do not.
pub fn without_namespace(made: &Rendering) -> Vec<Symptom> {
    let namespaced = made
        .objects()
        .filter(|(_, it)| it.namespace().is_some() && !it.is_test());
    let (named, bare): (Vec<_>, Vec<_>) =
        namespaced.partition(|(_, it)| it.metadata()["namespace"].is_string());
    let bare = bare
        .into_iter()
        .filter(|(_, it)| named.len() > 1 && !marks().is_match(it.name()));
    bare.map(|(file, it)| {
        Symptom::new(
            file,
            Fault::NoNamespace {
                object: it.id.clone(),
            },
        )
    })
    .collect()
}

fn images(object: &Object) -> impl Iterator<Item = &str> {
    let containers = PodTemplate::of(object)
        .into_iter()
        .flat_map(|it| it.containers());
    containers.map(|it| or_empty(&it.image))
}

fn is_meant_for(model: &Model, key: &Key, spread: Spread, file: File) -> bool {
    let chart_of = |file: File| model.charts.templates[file].chart;
    if is_global(key) {
        // A subchart that knows nothing of the key has promised nothing.
        return model
            .reading
            .uses_within(key)
            .any(|(_, it)| chart_of(it.site.file) == chart_of(file));
    }
    let is_for_pods = matches!(
        spread,
        Spread::PullSecrets | Spread::Registry | Spread::Tolerations | Spread::NodeSelector
    );
    let mut others = model
        .reading
        .uses
        .iter()
        .filter(|(it, _)| !it.overlaps(key) && !is_global(it) && family(it) == Some(spread));
    let has_its_own =
        is_for_pods && others.any(|(_, uses)| uses.iter().any(|it| it.site.file == file));
    chart_of(file) == 0 && !has_its_own
}
