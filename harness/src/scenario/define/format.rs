//! How one value is read, written and described in the schema.

use std::fmt::Display;

use serde::Serialize;
use serde_json::{Value, json};

use crate::scenario::context::Context;
use crate::scenario::error::unknown;
use crate::yaml::{Node, Result, Yaml, to_value};

type Read<T> = dyn Fn(&Node, &mut Context) -> Result<T>;

pub struct Format<T> {
    /// JSON schemas, of which the value must fit one.
    pub forms: Vec<Value>,
    pub read: Box<Read<T>>,
    pub write: Box<dyn Fn(&T) -> Yaml>,
}

impl<T: Serialize + 'static> Format<T> {
    pub fn new(form: Value, read: impl Fn(&Node, &mut Context) -> Result<T> + 'static) -> Self {
        Self {
            forms: vec![form],
            read: Box::new(read),
            write: Box::new(to_value),
        }
    }
}

impl<T: 'static> Format<T> {
    /// Replaces the reader with one that is given the old reader, to check before or after it.
    pub fn wrap(
        self,
        outer: impl Fn(&Node, &mut Context, &Read<T>) -> Result<T> + 'static,
    ) -> Self {
        let read: Box<Read<T>> = Box::new(move |node, context| outer(node, context, &self.read));
        Self { read, ..self }
    }

    /// For a map that may also be a scalar of this `form`.
    pub fn or_scalar(mut self, form: Value, read: impl Fn(&Node) -> Result<T> + 'static) -> Self {
        self.forms.insert(0, form);
        self.wrap(move |node, context, read_map| match node.is_map() {
            true => read_map(node, context),
            false => read(node),
        })
    }

    /// Null and `""` mean none.
    pub fn nullable(self) -> Format<Option<T>> {
        Format {
            forms: [self.forms, vec![json!({"type": "null"})]].concat(),
            read: Box::new(move |node, context| {
                let text = node.optional()?;
                text.map(|_| (self.read)(node, context)).transpose()
            }),
            write: Box::new(move |value| value.as_ref().map_or(Yaml::Null, &self.write)),
        }
    }

    pub fn list(self) -> Format<Vec<T>> {
        Format {
            forms: self.forms.into_iter().map(list_form).collect(),
            read: Box::new(move |node, context| {
                let items = node.list()?.iter();
                items.map(|item| (self.read)(item, context)).collect()
            }),
            write: Box::new(move |items| items.iter().map(&self.write).collect()),
        }
    }

    /// A list, or one value that stands for a list of one.
    pub fn many(self) -> Format<Vec<T>> {
        let list = json!({"type": "array", "items": schema_of(&self.forms)});
        Format {
            forms: [self.forms, vec![list]].concat(),
            read: Box::new(move |node, context| {
                let items = node.as_list().iter();
                items.map(|item| (self.read)(item, context)).collect()
            }),
            write: Box::new(move |items| match &items[..] {
                [only] => (self.write)(only),
                _ => items.iter().map(&self.write).collect(),
            }),
        }
    }

    pub fn one_or_more(self) -> Format<Vec<T>> {
        self.many()
            .wrap(|node, context, read| match node.as_list() {
                [] => Err(node.unusable("cannot be empty")),
                _ => read(node, context),
            })
    }
}

/// Any scalar, taken as it was written.
pub fn text<T: Display + 'static>(read: fn(&Node) -> Result<T>) -> Format<T> {
    Format {
        forms: vec![text_form()],
        read: Box::new(move |node, _| read(node)),
        write: Box::new(|value| value.to_string().into()),
    }
}

pub fn boolean() -> Format<bool> {
    Format::new(json!({"type": "boolean"}), |node, _| node.boolean())
}

pub fn number<T: TryFrom<u64> + Serialize + 'static>(min: u64, max: u64) -> Format<T> {
    Format::new(number_form(), move |node, _| node.number(min, max))
}

/// One of `choices`, each spelt as it serializes. `what` names them in messages.
pub fn choice<T: Clone + Serialize + 'static>(what: &'static str, choices: Vec<T>) -> Format<T> {
    let names: Vec<Yaml> = choices.iter().map(to_value).collect();
    Format::new(json!({"enum": names}), move |node, _| {
        let text = node.text()?;
        match names.iter().position(|name| name == text) {
            Some(at) => Ok(choices[at].clone()),
            None => Err(node.error(unknown(what, text, names.iter().filter_map(Yaml::as_str)))),
        }
    })
}

/// Any of an enum's variants.
pub fn variant<T: clap::ValueEnum + Serialize + 'static>(what: &'static str) -> Format<T> {
    choice(what, T::value_variants().to_vec())
}

pub fn text_form() -> Value {
    json!({"type": ["string", "number", "boolean"]})
}

pub fn number_form() -> Value {
    json!({"type": "integer", "minimum": 0})
}

pub fn list_form(item: Value) -> Value {
    json!({"type": ["array", "null"], "items": schema_of(&[item])})
}

/// A map whose keys are the user's.
pub fn map_form(values: &[Value]) -> Value {
    json!({"type": ["object", "null"], "additionalProperties": schema_of(values)})
}

/// One of the schema's `definitions`.
pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

/// One of the forms, or a `${{ }}` that stands for it, unless they take any text or are a constant.
pub fn schema_of(forms: &[Value]) -> Value {
    let needs_no_var = |form: &Value| {
        *form == json!({}) || form["type"][0] == "string" || form.get("const").is_some()
    };
    let var = (!forms.iter().any(needs_no_var)).then(|| reference("var"));
    match &forms.iter().chain(&var).collect::<Vec<_>>()[..] {
        &[only] => only.clone(),
        forms => json!({"anyOf": forms}),
    }
}
