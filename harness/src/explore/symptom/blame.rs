//! Tells the chart's faults from those of the values that were made up for it.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use regex::regex;
use serde_json::Value;

use super::own_doing::{has_field_in, is_enumerated, is_own_doing, is_ruled_out, is_switched_off};
use super::signature::Symptom;
use super::spread::spread_of;
use crate::explore::model::Model;
use crate::explore::plan::marks;
use crate::explore::reader::{Landing, Role, Use};
use crate::explore::values::{
    Configuration, Key, Setting, Trust, is_collection, is_truthy, leaves,
};
use crate::finding::options::{Fault, Objection, Spread, Weight};
use crate::kube::links::Target;
use crate::kube::{WORKLOAD_KINDS, has_number, text};

/// `None` if it may as well be the fault of a value whose form was made up.
pub fn weigh(symptom: &Symptom, configuration: &Configuration, model: &Model) -> Option<Weight> {
    let made_up = || {
        configuration
            .settings
            .values()
            .filter(|it| it.trust < Trust::Offered)
    };
    let has_structure = made_up().any(Setting::spans_lines);
    // An example may have been read amiss, which shows as an invalid object and not as junk.
    let has_own_structure = made_up().any(|it| it.spans_lines() && it.trust < Trust::Example);
    let has_emptied = made_up().any(|it| !is_truthy(&it.value));
    let has_only_offered = made_up().next().is_none();
    if matches!(&symptom.fault, Fault::Crash(it) if it.is_of_the_program() && !marks().is_match(&it.cause()))
    {
        return Some(Weight::Full);
    } else if is_own_doing(symptom, configuration, model) || configuration.trust() == Trust::Guess {
        return None;
    } else if let Some(key) = configuration.left_out() {
        return weigh_want_of(key, symptom);
    }
    let is_the_charts = match &symptom.fault {
        Fault::Invalid { .. } if is_ruled_out(symptom, configuration, model) => true,
        Fault::Crash(error) => {
            has_only_offered || !has_structure && !has_emptied && !error.is_of_a_function()
        }
        Fault::NotYaml { near, .. }
            if ["[]", "{}", "null"].contains(&&**near)
                && chooses_a_section(configuration, model) =>
        {
            return Some(Weight::NeedsMore);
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
        Fault::Junk { .. } => !has_own_structure && !has_emptied,
        Fault::NoObject { .. } | Fault::Null { .. } | Fault::Twice { .. } => {
            !has_structure && !has_emptied
        }
        Fault::Dangling {
            target: Target::Object(id),
            ..
        } if is_switched_off(id, configuration) => false,
        // The other end has a key of its own, which has to follow.
        Fault::Dangling { target, .. }
            if configuration.len() > 0
                && is_a_settable_port(target, symptom, configuration, model) =>
        {
            false
        }
        // Whoever adds or moves a port opens it too, if the chart has a key for that.
        Fault::Judged { rule, .. }
            if matches!(rule.0.id, "policy-blocks-service" | "selector-overlaps") =>
        {
            let mut settings = configuration.settings.iter();
            !settings.any(|(key, it)| is_collection(&it.value) || shares_its_number(key, model))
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
        Fault::Missed {
            spread: Spread::Namespace,
            key,
            ..
        } if has_own_namespace(key, symptom, model) => return Some(Weight::NeedsMore),
        _ => true,
    };
    is_the_charts.then_some(Weight::Full)
}

/// Only what is in the very place of a field that was left out is put down to that.
fn weigh_want_of(key: &Key, symptom: &Symptom) -> Option<Weight> {
    let end = format!(".{}", key.name());
    match &symptom.fault {
        Fault::Crash(error) if error.cause().contains(&end) => Some(Weight::NeedsMore),
        Fault::Junk { field, .. } if field.ends_with(&end) => Some(Weight::Full),
        _ => None,
    }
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
            // The names in a map may be printed anywhere.
            _ if matches!(it.role, Role::List | Role::Map) => setting.value.is_object(),
            _ => !is_plain_text || it.role != Role::Printed,
        })
}

/// Whether the number of the port is a value that the same template reads, or a part of one.
fn is_a_settable_port(
    target: &Target,
    symptom: &Symptom,
    configuration: &Configuration,
    model: &Model,
) -> bool {
    let (Target::PodPort(IntOrString::Int(number))
    | Target::Port(_, IntOrString::Int(number))
    | Target::Address(_, Some(number))) = target
    else {
        return false;
    };
    model.reading.uses.iter().any(|(key, uses)| {
        uses.iter()
            .any(|it| Some(it.site.file) == symptom.file && it.role.reads_all_below())
            && configuration
                .value(key, &model.base)
                .is_some_and(|it| has_number(&it, (*number).into()))
    })
}

/// Whether a key for a policy has the number that this one has by default.
fn shares_its_number(key: &Key, model: &Model) -> bool {
    let number = key.get(&model.base).and_then(Value::as_i64);
    let mut others = leaves(&Key::default(), &model.base).into_iter();
    number.is_some_and(|number| {
        others.any(|(other, it)| {
            other != *key
                && other.to_string().to_lowercase().contains("polic")
                && has_number(it, number)
        })
    })
}

/// As `type: route` does beside `route:`, which the user is then to fill in.
fn chooses_a_section(configuration: &Configuration, model: &Model) -> bool {
    let mut choices = configuration
        .settings
        .iter()
        .filter(|it| is_enumerated(it.1));
    choices.any(|(key, it)| model.charts.offers(&key.parent().field(text(&it.value))))
}

fn has_own_namespace(common: &str, symptom: &Symptom, model: &Model) -> bool {
    let is_own = |key: &Key| {
        regex!(r"(?i)namespaces?$").is_match(key.name())
            && spread_of(key).is_none()
            && key.to_string() != common
    };
    let mut uses = model
        .reading
        .uses
        .iter()
        .filter(|it| is_own(it.0))
        .flat_map(|it| it.1);
    uses.any(|it| Some(it.site.file) == symptom.file)
}

fn is_settable(field: &str, objection: Objection, model: &Model) -> bool {
    let name = field.rsplit('.').next().unwrap_or_default();
    let is_offered =
        |(key, it): (&Key, &Landing)| it.is_inline && it.field == name && key.name() == name;
    field.is_empty()
        || objection == Objection::Other && model.reading.landings.iter().any(is_offered)
}
