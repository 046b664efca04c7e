//! What a chart's values.schema.json says of a key.

use serde_json::Value;

use crate::explore::values::Segment;
use crate::kube::items;

#[derive(Default)]
pub struct Schema(Value);

impl Schema {
    /// Helm says what is wrong with one that cannot be read.
    pub fn parse(bytes: &[u8]) -> Self {
        Self(serde_json::from_slice(bytes).unwrap_or_default())
    }

    /// The values that it lists or suggests.
    pub fn suggestions(&self, path: &[Segment]) -> impl Iterator<Item = &Value> {
        let node = self.at(path);
        items(&node["enum"]).iter().chain(items(&node["examples"]))
    }

    /// An empty value of the first type that it allows.
    pub fn empty_value(&self, path: &[Segment]) -> Option<Value> {
        let types = &self.at(path)["type"];
        let mut types = std::iter::once(types).chain(items(types));
        types.find_map(|name| match name.as_str()? {
            "boolean" => Some(false.into()),
            "integer" | "number" => Some(0.into()),
            "string" => Some("".into()),
            "array" => Some(Value::Array(Vec::new())),
            "object" => Some(Value::Object(Default::default())),
            _ => None,
        })
    }

    fn at(&self, path: &[Segment]) -> &Value {
        path.iter().fold(self.resolved(&self.0), |node, segment| {
            self.resolved(match segment {
                Segment::Field(name) => &node["properties"][&**name],
                Segment::Item => node.get("items").unwrap_or(&node["additionalProperties"]),
            })
        })
    }

    fn resolved<'a>(&'a self, node: &'a Value) -> &'a Value {
        let pointer = node["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
        pointer.and_then(|it| self.0.pointer(it)).unwrap_or(node)
    }
}
