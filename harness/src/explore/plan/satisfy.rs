//! Makes up a value that passes a test of a template, or fails it.

use serde_json::{Value, json};

use super::conventions::mark;
use super::samples::{sample, takes_yaml};
use crate::explore::model::Model;
use crate::explore::reader::{Condition, Test, kind_of};
use crate::explore::values::{Key, Segment, Setting, Trust, is_collection, is_truthy};

pub(super) fn satisfying(
    model: &Model,
    key: &Key,
    test: &Test,
    wanted: bool,
    current: Value,
) -> Setting {
    let (offered, typed) = (
        |it| Setting::new(it, Trust::Offered),
        |it| Setting::new(it, Trust::Type),
    );
    let sample = || sample(model, key);
    match (test, wanted, current) {
        (Test::Truthy | Test::Present, true, _) | (Test::Kind("invalid"), false, _) => sample(),
        (Test::Truthy | Test::Equals(_), false, Value::Bool(it)) => offered(json!(!it)),
        (Test::Truthy, _, Value::String(_)) => typed(json!("")),
        (Test::Truthy, _, Value::Number(_)) => typed(json!(0)),
        (Test::Truthy, _, Value::Array(_)) => typed(json!([])),
        (Test::Truthy | Test::Present, ..) | (Test::Kind("invalid"), ..) => {
            Setting::new(Value::Null, Trust::Guess)
        }
        (Test::Equals(Value::String(text)), true, current) if text == "true" || text == "false" => {
            offered(if current.is_string() && current != "-" {
                json!(text)
            } else {
                json!(text == "true")
            })
        }
        (Test::Equals(value), true, _) if !is_truthy(value) && !value.is_boolean() => {
            typed(value.clone())
        }
        (Test::Equals(value), true, _) => offered(value.clone()),
        (Test::Equals(_), false, Value::Number(it)) => {
            offered(json!(it.as_i64().unwrap_or(1).saturating_add(1)))
        }
        (Test::Equals(_), false, current) if !is_truthy(&current) => sample(),
        (Test::Equals(value), ..) => other_choice(model, key, value),
        (Test::Above(limit), ..) => offered(json!((*limit as i64).saturating_add(wanted.into()))),
        (Test::Kind(kind), _, current) => of_kind(model, key, wanted.then_some(kind), current),
    }
}

/// Of those that the chart compares the key with.
fn other_choice(model: &Model, key: &Key, not: &Value) -> Setting {
    let guards = model.reading.branches.values().flatten();
    let choice = guards
        .flat_map(|it| it.guard.atoms())
        .find_map(|atom| match atom {
            Condition::Is(own, Test::Equals(it)) if own == key && it != not && is_truthy(it) => {
                Some(it)
            }
            _ => None,
        });
    choice.map_or(Setting::new(mark(key), Trust::Guess), |it| {
        Setting::new(it.clone(), Trust::Offered)
    })
}

/// With no `kind`, any other than it has.
fn of_kind(model: &Model, key: &Key, kind: Option<&str>, current: Value) -> Setting {
    let of_list = || {
        let list = sample(model, &key.parent());
        Some(Setting::new(
            Segment::follow(&[Segment::Item], &list.value)?.clone(),
            list.trust,
        ))
    };
    let own = match is_truthy(&current) {
        true => Setting::new(current.clone(), Trust::Type),
        false => key
            .is_item()
            .then(of_list)
            .flatten()
            .unwrap_or_else(|| sample(model, key)),
    };
    let is_manifest = own.value.get("kind").is_some();
    let (is, mark) = (kind_of(&own.value, false), mark(key));
    match kind {
        _ if kind.map_or(is != kind_of(&current, false), |it| it == is) => own,
        Some("string")
            if is_manifest
                || is_collection(&own.value) && !key.is_item() && takes_yaml(model, key) =>
        {
            Setting::new(
                crate::yaml::to_yaml(&own.value).unwrap_or_default(),
                own.trust.min(Trust::Type),
            )
        }
        Some("int64") if is == "float64" => Setting {
            is_integer: true,
            ..own
        },
        Some("string") => Setting::new(mark, Trust::Guess),
        Some("bool") => Setting::new(true, Trust::Guess),
        Some("int64" | "float64") => Setting::new(2, Trust::Guess),
        Some("slice") => Setting::new(json!([mark]), Trust::Guess),
        _ => Setting::new(json!({"name": mark}), Trust::Guess),
    }
}
