//! Tells the chart's faults from those of the values that were made up for it.

use regex::regex;
use serde_json::Value;

use super::signature::Symptom;
use super::spread::spread_of;
use crate::explore::model::Model;
use crate::explore::plan::{is_collection, marks};
use crate::explore::reader::{Landing, Role, Use};
use crate::explore::values::{
    Circumstance, Configuration, Key, Setting, Trust, is_truthy, strings,
};
use crate::finding::options::{Fault, Objection, Spread, Weight};
use crate::kube::links::Target;
use crate::kube::{Id, WORKLOAD_KINDS, items};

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
            !marks().is_match(key) && settings().any(|(_, it)| has_field_in(&it.value, key))
        }
        // Containers that the user adds have the images that the user gives.
        Fault::Missed {
            spread: Spread::Registry,
            ..
        } => settings().any(|(_, it)| it.value.to_string().contains("\"image\":")),
        Fault::Dangling { target, .. } => is_left_to_the_user(target, configuration, model),
        Fault::NoNamespace { object } => settings().any(|(_, it)| {
            strings(&it.value)
                .iter()
                .any(|it| it.contains(object.name()))
        }),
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
        Target::PodPort(name) | Target::ProbePort(name) => {
            marks().is_match(name)
                || configuration.settings.iter().any(|(key, it)| {
                    key.to_string().to_lowercase().contains("port") && it.value == *name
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
        Target::Pods => configuration
            .settings
            .values()
            .any(|it| it.value.is_object()),
    }
}

/// Whether a switch is about this kind of object, so that the user means to supply it.
fn is_switched_off(id: &Id, configuration: &Configuration) -> bool {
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
    if matches!(&symptom.fault, Fault::Crash(it) if it.is_of_the_program() && !marks().is_match(&it.cause()))
    {
        return Some(Weight::Full);
    } else if is_own_doing(symptom, configuration, model) || configuration.trust() == Trust::Guess {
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
            let weight = if lacks_input(symptom, configuration, model) {
                Weight::NeedsMore
            } else {
                Weight::Full
            };
            return (!has_structure && !has_emptied).then_some(weight);
        }
        // A placeholder among the defaults, or another key that has to follow, is for the user to set.
        Fault::Invalid {
            field, objection, ..
        } if configuration.len() > 0
            && has_only_offered
            && is_settable(field, *objection, model) =>
        {
            return Some(Weight::NeedsMore);
        }
        Fault::Invalid {
            objection: Objection::Other,
            ..
        } => !has_structure && !has_emptied,
        Fault::Invalid { field, .. } => {
            let mut made_up = configuration
                .settings
                .iter()
                .filter(|it| it.1.trust < Trust::Offered);
            !has_emptied && !made_up.any(|(key, it)| may_be_in(field, key, it, symptom, model))
        }
        Fault::NoObject { .. } | Fault::Junk { .. } | Fault::Twice { .. } => {
            !has_structure && !has_emptied
        }
        Fault::Dangling {
            target: Target::Object(id),
            ..
        } if is_switched_off(id, configuration) => false,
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

/// Whether the settings have opened a part of the template that uses a key which is still empty.
fn lacks_input(symptom: &Symptom, configuration: &Configuration, model: &Model) -> bool {
    let none = Configuration::default();
    model.reading.uses.iter().any(|(key, uses)| {
        let is_opened = |it: &&Use| {
            let holds = |under| it.site.guard.holds(under, &model.base);
            Some(it.site.file) == symptom.file
                && holds(configuration) != Some(false)
                && holds(&none) != Some(true)
        };
        let mut opened = uses.iter().filter(is_opened).peekable();
        let value = opened
            .peek()
            .and_then(|_| configuration.outline(key, &model.base));
        let is_list_or_map = value.as_deref().is_some_and(is_collection);
        !value.is_some_and(|it| is_truthy(&it) || it.is_boolean())
            && opened.any(|it| is_list_or_map || it.role != Role::Tested)
    })
}

/// Whether the setting may have gone into the field.
fn may_be_in(field: &str, key: &Key, setting: &Setting, symptom: &Symptom, model: &Model) -> bool {
    let mut uses = model
        .reading
        .uses_within(key)
        .filter(|(_, it)| Some(it.site.file) == symptom.file && it.role != Role::Tested);
    let is_plain_text = setting.value.as_str().is_some_and(|it| !it.contains(':'));
    field.is_empty()
        || uses.any(|(key, it)| match model.reading.landings.get(key) {
            Some(landing) if landing.is_inline => field.rsplit('.').next() == Some(&landing.field),
            _ if matches!(it.role, Role::List | Role::Map) => false,
            _ => !is_plain_text || it.role != Role::Printed,
        })
}

fn is_settable(field: &str, objection: Objection, model: &Model) -> bool {
    let name = field.rsplit('.').next().unwrap_or_default();
    let is_offered =
        |(key, it): (&Key, &Landing)| it.is_inline && it.field == name && key.name() == name;
    field.is_empty()
        || objection == Objection::Other && model.reading.landings.iter().any(is_offered)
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
