//! Helm values, as the three tools put them together.

use std::path::Path;

use serde_json::Value;

use crate::scenario::Values;
use crate::yaml;

/// Maps merge. A null stays, so that Helm can delete the chart's default with it.
pub fn merge(under: &mut Values, over: Values) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Object(own)), Value::Object(more)) => merge(own, more),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

/// The error completes "since".
pub fn parse(bytes: &[u8]) -> Result<Values, String> {
    match yaml::one_value(bytes).map_err(|why| format!("it cannot be read: {why}"))? {
        Value::Object(values) if values.get("sops").is_some_and(Value::is_object) => {
            Err("it is encrypted".into())
        }
        Value::Object(values) => Ok(values),
        Value::Null => Ok(Values::new()),
        _ => Err("it holds no map of values".into()),
    }
}

pub fn read(file: &Path) -> Result<Values, String> {
    parse(&std::fs::read(file).map_err(|error| format!("it cannot be read: {error}"))?)
}

/// Calls `visit` with each text, at any depth.
pub fn each_text(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::String(_) => visit(value),
        Value::Array(items) => items.iter_mut().for_each(|it| each_text(it, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|it| each_text(it, visit)),
        _ => {}
    }
}

/// The key of the first text that `is_wanted` takes.
pub fn key_where(values: &Values, is_wanted: fn(&str) -> bool) -> Option<String> {
    values.iter().find_map(|(key, value)| match value {
        Value::Object(inner) => Some(format!("{key}.{}", key_where(inner, is_wanted)?)),
        _ => {
            let mut found = false;
            each_text(&mut value.clone(), &mut |it| {
                found |= it.as_str().is_some_and(is_wanted)
            });
            found.then(|| key.clone())
        }
    })
}
