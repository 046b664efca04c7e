//! One entry of an object's `managedFields`.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::difference::Segment;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ManagedFields {
    pub manager: String,
    subresource: String,
    /// Of the manager's last write, in whole seconds.
    pub time: String,
    /// As JSON text, which takes a tenth of the memory and is seldom read.
    #[serde(rename = "fieldsV1")]
    fields: Box<RawValue>,
}

impl ManagedFields {
    /// It was not written through a subresource.
    pub fn is_of_the_object(&self) -> bool {
        self.subresource.is_empty()
    }

    pub fn is_of_the_status(&self) -> bool {
        self.subresource == "status"
    }

    pub fn is_same_write(&self, other: &Self) -> bool {
        (&self.manager, &self.subresource, &self.time)
            == (&other.manager, &other.subresource, &other.time)
    }

    /// Grows with the number of fields that it owns.
    pub fn size(&self) -> usize {
        self.fields.get().len()
    }

    pub fn field_set(&self) -> FieldSet {
        FieldSet(serde_json::from_str(self.fields.get()).unwrap_or_default())
    }
}

pub struct FieldSet(Value);

impl FieldSet {
    /// Whether it has the field of `body` at `path`, or a part of that field.
    pub fn has(&self, path: &[Segment], mut body: &Value) -> bool {
        let mut set = &self.0;
        for segment in path {
            // An empty set below a field means that the field is owned whole.
            let Some(below) = set.as_object().filter(|it| !it.is_empty()) else {
                break;
            };
            (set, body) = match *segment {
                Segment::Key(key) => (&set[format!("f:{key}")], &body[key]),
                Segment::Index(index) => {
                    let own = below.iter().find(|(key, _)| names(key, &body[index]));
                    (own.map_or(&Value::Null, |(_, set)| set), &body[index])
                }
            };
        }
        !set.is_null()
    }
}

/// A list's item is named by its key fields, as `k:{"name":"web"}`, or by its value, as `v:"a"`.
fn names(key: &str, item: &Value) -> bool {
    let (form, json) = key.split_once(':').unwrap_or_default();
    match (form, serde_json::from_str(json)) {
        ("k", Ok(Value::Object(keys))) => keys.iter().all(|(key, value)| item[key] == *value),
        ("v", Ok(value)) => *item == value,
        _ => false,
    }
}
