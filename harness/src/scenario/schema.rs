//! The JSON schema, with which editors complete and validate scenarios.

use serde_json::{Map, Value, json};

use super::keys::{self, Key, Shape, words_of};
use crate::model::HookPhase;

pub fn schema() -> Value {
    let mut root = object(keys::ROOT.iter());
    root["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    root["title"] = "kindwalk scenario".into();
    root["properties"]["kindwalk"] = json!({"const": 1, "description": "The format's version."});
    let subjects: Vec<Value> = keys::SUBJECTS
        .iter()
        .map(|subject| {
            let names = [&[subject.name], subject.matchers, subject.options].concat();
            json!({"required": [subject.name], "propertyNames": {"enum": names}})
        })
        .collect();
    let mut check = object(keys::CHECK.iter());
    check["anyOf"] = subjects.into();
    root["definitions"] = json!({
        "var": {"type": "string", "pattern": r"\$\{\{.*\}\}"},
        "step": object(keys::STEP.iter()),
        "check": check,
    });
    root
}

fn object<'a>(keys: impl Iterator<Item = &'a Key>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for key in keys {
        let mut property = or_var(&key.shape);
        property["description"] = key.about.into();
        properties.insert(key.name.into(), property);
        required.extend(key.required.then_some(key.name));
    }
    let mut object =
        json!({"type": "object", "properties": properties, "additionalProperties": false});
    if !required.is_empty() {
        object["required"] = required.into();
    }
    object
}

/// The shape, or a `${{ }}` that stands for it.
fn or_var(shape: &Shape) -> Value {
    let mut forms = forms(shape);
    if !takes_any_text(shape) {
        forms.push(json!({"$ref": "#/definitions/var"}));
    }
    match forms.as_slice() {
        [only] => only.clone(),
        _ => json!({"anyOf": forms}),
    }
}

fn takes_any_text(shape: &Shape) -> bool {
    match shape {
        Shape::Any | Shape::Text | Shape::Version => true,
        Shape::Many(one) => takes_any_text(one),
        Shape::Either(shapes) => shapes.iter().any(takes_any_text),
        _ => false,
    }
}

fn forms(shape: &Shape) -> Vec<Value> {
    vec![match shape {
        Shape::Any => json!({}),
        Shape::Text => json!({"type": ["string", "number", "boolean"]}),
        Shape::Version => json!({"type": ["string", "null"]}),
        Shape::Bool => json!({"type": "boolean"}),
        Shape::Null => json!({"type": "null"}),
        Shape::Number => json!({"type": "integer", "minimum": 0}),
        Shape::Duration => json!({"type": "string", "pattern": "^([0-9.]+ *[a-zµ]+ *)+$"}),
        Shape::Words(words) => json!({"enum": words}),
        Shape::Phase => json!({"enum": words_of::<HookPhase>()}),
        Shape::Rule => json!({"enum": crate::finding::rule_ids().collect::<Vec<_>>()}),
        Shape::List(item) => json!({"type": ["array", "null"], "items": or_var(item)}),
        Shape::MapOf(item) => {
            json!({"type": ["object", "null"], "additionalProperties": or_var(item)})
        }
        Shape::Keys(keys) => object(keys.iter()),
        Shape::Step => json!({"$ref": "#/definitions/step"}),
        Shape::Check => json!({"$ref": "#/definitions/check"}),
        Shape::Either(shapes) => return shapes.iter().flat_map(forms).collect(),
        Shape::Many(item) => {
            return [
                forms(item),
                vec![json!({"type": "array", "items": or_var(item)})],
            ]
            .concat();
        }
    }]
}
