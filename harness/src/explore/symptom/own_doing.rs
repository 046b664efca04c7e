//! Symptoms that a setting asks for, and that say nothing of the chart.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use regex::regex;
use serde_json::Value;

use super::signature::Symptom;
use super::spread::spread_of;
use crate::explore::model::Model;
use crate::explore::plan::marks;
use crate::explore::reader::Use;
use crate::explore::values::{
    Circumstance, Configuration, Key, Setting, Trust, is_collection, strings,
};
use crate::finding::options::{Fault, Objection, Spread};
use crate::kube::links::Target;
use crate::kube::{Id, items};

/// Whether one of the settings asks for it, so that it says nothing of the chart.
pub fn is_own_doing(symptom: &Symptom, configuration: &Configuration, model: &Model) -> bool {
    let settings = || {
        configuration
            .settings
            .iter()
            .filter(|(_, it)| !it.value.is_boolean())
    };
    let quotes_a_value = |words: &str| {
        let mut given = settings().flat_map(|(_, it)| strings(&it.value));
        marks().is_match(words)
            || given.any(|it| it.len() > 3 && words.contains(&format!("\"{it}\"")))
    };
    match &symptom.fault {
        // A chart may well insist on a namespace or on a short name, but not against a vendor or a parent.
        Fault::Refused(_) => ![Circumstance::VendorVersion, Circumstance::Subchart]
            .iter()
            .any(|it| configuration.has(it)),
        Fault::Crash(error) => quotes_a_value(&error.cause()),
        Fault::Invalid { .. } if is_ruled_out(symptom, configuration, model) => false,
        Fault::Invalid {
            words,
            objection: Objection::Missing | Objection::Other,
            ..
        } => {
            let is_named = |key: &Key| {
                let landing = model.reading.landings.get(key).map(|it| &*it.field);
                let mut names = landing
                    .into_iter()
                    .chain([key.name()])
                    .filter(|it| it.len() > 3);
                names.any(|it| words.to_lowercase().contains(&it.to_lowercase()))
            };
            let is_verbatim = |(key, it): (&Key, &Setting)| {
                model.reading.is_passed_through(key) || !it.value.is_boolean() && !is_enumerated(it)
            };
            // Go prints a list with spaces between its items, which YAML reads as one.
            let is_run_together = |it: &Setting| {
                items(&it.value).len() > 1 && words.contains(&strings(&it.value).join(" "))
            };
            let mut all = configuration.settings.iter();
            !settings().any(|(_, it)| is_run_together(it))
                && (quotes_a_value(words) || all.any(|it| is_verbatim(it) && is_named(it.0)))
        }
        // A chart that asks for a removed API gets it only from `helm template`, whose list is out of date.
        Fault::Unserved { api_version, .. } => {
            let is_given = settings().any(|(_, it)| it.value.to_string().contains(api_version));
            is_given
                || model
                    .reading
                    .apis
                    .iter()
                    .any(|it| it.starts_with(api_version))
        }
        Fault::DuplicateKey { key, .. } => {
            // One of two forms of a key is only kept for those who still have it.
            let forms = Vec::from_iter(configuration.settings.keys().filter(|it| it.name() == key));
            let has_old_form = forms.len() > 1 && forms.iter().any(|it| !model.charts.offers(it));
            // No template adds a name or a kind to a user's entry, so it has run two entries together.
            let is_run_together =
                |it: &Setting| it.value.is_array() && ["name", "kind"].contains(&&**key);
            let has_it = |it: &Setting| has_field_in(&it.value, key) && !is_run_together(it);
            has_old_form || !marks().is_match(key) && settings().any(|(_, it)| has_it(it))
        }
        // Containers that the user adds have the images that the user gives.
        Fault::Missed {
            spread: Spread::Registry,
            ..
        } => settings().any(|(_, it)| regex!(r#"image"?:"#).is_match(&it.value.to_string())),
        Fault::Dangling { target, .. } => is_left_to_the_user(target, configuration, model),
        Fault::NoNamespace { object } => settings().any(|(_, it)| {
            strings(&it.value)
                .iter()
                .any(|it| it.contains(object.name()))
        }),
        // Whoever asks for a host's path or for more rights gets them.
        Fault::Judged { .. } if symptom.needs_old_version() => {
            let is_switch = |(key, it): (&Key, &Setting)| {
                is_enumerated(it)
                    || regex!(r"(?i)(enabled?|create|install\w*)$").is_match(key.name())
            };
            !configuration.settings.iter().all(is_switch)
        }
        // The values give two objects one name, and turn on only one of them.
        Fault::Twice { object } => {
            configuration.len() > 0 && strings(&model.base).contains(&object.name())
        }
        Fault::Address { host, .. } => {
            settings().any(|(_, it)| it.value.to_string().contains(host))
        }
        _ => false,
    }
}

/// Whether a value that the template puts into a field of its own is refused for the sake of another
/// field, which no key sets there. Such an option can never work, as `nodePort` on a headless Service.
pub(super) fn is_ruled_out(
    symptom: &Symptom,
    configuration: &Configuration,
    model: &Model,
) -> bool {
    let Fault::Invalid { field, words, .. } = &symptom.fault else {
        return false;
    };
    let Some(other) = regex!(r"may not be used when `(\w+)` is").captures(words) else {
        return false;
    };
    let lands_in = |key: &Key, name: &str| {
        let landing = model.reading.landings.get(key);
        landing.is_some_and(|it| it.is_inline && it.field == name)
    };
    let is_in_file = |uses: &[Use]| uses.iter().any(|it| Some(it.site.file) == symptom.file);
    let mut read = model.reading.uses.iter().filter(|it| is_in_file(it.1));
    let name = field.rsplit('.').next().unwrap_or_default();
    configuration.settings.keys().any(|it| lands_in(it, name))
        && !read.any(|(key, _)| {
            lands_in(key, &other[1])
                || key
                    .name()
                    .to_lowercase()
                    .ends_with(&other[1].to_lowercase())
        })
}

/// One of the words that the chart compares the key with.
pub(super) fn is_enumerated(setting: &Setting) -> bool {
    setting.trust == Trust::Offered
        && setting
            .value
            .as_str()
            .is_some_and(|it| regex!(r"^[A-Za-z]+$").is_match(it))
}

fn is_left_to_the_user(target: &Target, configuration: &Configuration, model: &Model) -> bool {
    let is_given = |name: &str| {
        let mut settings = configuration.settings.values();
        marks().is_match(name) || settings.any(|it| strings(&it.value).contains(&name))
    };
    // Only a namespace for the whole chart is meant to move both ends.
    let moves_one_end =
        |key: &Key| key.name().to_lowercase().contains("namespace") && spread_of(key).is_none();
    let mut texts = configuration
        .settings
        .iter()
        .filter(|it| it.1.value.is_string());
    if texts.any(|it| moves_one_end(it.0)) {
        return true;
    }
    let is_turned_off = |id: &Id| {
        !matches!(id.kind(), "secret" | "configmap") && is_switched_off(id, configuration)
    };
    match target {
        Target::Object(id) => {
            is_given(id.name()) || strings(&model.base).contains(&id.name()) || is_turned_off(id)
        }
        // From a plain map of names, the chart makes both the key and the reference to it.
        Target::Key(_, name)
            if configuration
                .settings
                .values()
                .any(|it| is_plain_map_with(&it.value, name)) =>
        {
            false
        }
        Target::Key(_, name) => is_given(name),
        Target::Address(id, port) => {
            let mut given = configuration
                .settings
                .values()
                .flat_map(|it| strings(&it.value));
            marks().is_match(id.name())
                || given.any(|it| port.is_some_and(|port| it.contains(&port.to_string())))
        }
        Target::PodPort(IntOrString::Int(_)) => configuration
            .settings
            .values()
            .any(|it| is_collection(&it.value)),
        Target::PodPort(IntOrString::String(name))
        | Target::ServicePort(name)
        | Target::ProbePort(name) => {
            marks().is_match(name)
                || configuration.settings.iter().any(|(key, it)| {
                    key.to_string().to_lowercase().contains("port") && it.value == *name
                        || key.name() == "ports" && it.value.is_array()
                        || is_collection(&it.value)
                            && it.value.to_string().contains(&format!("ort\":\"{name}\""))
                })
        }
        Target::Port(_, port) => {
            let port = serde_json::json!(port);
            let is_made_up = |it: &Setting| {
                is_collection(&it.value) && it.value.to_string().contains(&port.to_string())
            };
            is_given(port.as_str().unwrap_or("-"))
                || configuration.settings.values().any(is_made_up)
        }
        Target::Pods | Target::Services => configuration
            .settings
            .values()
            .any(|it| it.value.is_object()),
    }
}

/// Whether a switch is about this kind of object, so that the user means to supply it.
pub(super) fn is_switched_off(id: &Id, configuration: &Configuration) -> bool {
    let words: &[&str] = match id.kind() {
        "serviceaccount" => &["serviceaccount", "rbac"],
        "role" | "clusterrole" => &["role", "rbac"],
        "configmap" => &["configmap", "cm.", "config", ".create"],
        "secret" => &["secret", "cert", "tls", "generate", "password", ".create"],
        "persistentvolumeclaim" => &["pvc", "claim", ".create"],
        "service" => &["service.create"],
        other => &[other],
    };
    let switches = configuration
        .settings
        .iter()
        .filter(|(_, it)| it.value.is_boolean());
    switches
        .map(|(key, _)| key.to_string().to_lowercase())
        .any(|key| words.iter().any(|it| key.contains(it)))
}

fn is_plain_map_with(value: &Value, text: &str) -> bool {
    let entries = value.as_object().into_iter().flatten();
    entries
        .into_iter()
        .any(|(name, it)| marks().is_match(name) && (name == text || it == text))
}

/// Whether `words` name one of the keys of its maps.
pub(super) fn has_field_in(value: &Value, words: &str) -> bool {
    match value {
        Value::Object(map) => map.iter().any(|(name, it)| {
            words.trim_end_matches('"').ends_with(name) || has_field_in(it, words)
        }),
        Value::Array(items) => items.iter().any(|it| has_field_in(it, words)),
        Value::String(text) => words
            .rsplit('.')
            .next()
            .is_some_and(|it| text.contains(it.trim_end_matches(['"', '\\']))),
        _ => false,
    }
}
