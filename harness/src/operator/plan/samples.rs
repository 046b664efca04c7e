//! Values for a field: another good one, and odd ones.

use regex::regex;
use serde_json::{Value, json};

use super::conventions::{WORD, is_metadata, names_something_outside, selects};
use super::edit::Change;
use super::fields::Field;
use crate::kube::items;

/// No image, address or name can hold this, so nothing is fetched or called for it.
const ODD_TEXT: &str = "odd value!";

/// `number` is the field's own, so that a label shows where it came from.
pub fn another(field: &Field, number: usize) -> Option<Change> {
    let (name, schema) = (field.path.name(), field.schema);
    let current = field.value.or(schema.get("default"));
    let set = |key: Option<&str>, value: Value| Change {
        field: field.path.clone(),
        path: key.map_or(field.path.clone(), |it| field.path.join(Some(it))),
        value: Some(value),
    };
    if let Some(choices) = schema["enum"].as_array() {
        let other = choices.iter().rfind(|it| Some(*it) != current && *it != "");
        return Some(set(None, other?.clone()));
    }
    let with_item = |item: Value| Value::from([current.map_or(&[][..], items), &[item]].concat());
    let holds_text = |part: &Value| part["type"] == "string";
    let value = match field.kind() {
        "boolean" => (current != Some(&Value::Bool(true))).into(),
        "integer" | "number" => another_number(name, schema, current)?.into(),
        _ if names_something_outside(name) => return None,
        "string" => another_text(schema, current.and_then(Value::as_str))?.into(),
        "object" if name == "nodeSelector" => {
            return Some(set(Some("kubernetes.io/os"), "linux".into()));
        }
        "object" if name == "requests" => return Some(set(Some("cpu"), "11m".into())),
        "object" if is_metadata(name) => {
            return Some(set(
                Some(&format!("{WORD}.example/f{number}")),
                "set".into(),
            ));
        }
        "object" if holds_text(&schema["additionalProperties"]) && !selects(name) => {
            return Some(set(Some(WORD), "set".into()));
        }
        "array" if name == "tolerations" => with_item(json!({"key": WORD, "operator": "Exists"})),
        "array" if regex!(r"(?i)env(vars)?$").is_match(name) && !holds_text(&schema["items"]) => {
            with_item(json!({"name": "KINDWALK", "value": "set"}))
        }
        "array" if holds_text(&schema["items"]) => with_item(WORD.into()),
        _ => return None,
    };
    Some(set(None, value))
}

fn another_number(name: &str, schema: &Value, current: Option<&Value>) -> Option<i64> {
    let (least, most) = (schema["minimum"].as_i64(), schema["maximum"].as_i64());
    let first = if name.to_lowercase().ends_with("port") {
        8081
    } else {
        2
    };
    let choices = match current {
        Some(current) => [
            current.as_i64()?.checked_add(1)?,
            current.as_i64()?.checked_sub(1)?,
        ],
        None => [first, least.or(most).unwrap_or(first)],
    };
    (choices.into_iter())
        .find(|it| least.is_none_or(|least| *it >= least) && most.is_none_or(|most| *it <= most))
}

/// Text with a form of its own, such as a path or a file's content, is left alone.
fn another_text(schema: &Value, current: Option<&str>) -> Option<String> {
    let Some(current) = current.filter(|it| !it.is_empty()) else {
        return (schema["pattern"].is_null() && schema["format"].is_null()).then(|| WORD.into());
    };
    match regex!(r"^(\d{1,9})([A-Za-z%]{0,2})$").captures(current) {
        Some(amount) => Some(format!(
            "{}{}",
            amount[1].parse::<u64>().ok()? + 1,
            &amount[2]
        )),
        None => regex!(r"^[\w -]+$")
            .is_match(current)
            .then(|| format!("{current}-2")),
    }
}

/// The likeliest to be mishandled comes first.
pub fn odd(field: &Field) -> Vec<Value> {
    let mut values = match field.kind() {
        _ if field.schema["enum"].is_array() => vec![],
        "string" => vec![ODD_TEXT.into(), "".into()],
        "integer" | "number" => vec![0.into(), (-1).into()],
        "array" if field.value.is_some() => vec![json!([])],
        "object" if field.value.is_some() || field.is_parent => vec![json!({})],
        _ => vec![],
    };
    values.retain(|it| Some(it) != field.value);
    values
}
