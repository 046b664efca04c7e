//! Settings that are meant for all pods or objects, and miss some.

use std::sync::Arc;

use regex::regex;
use serde_json::Value;

use super::signature::Symptom;
use crate::explore::model::Model;
use crate::explore::reader::File;
use crate::explore::render::{Rendering, Target};
use crate::explore::values::{Configuration, Key, strings};
use crate::finding::options::{Fault, Spread};
use crate::kube::{Object, PodTemplate, or_empty};

/// Only a key at the top, under `global` or under `image` is meant for all.
pub fn spread_of(key: &Key) -> Option<Spread> {
    let (is_global, spread) = (is_global(key), family(key)?);
    let is_broad = match spread {
        _ if key.settable() != *key => false,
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
            .find(|it| crate::explore::plan::marks().is_match(it))
            .or(words.first());
        let Some((spread, word)) = spread_of(key).zip(word) else {
            continue;
        };
        let objects = made.objects().filter(|(_, it)| !it.is_test());
        let judged =
            objects.filter_map(|(file, it)| Some((file, it, has(it, spread, word, &home, made)?)));
        let (reached, missed): (Vec<_>, Vec<_>) = judged.partition(|it| it.2);
        // A template that reads the key may leave it to another one that is set too.
        let is_overridden = || {
            configuration
                .settings
                .keys()
                .any(|it| it != key && family(it) == Some(spread))
        };
        if reached.is_empty() || is_overridden() {
            continue;
        }
        for (file, object, _) in missed {
            let shares_image = || {
                images(object).any(|own| reached.iter().any(|it| images(it.1).any(|it| it == own)))
            };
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

/// `None` for an object that has no use for it.
fn has(
    object: &Arc<Object>,
    spread: Spread,
    word: &str,
    home: &str,
    made: &Rendering,
) -> Option<bool> {
    let holds = |value: Value| value.to_string().contains(word);
    let pod = || PodTemplate::of(object);
    Some(match spread {
        Spread::Labels => holds(object.metadata()["labels"].clone()),
        Spread::Annotations => holds(object.metadata()["annotations"].clone()),
        Spread::Namespace => object.namespace().filter(|it| [word, home].contains(it))? == word,
        Spread::Tolerations => holds(serde_json::json!(pod()?.spec.tolerations)),
        Spread::NodeSelector => holds(serde_json::json!(pod()?.spec.node_selector)),
        Spread::Registry => pod()?
            .containers()
            .all(|it| or_empty(&it.image).contains(word)),
        Spread::PullSecrets => {
            let (pod, id) = (pod()?, pod()?.account());
            let account = made.objects().find(|it| it.1.id == id);
            holds(serde_json::json!(pod.spec.image_pull_secrets))
                || account.is_some_and(|it| holds(it.1.body["imagePullSecrets"].clone()))
        }
    })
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
    let is_for_pods = !matches!(
        spread,
        Spread::Labels | Spread::Annotations | Spread::Namespace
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
