//! What Helm and its templates make of values.

use serde_json::{Map, Value};

use super::key::{Key, Segment};

/// As Helm lays one values file over another: maps merge, and null deletes.
pub fn merge(under: &mut Value, over: &Value) {
    let (Value::Object(own), Value::Object(entries)) = (&mut *under, over) else {
        return under.clone_from(over);
    };
    for (name, value) in entries {
        match value {
            Value::Null => drop(own.remove(name)),
            _ => merge(own.entry(name).or_insert(Value::Null), value),
        }
    }
}

pub fn is_collection(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// Puts `value` at `path`, in every entry where that has an item.
pub fn nested(into: &mut Value, path: &[Segment], value: &Value) {
    match (path.split_first(), into) {
        (None, into) => into.clone_from(value),
        (Some((Segment::Field(name), rest)), Value::Object(map)) => {
            nested(map.entry(&**name).or_insert(Value::Null), rest, value);
        }
        (Some((Segment::Field(_), _)), into) => {
            *into = Map::new().into();
            nested(into, path, value);
        }
        (Some((Segment::Item, rest)), Value::Array(items)) => {
            items.iter_mut().for_each(|it| nested(it, rest, value));
        }
        (Some((Segment::Item, rest)), Value::Object(map)) => {
            map.values_mut().for_each(|it| nested(it, rest, value));
        }
        (Some((Segment::Item, _)), _) => {}
    }
}

/// Takes away what is at `path`, in every entry where that has an item.
pub fn remove(from: &mut Value, path: &[Segment]) {
    match (path, from) {
        ([Segment::Field(name)], Value::Object(map)) => drop(map.remove(&**name)),
        ([Segment::Field(name), rest @ ..], Value::Object(map)) => {
            map.get_mut(&**name)
                .into_iter()
                .for_each(|it| remove(it, rest));
        }
        ([Segment::Item, rest @ ..], Value::Object(map)) => {
            map.values_mut().for_each(|it| remove(it, rest));
        }
        ([Segment::Item, rest @ ..], Value::Array(items)) => {
            items.iter_mut().for_each(|it| remove(it, rest));
        }
        _ => {}
    }
}

/// What `if` takes it for.
pub fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(it) => *it,
        Value::Number(it) => it.as_f64() != Some(0.0),
        Value::String(it) => !it.is_empty(),
        Value::Array(it) => !it.is_empty(),
        Value::Object(it) => !it.is_empty(),
    }
}

/// All that is no map with entries. `at` is the key of `values` itself.
pub fn leaves<'a>(at: &Key, values: &'a Value) -> Vec<(Key, &'a Value)> {
    match values {
        Value::Object(map) if !map.is_empty() || at.len() == 0 => (map.iter())
            .flat_map(|(name, value)| leaves(&at.field(name), value))
            .collect(),
        _ => vec![(at.clone(), values)],
    }
}

/// At any depth, and without the keys of maps.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(map) => map.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
