//! Changes to the content of a custom resource.

use std::fmt;

use regex::regex;
use serde_json::Value;

use crate::kube::json_excerpt;
use crate::wording::listed;

/// A key of a map, or with `None` the first item of a list.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub Vec<Option<String>>);

impl Path {
    pub fn join(&self, key: Option<&str>) -> Self {
        Self([&self.0[..], &[key.map(str::to_owned)]].concat())
    }

    /// The last key.
    pub fn name(&self) -> &str {
        self.0.iter().flatten().last().map_or("", String::as_str)
    }

    fn get<'a>(&self, content: &'a Value) -> Option<&'a Value> {
        self.0.iter().try_fold(content, |part, key| match key {
            Some(key) => part.get(key),
            None => part.get(0),
        })
    }

    /// Maps on the way are made. With `None`, the field is removed.
    fn set(&self, content: &mut Value, value: Option<&Value>) -> Option<()> {
        let (last, parents) = self.0.split_last()?;
        let parent = parents.iter().try_fold(content, |part, key| match key {
            Some(key) => Some(as_map(part)?.entry(key).or_insert(Value::Null)),
            None => part.get_mut(0),
        })?;
        let (map, key) = (as_map(parent)?, last.clone()?);
        match value {
            Some(value) => map.insert(key, value.clone()),
            None => map.remove(&key),
        };
        Some(())
    }
}

fn as_map(value: &mut Value) -> Option<&mut serde_json::Map<String, Value>> {
    if value.is_null() {
        *value = Value::Object(Default::default());
    }
    value.as_object_mut()
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .iter()
            .enumerate()
            .try_for_each(|(at, key)| match key {
                None => write!(f, "[0]"),
                Some(key) if key.contains(['.', '/']) => write!(f, "[{key:?}]"),
                Some(key) if at == 0 => write!(f, "{key}"),
                Some(key) => write!(f, ".{key}"),
            })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The field of the schema. `path` is longer if one key of a map is set.
    pub field: Path,
    pub path: Path,
    pub value: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    pub changes: Vec<Change>,
    /// The fields that the schema requires beside those.
    pub required: Vec<(Path, Value)>,
}

impl Edit {
    pub fn applied_to(&self, content: &Value) -> Value {
        let mut content = content.clone();
        for (path, value) in &self.required {
            path.set(&mut content, Some(value));
        }
        for change in &self.changes {
            change.path.set(&mut content, change.value.as_ref());
        }
        content
    }

    pub fn fields(&self) -> impl Iterator<Item = String> {
        self.changes.iter().map(|it| it.field.to_string())
    }

    /// Whether an operator may rightly make fewer children for it, and not only since it cannot use the value.
    pub fn is_a_switch(&self) -> bool {
        let mut values = self.changes.iter().map(|it| it.value.as_ref());
        values.all(|it| it.is_none_or(Value::is_boolean))
    }

    /// Whether it is a switch that says so by its name, in either direction.
    pub fn enables_a_part(&self) -> bool {
        let mut names = self.changes.iter().map(|it| it.path.name());
        self.is_a_switch() && names.all(|it| regex!(r"(?i)enable|disable").is_match(it))
    }

    /// Of several changes, those whose key one of the `paths` names. All of them if none does.
    pub fn narrowed<'a>(&self, paths: impl Iterator<Item = &'a str> + Clone) -> Self {
        let mut narrow = self.clone();
        let is_named = |key: &str| paths.clone().any(|path| path.contains(&format!("{key:?}")));
        narrow.changes.retain(|it| is_named(it.path.name()));
        if narrow.changes.is_empty() {
            self.clone()
        } else {
            narrow
        }
    }

    pub fn clause_on(&self, content: &Value) -> String {
        self.clause(content, &self.applied_to(content))
    }

    /// `spec.port was changed from 80 to 81`.
    pub fn clause(&self, from: &Value, to: &Value) -> String {
        let clauses = self.changes.iter().map(|Change { path, .. }| {
            match [from, to].map(|it| path.get(it).map(json_excerpt)) {
                [Some(old), Some(new)] => format!("{path} was changed from {old} to {new}"),
                [None, Some(new)] => format!("{path} was set to {new}"),
                [_, None] => format!("{path} was removed"),
            }
        });
        listed(clauses, 2)
    }
}
