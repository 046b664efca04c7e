//! A map of the file, with the errors that point at its keys.

use crate::yaml::{Error, Node, Result};

pub struct Fields<'a> {
    pub node: &'a Node,
    /// For messages: `a step`.
    pub what: &'a str,
}

impl<'a> Fields<'a> {
    pub fn has(&self, key: &str) -> bool {
        self.node.get(key).is_some()
    }

    pub fn get<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<Option<T>> {
        let value = self.node.get(key).map(read).transpose();
        value.map_err(|error| error.for_key(key))
    }

    /// The one of `keys` that is there, if any. A second `noun` is refused.
    pub fn at_most_one(&self, noun: &str, keys: &[&str]) -> Result<Option<&'a str>> {
        let entries = self.node.entries()?.iter();
        let mut given = entries.filter_map(|(key, _)| key.written().filter(|k| keys.contains(k)));
        match (given.next(), given.next(), self.what) {
            (Some(first), Some(second), what) => {
                let why = format!("{what} takes one {noun}, but this has `{first}` and `{second}`");
                Err(self.error_at(second, why))
            }
            (first, ..) => Ok(first),
        }
    }

    pub fn needs(&self, missing: String) -> Error {
        self.node.error(format!("{} needs {missing}", self.what))
    }

    /// Fails if `key` is there, with `why` after its name.
    pub fn refuse(&self, key: &str, why: &str) -> Result<()> {
        if self.has(key) {
            return Err(self.error_at(key, format!("`{key}` {why}")));
        }
        Ok(())
    }

    pub fn refuse_all(&self, keys: &[&str], why: &str) -> Result<()> {
        keys.iter().try_for_each(|key| self.refuse(key, why))
    }

    pub fn error_at(&self, key: &str, message: impl Into<String>) -> Error {
        let entry = self.node.entry(key);
        entry.map_or(self.node, |(key, _)| key).error(message)
    }
}
