//! Tells the chart's faults from those of the values that were made up for it.

use regex::regex;
use serde_json::Value;

use super::signature::Symptom;
use crate::explore::model::Model;
use crate::explore::plan::{is_collection, marks};
use crate::explore::values::{Configuration, Key, Setting, Trust, is_truthy, strings};
use crate::finding::options::{Fault, Objection, Weight};
use crate::kube::links::Target;
use crate::kube::{Id, WORKLOAD_KINDS};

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
        Fault::Refused(_) => !configuration
            .circumstances
            .iter()
            .any(|it| it.is_of_portability()),
        Fault::Crash(error) => quotes_a_value(&error.cause()),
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
            quotes_a_value(words) || settings().any(|(key, it)| !is_enumerated(it) && is_named(key))
        }
        // A chart that asks for a removed API gets it only from `helm template`, whose list is out of date.
        Fault::Unserved { api_version, .. } => model
            .reading
            .apis
            .iter()
            .any(|it| it.starts_with(api_version)),
        Fault::Dangling { target, .. } => is_left_to_the_user(target, configuration, model),
        Fault::Address { host, .. } => {
            settings().any(|(_, it)| it.value.to_string().contains(host))
        }
        _ => false,
    }
}

/// One of the words that the chart compares the key with.
fn is_enumerated(setting: &Setting) -> bool {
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
    let is_turned_off = |id: &Id| {
        let words: &[&str] = match id.kind() {
            "serviceaccount" => &["serviceaccount", "rbac"],
            "role" | "clusterrole" => &["role", "rbac"],
            "configmap" => &["configmap", "cm.", "config"],
            "secret" => &["secret", "cert", "tls", "generate", "password"],
            "persistentvolumeclaim" => &["pvc", "claim"],
            other => &[other],
        };
        let mut switches = configuration
            .settings
            .iter()
            .filter(|(_, it)| it.value.is_boolean());
        switches.any(|(key, _)| {
            let key = key.to_string().to_lowercase();
            words.iter().any(|it| key.contains(it)) && (id.kind() != "service")
                || key.ends_with(".create")
        })
    };
    match target {
        Target::Object(id) => {
            is_given(id.name()) || strings(&model.base).contains(&id.name()) || is_turned_off(id)
        }
        Target::Key(_, name) | Target::PodPort(name) | Target::ProbePort(name) => is_given(name),
        Target::Port(_, port) => {
            let port = serde_json::json!(port);
            let is_made_up = |it: &Setting| {
                is_collection(&it.value) && it.value.to_string().contains(&port.to_string())
            };
            is_given(port.as_str().unwrap_or("-"))
                || configuration.settings.values().any(is_made_up)
        }
        Target::Pods => configuration
            .settings
            .values()
            .any(|it| it.value.is_object()),
    }
}

/// `None` if it may as well be the fault of a value whose form was made up.
pub fn weigh(symptom: &Symptom, configuration: &Configuration, model: &Model) -> Option<Weight> {
    let made_up = || {
        configuration
            .settings
            .values()
            .filter(|it| it.trust < Trust::Offered)
    };
    let has_structure = made_up().any(|it| {
        is_collection(&it.value) || it.value.as_str().is_some_and(|it| it.contains('\n'))
    });
    let has_emptied = made_up().any(|it| !is_truthy(&it.value));
    let has_only_offered = made_up().next().is_none();
    if is_own_doing(symptom, configuration, model) || configuration.trust() == Trust::Guess {
        return None;
    }
    let is_the_charts = match &symptom.fault {
        Fault::Crash(error) => {
            has_only_offered || !has_structure && !has_emptied && !error.is_of_a_function()
        }
        Fault::NotYaml { .. } => !has_emptied,
        Fault::Invalid {
            words,
            objection: Objection::UnknownField,
            ..
        } => !made_up().any(|it| has_field_in(&it.value, words)),
        Fault::Invalid {
            objection: Objection::Missing,
            ..
        } if configuration.len() > 0 => {
            return (has_only_offered).then_some(Weight::NeedsMore);
        }
        Fault::Invalid {
            objection: Objection::Other,
            ..
        } => !has_structure && !has_emptied,
        Fault::Invalid { .. } => has_only_offered,
        Fault::NoObject { .. } | Fault::Junk { .. } | Fault::Twice { .. } => {
            !has_structure && !has_emptied
        }
        Fault::DuplicateKey { key, .. } => {
            marks().is_match(key) || !made_up().any(|it| has_field_in(&it.value, key))
        }
        Fault::Dangling { object, target, .. } => {
            let stops_pods = WORKLOAD_KINDS.contains(&object.kind())
                && !matches!(target, Target::Object(id) if id.kind() == "service");
            let has_turned_off = configuration
                .settings
                .values()
                .any(|it| !is_truthy(&it.value));
            return (!has_emptied).then_some(if has_turned_off && !stops_pods {
                Weight::Leftover
            } else {
                Weight::Full
            });
        }
        _ => true,
    };
    is_the_charts.then_some(Weight::Full)
}

/// Whether `words` name one of the keys of its maps.
fn has_field_in(value: &Value, words: &str) -> bool {
    match value {
        Value::Object(map) => map.iter().any(|(name, it)| {
            words.trim_end_matches('"').ends_with(name) || has_field_in(it, words)
        }),
        Value::Array(items) => items.iter().any(|it| has_field_in(it, words)),
        Value::String(text) => {
            text.contains(':')
                && words
                    .rsplit('.')
                    .next()
                    .is_some_and(|it| text.contains(it.trim_end_matches('"')))
        }
        _ => false,
    }
}
