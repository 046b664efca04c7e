//! A YAML value that remembers its line and how it was written.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::error::{Result, ScenarioError, unknown};
use crate::manifest::{plain_key, plain_value};

pub(super) const MAX_DEPTH: usize = 64;
/// For one walk, with aliases and vars expanded.
pub(super) const MAX_WEIGHT: usize = 16 << 20;

/// Cheap to clone, so an alias costs nothing until its weight has been checked.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub content: Content,
    /// `None` for what came from the command line.
    pub line: Option<usize>,
    /// Whether `${{ }}` had a part in it.
    pub from_var: bool,
    /// About the bytes of memory that it takes once expanded.
    pub weight: usize,
    depth: usize,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    /// Unquoted: its type depends on its text.
    Plain(Arc<str>),
    Text(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[(Node, Node)]>),
}

impl Node {
    /// Fails past the limits on nesting and expansion.
    pub fn new(content: Content, line: Option<usize>) -> Result<Self> {
        let add = |(weight, depth): (usize, usize), child: &Node| {
            (
                weight.saturating_add(child.weight),
                depth.max(child.depth + 1),
            )
        };
        let (weight, depth) = match &content {
            Content::Plain(text) | Content::Text(text) => (64 + text.len(), 0),
            Content::List(items) => items.iter().fold((64, 1), add),
            Content::Map(entries) => entries.iter().flat_map(|(k, v)| [k, v]).fold((512, 1), add),
        };
        if depth > MAX_DEPTH {
            return Err(too_deep(line));
        }
        if weight > MAX_WEIGHT {
            return Err(too_heavy(line));
        }
        Ok(Self {
            content,
            line,
            from_var: false,
            weight,
            depth,
        })
    }

    pub fn of_text(text: &str) -> Result<Self> {
        Self::new(Content::Text(text.into()), None)
    }

    pub fn error(&self, message: impl Into<String>) -> ScenarioError {
        ScenarioError::new(self.line, message)
    }

    pub fn expected(&self, what: &str) -> ScenarioError {
        let found = match &self.content {
            _ if self.is_null() => "nothing".into(),
            Content::Plain(text) => format!("`{text}`"),
            Content::Text(text) => format!("the text {text:?}"),
            Content::List(_) => "a list".into(),
            Content::Map(_) => "a map".into(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// A scalar as it was written.
    pub fn written(&self) -> Option<&str> {
        match &self.content {
            Content::Plain(text) | Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// An unquoted scalar's value.
    pub fn plain(&self) -> Option<Value> {
        match &self.content {
            Content::Plain(text) => plain_value(text).ok(),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        self.plain() == Some(Value::Null)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.content, Content::Text(_)) || self.plain().is_some_and(|v| v.is_string())
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.content, Content::List(_))
    }

    /// Any scalar but null, as it was written: `1.30` and `no` stay what they are.
    pub fn text(&self) -> Result<&str> {
        match self.written() {
            Some(text) if text.contains('\0') => {
                Err(self.error("text cannot hold a NUL character"))
            }
            Some(text) if !self.is_null() => Ok(text),
            _ => Err(self.expected("text")),
        }
    }

    pub fn string(&self) -> Result<String> {
        self.text().map(str::to_owned)
    }

    /// Text that is not blank.
    pub fn filled(&self) -> Result<String> {
        match self.text()? {
            text if text.trim().is_empty() => Err(self.error("this cannot be empty")),
            text => Ok(text.to_owned()),
        }
    }

    /// Text, where null and `""` mean none.
    pub fn optional(&self) -> Result<Option<String>> {
        if self.is_null() {
            return Ok(None);
        }
        Ok(Some(self.string()?).filter(|text| !text.is_empty()))
    }

    pub fn version(&self) -> Result<Option<String>> {
        match (self.plain(), self.written()) {
            (Some(Value::Number(number)), Some(text)) => Err(self.error(format!(
                "a version is text, but YAML reads {text} as the number {number}; quote it: \"{text}\""
            ))),
            _ => self.optional(),
        }
    }

    pub fn boolean(&self) -> Result<bool> {
        let value = self.plain().and_then(|value| value.as_bool());
        value.ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn number<T: TryFrom<u64>>(&self, least: u64, most: u64) -> Result<T> {
        let number = self.written().and_then(|text| text.parse().ok());
        number
            .filter(|number| (least..=most).contains(number))
            .and_then(|number| T::try_from(number).ok())
            .ok_or_else(|| self.expected(&format!("a whole number from {least} to {most}")))
    }

    /// Bounded, so that adding it to the present time cannot overflow.
    pub fn duration(&self) -> Result<Duration> {
        match self.written().map(humantime::parse_duration) {
            Some(Ok(duration)) if duration > Duration::from_secs(7 * 24 * 3600) => {
                Err(self.error("a duration can be 7 days at most"))
            }
            Some(Ok(duration)) => Ok(duration),
            _ => Err(self.expected("a duration such as `500ms`, `90s` or `2m`")),
        }
    }

    pub fn positive_duration(&self) -> Result<Duration> {
        match self.duration()? {
            Duration::ZERO => Err(self.expected("a duration above zero")),
            duration => Ok(duration),
        }
    }

    pub fn choice<T: Copy>(&self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        let text = self.text()?;
        let chosen = choices.iter().find(|(name, _)| *name == text);
        chosen
            .map(|&(_, value)| value)
            .ok_or_else(|| self.error(unknown(what, text, choices.iter().map(|c| c.0))))
    }

    pub fn list(&self) -> Result<&[Node]> {
        match &self.content {
            Content::List(items) => Ok(items),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.expected("a list")),
        }
    }

    /// Reads a list's items, or one value that stands for a list of one.
    pub fn each<T>(&self, read: impl FnMut(&Node) -> Result<T>) -> Result<Vec<T>> {
        match &self.content {
            Content::List(items) => items.iter().map(read).collect(),
            _ => std::iter::once(self).map(read).collect(),
        }
    }

    pub fn entries(&self) -> Result<&[(Node, Node)]> {
        match &self.content {
            Content::Map(entries) => Ok(entries),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.expected("a map")),
        }
    }

    pub fn entry(&self, key: &str) -> Option<&(Node, Node)> {
        match &self.content {
            Content::Map(entries) => entries.iter().find(|(k, _)| k.written() == Some(key)),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|(_, value)| value)
    }

    /// The value as Helm or kubectl would read it from a file.
    pub fn json(&self) -> Result<Value> {
        match &self.content {
            Content::Plain(text) => plain_value(text).map_err(|cause| self.error(cause)),
            Content::Text(text) => Ok(Value::from(&**text)),
            Content::List(items) => items.iter().map(Node::json).collect(),
            Content::Map(entries) => entries
                .iter()
                .map(|(key, value)| {
                    let key = match &key.content {
                        Content::Plain(text) => {
                            plain_key(text).map_err(|cause| key.error(cause))?
                        }
                        _ => key.string()?,
                    };
                    Ok((key, value.json()?))
                })
                .collect(),
        }
    }
}

pub(super) fn too_deep(line: Option<usize>) -> ScenarioError {
    ScenarioError::new(line, format!("nested more than {MAX_DEPTH} deep"))
}

pub(super) fn too_heavy(line: Option<usize>) -> ScenarioError {
    let most = MAX_WEIGHT >> 20;
    let message = format!("with aliases and vars expanded, this passes the limit of {most} MiB");
    ScenarioError::new(line, message)
}
