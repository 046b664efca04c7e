//! A map with known keys, and the small values that several maps share.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::model::IdPattern;
use crate::scenario::error::{Result, ScenarioError, either, unknown};
use crate::scenario::keys::{Key, words_of};
use crate::scenario::names::is_dns_label;
use crate::scenario::node::Node;

pub struct Fields<'a> {
    pub node: &'a Node,
    /// For messages: `a step`.
    what: &'a str,
}

impl<'a> Fields<'a> {
    /// Refuses any key that is not among `keys`.
    pub fn new(node: &'a Node, what: &'a str, keys: &[Key]) -> Result<Self> {
        if !node.is_map() && !node.is_null() {
            return Err(node.expected(&format!("a map for {what}")));
        }
        for (key, _) in node.entries()? {
            let name = key.written().unwrap_or_default();
            if !keys.iter().any(|known| known.name == name) {
                let message = unknown("key", name, keys.iter().map(|key| key.name));
                return Err(key.error(format!("in {what}: {message}")));
            }
        }
        Ok(Self { node, what })
    }

    pub fn has(&self, key: &str) -> bool {
        self.node.get(key).is_some()
    }

    pub fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<Option<T>> {
        let value = self.node.get(key).map(read).transpose();
        value.map_err(|mut error| {
            // Several keys may share a line, so a message that does not name its key gets it.
            if error.message.starts_with("expected ") {
                error.message = format!("`{key}`: {}", error.message);
            } else if let Some(rest) = error.message.strip_prefix("this ") {
                error.message = format!("`{key}` {rest}");
            }
            error
        })
    }

    pub fn require<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<T> {
        self.read(key, read)?
            .ok_or_else(|| self.node.error(format!("{} needs `{key}`", self.what)))
    }

    pub fn or_default<T: Default>(
        &self,
        key: &str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Result<T> {
        Ok(self.read(key, read)?.unwrap_or_default())
    }

    pub fn flag(&self, key: &str, default: bool) -> Result<bool> {
        Ok(self.read(key, Node::boolean)?.unwrap_or(default))
    }

    /// The one of `keys` that is there, if any. A second `noun` is refused.
    pub fn at_most_one(&self, noun: &str, keys: &[&str]) -> Result<Option<&'a str>> {
        let names = self
            .node
            .entries()?
            .iter()
            .filter_map(|(key, _)| key.written());
        let mut given = names.filter(|name| keys.contains(name));
        match (given.next(), given.next()) {
            (Some(first), Some(second)) => Err(self.error_at(
                second,
                format!(
                    "{} takes one {noun}, but this has `{first}` and `{second}`",
                    self.what
                ),
            )),
            (first, _) => Ok(first),
        }
    }

    pub fn exactly_one(&self, noun: &str, keys: &[&str]) -> Result<&'a str> {
        self.at_most_one(noun, keys)?.ok_or_else(|| {
            self.node
                .error(format!("{} needs a {noun}: {}", self.what, either(keys)))
        })
    }

    /// Fails if `key` is there, with `why` after its name.
    pub fn refuse(&self, key: &str, why: &str) -> Result<()> {
        if self.has(key) {
            return Err(self.error_at(key, format!("`{key}` {why}")));
        }
        Ok(())
    }

    pub fn error_at(&self, key: &str, message: impl Into<String>) -> ScenarioError {
        self.node
            .entry(key)
            .map_or(self.node, |(key, _)| key)
            .error(message)
    }
}

/// One of the model's enums.
pub fn word<T: DeserializeOwned + JsonSchema>(node: &Node, what: &str) -> Result<T> {
    let text = node.text()?;
    serde_json::from_value(text.into())
        .map_err(|_| node.error(unknown(what, text, words_of::<T>())))
}

pub fn shell(node: &Node) -> Result<String> {
    if node.from_var {
        return Err(node.error(
            "`${{ name }}` is not allowed in a shell command, where a value could become code; \
             write \"$VAR_NAME\"",
        ));
    }
    node.filled()
}

pub fn namespace(node: &Node) -> Result<String> {
    match node.text()? {
        name if is_dns_label(name) => Ok(name.into()),
        name => Err(node.error(format!(
            "`{name}` cannot name a namespace; use up to 63 lower-case letters, digits and `-`"
        ))),
    }
}

/// Text that becomes one argument of a command.
pub fn argument(node: &Node) -> Result<String> {
    match node.filled()? {
        text if text.starts_with('-') => Err(node.error(format!(
            "`{text}` cannot start with `-`, since a command would take it for a flag"
        ))),
        text => Ok(text),
    }
}

/// Reads the node unless it is null or `""`.
pub fn unless_empty<T>(node: &Node, read: impl FnOnce(&Node) -> Result<T>) -> Result<Option<T>> {
    node.optional()?.map(|_| read(node)).transpose()
}

pub fn patterns(node: &Node) -> Result<Vec<IdPattern>> {
    node.each(|item| match item.filled()? {
        text if text.contains(['/', '*']) => Ok(text.as_str().into()),
        text => Err(item.error(format!(
            "`{text}` matches no ID; write `kind/name` or `kind/namespace/name`, with `*` for any part"
        ))),
    })
}

pub fn not_empty<T>(node: &Node, items: Vec<T>) -> Result<Vec<T>> {
    if items.is_empty() {
        return Err(node.error("this cannot be empty"));
    }
    Ok(items)
}
