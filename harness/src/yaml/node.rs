//! A YAML value that remembers its line and how it was written.

use std::sync::Arc;

use serde_json::Value;

use super::error::{Error, ErrorKind, Origin, Result};
use super::scalar::{key_text, plain_value};

pub(super) const MAX_DEPTH: usize = 64;
/// In bytes of memory, for one walk, with aliases and vars expanded.
pub const MAX_SIZE: usize = 16 << 20;

/// Cheap to clone, so an alias costs nothing until its size has been checked.
#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    /// `None` for what came from the command line.
    pub line: Option<usize>,
    /// Set where a part of another file begins.
    pub origin: Option<Arc<Origin>>,
    /// Whether some of it came from a `${{ }}`.
    pub from_var: bool,
    /// About the bytes of memory that it takes once expanded.
    pub size: usize,
    depth: usize,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Unquoted: its type depends on its text.
    Plain(Arc<str>),
    Text(Arc<str>),
    List(Arc<[Node]>),
    Map(Arc<[(Node, Node)]>),
}

impl Content {
    /// The same content, with `change` made to each item, key and value directly inside it.
    pub fn map_children(&self, change: impl Fn(&Node) -> Result<Node>) -> Result<Self> {
        let entry = |(key, value): &(Node, Node)| Ok((change(key)?, change(value)?));
        Ok(match self {
            Self::List(items) => Self::List(items.iter().map(&change).collect::<Result<_>>()?),
            Self::Map(entries) => Self::Map(entries.iter().map(entry).collect::<Result<_>>()?),
            scalar => scalar.clone(),
        })
    }
}

impl Node {
    /// Fails past the limits on nesting and expansion.
    pub fn new(content: Content, line: Option<usize>) -> Result<Self> {
        let add = |(size, depth): (usize, usize), child: &Node| {
            (size.saturating_add(child.size), depth.max(child.depth + 1))
        };
        let (size, depth) = match &content {
            Content::Plain(text) | Content::Text(text) => (64 + text.len(), 0),
            Content::List(items) => items.iter().fold((64, 1), add),
            Content::Map(entries) => entries.iter().flat_map(|(k, v)| [k, v]).fold((512, 1), add),
        };
        if depth > MAX_DEPTH {
            return Err(too_deep(line));
        }
        if size > MAX_SIZE {
            return Err(too_large(line));
        }
        Ok(Self {
            content,
            line,
            origin: None,
            from_var: false,
            size,
            depth,
        })
    }

    pub fn of_text(text: &str) -> Result<Self> {
        Self::new(Content::Text(text.into()), None)
    }

    pub fn of_list(items: Vec<Node>, line: Option<usize>) -> Result<Self> {
        Self::new(Content::List(items.into()), line)
    }

    pub fn of_map(entries: Vec<(Node, Node)>, line: Option<usize>) -> Result<Self> {
        Self::new(Content::Map(entries.into()), line)
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::new(self.line, message).within(self.origin.as_ref())
    }

    pub fn with_origin(self, origin: Option<&Arc<Origin>>) -> Self {
        let origin = origin.cloned();
        Self { origin, ..self }
    }

    pub fn expected(&self, what: &str) -> Error {
        let found = match &self.content {
            _ if self.is_null() => "nothing".into(),
            Content::Plain(text) => format!("`{text}`"),
            Content::Text(text) => format!("the text {text:?}"),
            Content::List(_) => "a list".into(),
            Content::Map(_) => "a map".into(),
        };
        self.error(format!("expected {what}, found {found}"))
            .of_kind(ErrorKind::Mismatch)
    }

    /// `why` follows the value's name, as in "cannot be empty".
    pub fn unusable(&self, why: &'static str) -> Error {
        self.error(format!("this {why}"))
            .of_kind(ErrorKind::Unusable(why))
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
    pub fn non_blank(&self) -> Result<String> {
        match self.text()? {
            text if text.trim().is_empty() => Err(self.unusable("cannot be empty")),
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

    pub fn boolean(&self) -> Result<bool> {
        let value = self.plain().and_then(|value| value.as_bool());
        value.ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn number<T: TryFrom<u64>>(&self, min: u64, max: u64) -> Result<T> {
        let number = self.written().and_then(|text| text.parse().ok());
        number
            .filter(|number| (min..=max).contains(number))
            .and_then(|number| T::try_from(number).ok())
            .ok_or_else(|| self.expected(&format!("a whole number from {min} to {max}")))
    }

    pub fn list(&self) -> Result<&[Node]> {
        match &self.content {
            Content::List(items) => Ok(items),
            _ if self.is_null() => Ok(&[]),
            _ => Err(self.expected("a list")),
        }
    }

    /// A list's items. Any other node stands for a list of one.
    pub fn as_list(&self) -> &[Node] {
        match &self.content {
            Content::List(items) => items,
            _ => std::slice::from_ref(self),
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
        let mut entries = self.entries().ok()?.iter();
        entries.find(|(name, _)| name.written() == Some(key))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entry(key).map(|(_, value)| value)
    }

    /// The entries of the map under `key`. None if the key is not there.
    pub fn entries_under(&self, key: &str) -> Result<&[(Node, Node)]> {
        self.get(key).map_or(Ok(&[]), Node::entries)
    }

    /// The value as Helm or kubectl would read it from a file.
    pub fn json(&self) -> Result<Value> {
        let entry = |(key, value): &(Node, Node)| {
            let key = match &key.content {
                Content::Plain(_) => key_text(key.json()?).map_err(|cause| key.error(cause))?,
                _ => key.string()?,
            };
            Ok((key, value.json()?))
        };
        match &self.content {
            Content::Plain(text) => plain_value(text).map_err(|cause| self.error(cause)),
            Content::Text(text) => Ok(Value::from(&**text)),
            Content::List(items) => items.iter().map(Node::json).collect(),
            Content::Map(entries) => entries.iter().map(entry).collect(),
        }
    }
}

pub(super) fn too_deep(line: Option<usize>) -> Error {
    Error::new(line, format!("nested more than {MAX_DEPTH} deep"))
}

pub fn too_large(line: Option<usize>) -> Error {
    let max = MAX_SIZE >> 20;
    let message = format!("with aliases and vars expanded, this passes the limit of {max} MiB");
    Error::new(line, message)
}
