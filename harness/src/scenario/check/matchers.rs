//! The matchers that several subjects share. One that could never fail is refused.

use regex::Regex;
use serde_json::{Value, json};

use super::count::Count;
use super::selector::Selector;
use crate::expression::Expression;
use crate::scenario::compile;
use crate::scenario::define::*;
use crate::scenario::values::{parsed, valid};

define! {
    pub struct ObjectMatchers {
        has: Option<Value> = has(|node| non_empty_map(node).and_then(|_| node.json())),
        /// Whether the object must be ready.
        ready: Option<bool> = matcher("ready", boolean()),
        /// A condition of the current generation: `Ready`, `Ready=False` or `{type, status, reason}`.
        condition: Option<Condition> = matcher("condition", condition()),
        /// A CEL expression that must be true, with the object as `self`.
        cel: Option<Expression> = matcher("cel", text(compile::cel_over_object)),
    }

    pub struct Condition {
        /// The condition's type.
        kind: String = key("type", text(Node::string)).required(),
        /// True (the default), False or Unknown.
        status: String = key("status", text(Node::string)).or("True".into()),
        /// The condition's reason.
        reason: Option<String> = key("reason", text(Node::non_blank)),
    }

    #[derive(Default)]
    pub struct TextMatchers {
        /// Text that must appear.
        contains: Vec<String> = matcher("contains", text(non_empty).one_or_more()).or_default(),
        /// Text that must not appear.
        lacks: Vec<String> = matcher("lacks", text(non_empty).one_or_more()).or_default(),
        /// A regular expression that must match. `^` and `$` match at each line.
        matches: Vec<Regex> = matcher("matches", text(compile::regex).one_or_more()).or_default(),
    }
}

impl ObjectMatchers {
    pub const KEYS: [&str; 4] = ["has", "ready", "condition", "cel"];

    pub fn is_empty(&self) -> bool {
        self.has.is_none() && self.ready.is_none() && self.condition.is_none() && self.cel.is_none()
    }
}

impl TextMatchers {
    pub fn is_empty(&self) -> bool {
        self.contains.is_empty() && self.lacks.is_empty() && self.matches.is_empty()
    }
}

pub fn matcher<T: 'static>(name: &'static str, format: Format<T>) -> Keys<Option<T>> {
    key(name, format).with_role(Role::Matcher)
}

pub fn has<T: serde::Serialize + 'static>(read: fn(&Node) -> Result<T>) -> Keys<Option<T>> {
    let format = Format::new(map_form(&[json!({})]), move |node, _| read(node));
    matcher("has", format).describe("Fields that it must have; `null` means absent.")
}

pub fn count() -> Keys<Option<Count>> {
    let format = Format::new(text_form(), |node, _| match parsed(node)? {
        Count::AtLeast(0) => Err(node.error("every count is at least 0, so this could never fail")),
        Count::FewerThan(0) => Err(node.error("no count is below 0, so this could never pass")),
        count => Ok(count),
    });
    matcher("count", format).describe("A number, or a comparison such as \">= 1\".")
}

pub fn selector() -> Keys<Option<Selector>> {
    let mut format = text(|node| {
        if !node.is_map() {
            return node.non_blank().and_then(|_| parsed(node));
        }
        let pair = |(key, value): &_| Ok(format!("{}={}", label_key(key)?, label_value(value)?));
        let pairs: Vec<_> = node.entries()?.iter().map(pair).collect::<Result<_>>()?;
        match pairs.join(",") {
            text if text.is_empty() => Err(node.unusable("cannot be empty")),
            text => text.parse().map_err(|cause: String| node.error(cause)),
        }
    });
    format.forms.push(map_form(&[text_form()]));
    key("selector", format).describe("A label selector.")
}

pub fn label_key(node: &Node) -> Result<String> {
    valid(node, "a label's whole key", is_label_key)
}

pub fn label_value(node: &Node) -> Result<String> {
    valid(node, "a label's value", is_label_value)
}

pub fn non_empty_map(node: &Node) -> Result<&[(Node, Node)]> {
    match node.entries()? {
        [] => Err(node.unusable("is empty, so it could never fail")),
        entries => Ok(entries),
    }
}

/// A key with nothing after it, at any depth. YAML reads that as `null`.
pub fn key_without_value(node: &Node) -> Option<String> {
    let items = node.list().unwrap_or_default();
    let mut entries = node.entries().unwrap_or_default().iter();
    items.iter().find_map(key_without_value).or_else(|| {
        entries.find_map(|(key, value)| match value.written() {
            Some("") if value.is_null() => key.written().map(str::to_owned),
            _ => key_without_value(value),
        })
    })
}

fn non_empty(node: &Node) -> Result<String> {
    match node.text()? {
        "" => Err(node.unusable("cannot be empty")),
        text => Ok(text.into()),
    }
}

fn condition() -> Format<Condition> {
    let map = Condition::keys().in_map("`condition`");
    let format = map.or_scalar(text_form(), |node| {
        let text = node.text()?;
        let (kind, status) = text.split_once('=').unwrap_or((text, "True"));
        Ok(Condition {
            kind: kind.into(),
            status: status.into(),
            reason: None,
        })
    });
    format.wrap(|node, context, read| {
        let mut given = read(node, context)?;
        let mut statuses = ["True", "False", "Unknown"].into_iter();
        let status = statuses.find(|status| status.eq_ignore_ascii_case(given.status.trim()));
        let Some(status) = status.filter(|_| !given.kind.trim().is_empty()) else {
            return Err(node.expected("a type, with a status of `True`, `False` or `Unknown`"));
        };
        (given.kind, given.status) = (given.kind.trim().into(), status.into());
        Ok(given)
    })
}
