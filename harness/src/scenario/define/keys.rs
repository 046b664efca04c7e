//! The keys of a map, and the value that they are read into.

use std::rc::Rc;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::fields::Fields;
use super::format::{Format, boolean, schema_of};
use crate::scenario::context::Context;
use crate::scenario::error::{either, unknown_key};
use crate::yaml::{Mapping, Node, Result, Yaml};

/// What messages and the schema say about a key.
#[derive(Clone, Default)]
pub struct Key {
    pub name: &'static str,
    pub forms: Vec<Value>,
    pub description: String,
    pub role: Role,
}

impl Key {
    pub fn new(name: &'static str, forms: Vec<Value>) -> Self {
        Self {
            name,
            forms,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Optional,
    Required,
    /// It chooses an enum's variant.
    Variant,
    /// It says what a check expects. A subject that has such keys needs one of them.
    Matcher,
}

type Read<T> = dyn Fn(&Fields, &mut Context) -> Result<T>;
type Write<T> = dyn Fn(&T, &mut Mapping);

/// Some keys of one map, which together hold a `T`.
pub struct Keys<T> {
    pub list: Vec<Key>,
    pub read: Box<Read<T>>,
    pub write: Box<Write<T>>,
}

/// A key that may be left out. `required`, `or` and `or_default` say otherwise.
pub fn key<T: 'static>(name: &'static str, format: Format<T>) -> Keys<Option<T>> {
    let Format { forms, read, write } = format;
    Keys::new(
        vec![Key::new(name, forms)],
        move |map, context| map.get(name, |node| read(node, context)),
        move |value, map| map.extend(value.iter().map(|value| (name.into(), write(value)))),
    )
}

pub fn flag(name: &'static str, default: bool) -> Keys<bool> {
    key(name, boolean()).or(default)
}

/// A field that has no key of its own.
pub fn computed<T: 'static>(read: fn(&Fields, &Context) -> T) -> Keys<T> {
    let read = move |map: &Fields, context: &mut Context| Ok(read(map, context));
    Keys::new(Vec::new(), read, |_, _| {})
}

/// The variant whose first key is there, if any. `noun` names the variants in messages.
pub fn at_most_one<T: 'static>(noun: &'static str, mut variants: Vec<Keys<T>>) -> Keys<Option<T>> {
    let mut list = Vec::new();
    for variant in &mut variants {
        variant.list[0].role = Role::Variant;
        list.extend_from_slice(&variant.list);
    }
    list.sort_by_key(|key| key.role != Role::Variant);
    let (all, readers) = (names(&list, Role::Variant), Rc::new(variants));
    let writers = readers.clone();
    let read = move |map: &Fields, context: &mut Context| {
        map.at_most_one(noun, &all)?;
        let is_given = |key: &Key| key.role == Role::Variant && map.has(key.name);
        let given = readers.iter().find(|keys| keys.list.iter().any(is_given));
        given.map(|keys| (keys.read)(map, context)).transpose()
    };
    Keys::new(list, read, move |value, map| {
        if let Some(value) = value {
            writers.iter().for_each(|keys| (keys.write)(value, map));
        }
    })
}

pub fn one_of<T: Clone + 'static>(noun: &'static str, variants: Vec<Keys<T>>) -> Keys<T> {
    let keys = at_most_one(noun, variants);
    let missing = format!("a {noun}: {}", either(&names(&keys.list, Role::Variant)));
    keys.or_refuse(missing)
}

pub fn names(keys: &[Key], role: Role) -> Vec<&'static str> {
    let keys = keys.iter().filter(|key| key.role == role);
    keys.map(|key| key.name).collect()
}

impl<T: Clone + 'static> Keys<Option<T>> {
    pub fn required(self) -> Keys<T> {
        let missing = format!("`{}`", self.list[0].name);
        self.with_role(Role::Required).or_refuse(missing)
    }

    fn or_refuse(self, missing: String) -> Keys<T> {
        self.convert(
            move |value, map, _| value.ok_or_else(|| map.needs(missing.clone())),
            |value| Some(Some(value.clone())),
        )
    }

    /// The default is left out when writing.
    pub fn or(self, default: T) -> Keys<T> {
        let written_default = self.write_map(&Some(default.clone()));
        Keys::new(
            self.list,
            move |map, context| Ok((self.read)(map, context)?.unwrap_or_else(|| default.clone())),
            move |value, map| {
                (self.write)(&Some(value.clone()), map);
                map.retain(|name, value| written_default.get(name) != Some(value));
            },
        )
    }
}

impl<T: Clone + Default + 'static> Keys<Option<T>> {
    pub fn or_default(self) -> Keys<T> {
        self.or(T::default())
    }
}

impl<T: 'static> Keys<T> {
    pub fn new(
        list: Vec<Key>,
        read: impl Fn(&Fields, &mut Context) -> Result<T> + 'static,
        write: impl Fn(&T, &mut Mapping) + 'static,
    ) -> Self {
        let (read, write) = (Box::new(read), Box::new(write));
        Self { list, read, write }
    }

    /// Describes the first key, unless it has a description.
    pub fn describe(mut self, text: &str) -> Self {
        if let Some(key) = self.list.first_mut().filter(|k| k.description.is_empty()) {
            key.description = text.trim().into();
        }
        self
    }

    pub fn with_role(mut self, role: Role) -> Self {
        self.list[0].role = role;
        self
    }

    /// Makes another type of the value. Where `back` gives `None`, nothing is written.
    pub fn convert<U: 'static>(
        self,
        into: impl Fn(T, &Fields, &mut Context) -> Result<U> + 'static,
        back: impl Fn(&U) -> Option<T> + 'static,
    ) -> Keys<U> {
        Keys::new(
            self.list,
            move |map, context| into((self.read)(map, context)?, map, context),
            move |value, map| back(value).iter().for_each(|v| (self.write)(v, map)),
        )
    }

    /// Checks or completes the value once it is read, for rules that involve several keys.
    pub fn then(mut self, check: fn(&mut T, &Fields, &mut Context) -> Result<()>) -> Self {
        let read = self.read;
        self.read = Box::new(move |map, context| {
            let mut value = read(map, context)?;
            check(&mut value, map, context).map(|()| value)
        });
        self
    }

    /// Refuses all but a map of these keys. `what` names it in messages.
    pub fn fields<'a>(&self, node: &'a Node, what: &'a str) -> Result<Fields<'a>> {
        let entries = node.entries();
        let known: IndexSet<&str> = self.list.iter().map(|key| key.name).collect();
        for (key, _) in entries.map_err(|_| node.expected(&format!("a map for {what}")))? {
            let name = key.written().unwrap_or_default();
            if !known.contains(name) {
                let message = unknown_key(name, &Vec::from_iter(known));
                return Err(key.error(format!("in {what}: {message}")));
            }
        }
        Ok(Fields { node, what })
    }

    pub fn read_map(&self, node: &Node, what: &str, context: &mut Context) -> Result<T> {
        context.in_file_of(node, |context| {
            (self.read)(&self.fields(node, what)?, context)
        })
    }

    pub fn write_map(&self, value: &T) -> Yaml {
        let mut map = Mapping::new();
        (self.write)(value, &mut map);
        map.into()
    }

    pub fn schema(&self) -> Value {
        let mut schema = json!({"type": "object", "additionalProperties": false});
        for key in &self.list {
            schema["properties"][key.name] = schema_of(&key.forms);
            schema["properties"][key.name]["description"] = json!(key.description);
        }
        if let required @ [_, ..] = &names(&self.list, Role::Required)[..] {
            schema["required"] = required.into();
        }
        schema
    }

    /// A map of just these keys.
    pub fn in_map(self, what: &'static str) -> Format<T> {
        let reader = Rc::new(self);
        let writer = reader.clone();
        Format {
            forms: vec![reader.schema()],
            read: Box::new(move |node, context| reader.read_map(node, what, context)),
            write: Box::new(move |value| writer.write_map(value)),
        }
    }

    /// The same, or just the first key's value: `install: old` for `install: {package: old}`.
    pub fn in_map_or_short(self, what: &'static str) -> Format<T> {
        let Key { name, forms, .. } = self.list[0].clone();
        let long = self.in_map(what);
        Format {
            forms: [forms, long.forms].concat(),
            read: Box::new(move |node, context| {
                if node.is_map() || node.is_null() {
                    return (long.read)(node, context);
                }
                let entry = (Node::of_text(name)?, node.clone());
                (long.read)(&Node::of_map(vec![entry], node.line)?, context)
            }),
            write: Box::new(move |value| match (long.write)(value) {
                Yaml::Mapping(map) if map.len() == 1 && map.contains_key(name) => map[name].clone(),
                map => map,
            }),
        }
    }
}
