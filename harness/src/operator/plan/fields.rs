//! The fields that a custom resource has or could have.

use std::collections::BTreeSet;

use serde_json::Value;

use super::conventions;
use super::edit::Path;
use crate::kube::items;

pub struct Field<'a> {
    pub path: Path,
    /// `null` where the CRD has none. The user's value then stands for it.
    pub schema: &'a Value,
    pub value: Option<&'a Value>,
    pub is_required: bool,
    /// It has fields of its own.
    pub is_parent: bool,
    /// How many of the maps above it the user's object lacks.
    pub missing_parents: usize,
    /// What those maps require beside it. `None` if that cannot be made up.
    pub required: Option<Vec<(Path, Value)>>,
}

impl<'a> Field<'a> {
    /// Parents come before their fields. Of a list of maps, only the user's first item is entered.
    pub fn all(schema: &'a Value, content: &'a Value) -> Vec<Self> {
        let root = Self {
            path: Path::default(),
            schema,
            value: Some(content),
            is_required: true,
            is_parent: true,
            missing_parents: 0,
            required: Some(Vec::new()),
        };
        let mut all = Vec::new();
        root.add_fields(&mut all);
        all
    }

    /// As the schema writes it.
    pub fn kind(&self) -> &str {
        let of_value = || match self.value {
            Some(Value::Bool(_)) => "boolean",
            Some(Value::Number(_)) => "integer",
            Some(Value::String(_)) => "string",
            Some(Value::Array(_)) => "array",
            Some(Value::Object(_)) => "object",
            _ => "",
        };
        self.schema["type"].as_str().unwrap_or_else(of_value)
    }

    fn add_fields(&self, all: &mut Vec<Self>) {
        let (path, schema, value) = match self.value {
            Some(Value::Array(list)) => (self.path.join(None), &self.schema["items"], list.first()),
            value => (self.path.clone(), self.schema, value),
        };
        let keys = |map: Option<&'a Value>| {
            map.and_then(Value::as_object)
                .into_iter()
                .flat_map(|it| it.keys())
        };
        let mut names = BTreeSet::from_iter(keys(Some(&schema["properties"])));
        if names.is_empty() {
            names.extend(keys(value));
        }
        let is_root = self.path.0.is_empty();
        names.retain(|it| {
            !is_root || !matches!(it.as_str(), "apiVersion" | "kind" | "metadata" | "status")
        });
        let required = Vec::from_iter(items(&schema["required"]).iter().filter_map(Value::as_str));
        for name in names {
            let beside = required
                .iter()
                .filter(|it| value.is_none() && **it != name)
                .map(|it| {
                    Some((
                        path.join(Some(it)),
                        conventions::least(it, &schema["properties"][it])?,
                    ))
                });
            let inherited = self.required.clone().map(|it| it.into_iter().map(Some));
            let mut field = Self {
                path: path.join(Some(name)),
                schema: &schema["properties"][name],
                value: value.and_then(|it| it.get(name)).filter(|it| !it.is_null()),
                is_required: required.contains(&name.as_str()),
                is_parent: false,
                // Most objects that lack a `spec` only have nothing to say.
                missing_parents: self.missing_parents
                    + usize::from(value.is_none() && path.0.len() > 1),
                required: inherited.and_then(|it| it.chain(beside).collect()),
            };
            field.is_parent = field.has_fields();
            let at = all.len();
            if field.is_parent {
                field.add_fields(all);
            }
            all.insert(at, field);
        }
    }

    fn has_fields(&self) -> bool {
        match self.value {
            Some(Value::Array(list)) => list.first().is_some_and(Value::is_object),
            _ if self.schema["properties"].is_object() => true,
            Some(Value::Object(_)) => {
                self.schema["additionalProperties"].is_null()
                    && !conventions::is_metadata(self.path.name())
            }
            _ => false,
        }
    }
}
