//! Vars, and `${{ name }}` replaced inside parsed values.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;

use super::error::{Result, unknown};
use super::node::{Content, MAX_WEIGHT, Node, too_heavy};

pub(super) const BUILT_IN: [&str; 2] = ["scratch", "node"];

/// The maps whose keys are the user's data, and so may hold vars.
const DATA_KEYS: [&str; 4] = ["values", "has", "generations", "selector"];

#[derive(Default)]
pub(super) struct Vars(IndexMap<String, Node>);

impl Vars {
    pub fn set(&mut self, name: &str, value: Node) {
        self.0.insert(name.into(), value);
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.0.get(name)
    }

    pub fn for_shell(&self) -> Result<BTreeMap<String, String>> {
        self.0
            .iter()
            .map(|(name, value)| Ok((shell_name(name), as_text(value)?)))
            .collect()
    }

    /// What a var puts in is never read for vars again. In `data`, keys are replaced too.
    pub fn substitute(&self, node: &Node, data: bool) -> Result<Node> {
        let mut weight = 0;
        let mut replace = |child: &Node, data: bool| {
            let child = self.substitute(child, data)?;
            weight += child.weight;
            if weight > MAX_WEIGHT {
                return Err(too_heavy(node.line));
            }
            Ok(child)
        };
        let content = match &node.content {
            Content::Plain(text) | Content::Text(text) if text.contains("${{") => {
                return self.scalar(node, text);
            }
            Content::Plain(_) | Content::Text(_) => return Ok(node.clone()),
            Content::List(items) => Content::List(
                items
                    .iter()
                    .map(|item| replace(item, data))
                    .collect::<Result<_>>()?,
            ),
            Content::Map(entries) => {
                let (mut replaced, mut seen) = (Vec::new(), HashSet::new());
                for (key, value) in entries.iter() {
                    let key = if data {
                        replace(key, false)?
                    } else {
                        key.clone()
                    };
                    let name = key.written().ok_or_else(|| key.expected("text as a key"))?;
                    if data && !seen.insert(name.to_owned()) {
                        return Err(key.error(format!("the key `{name}` appears twice")));
                    }
                    let value = replace(value, data || DATA_KEYS.contains(&name))?;
                    replaced.push((key, value));
                }
                Content::Map(replaced.into())
            }
        };
        Node::new(content, node.line)
    }

    fn scalar(&self, node: &Node, text: &str) -> Result<Node> {
        let (mut done, mut rest, mut from_var) = (String::new(), text, false);
        while let Some((before, after)) = rest.split_once("${{") {
            if let Some(before) = before.strip_suffix('$') {
                done.extend([before, "${{"]);
                rest = after;
                continue;
            }
            let Some((name, after)) = after.split_once("}}") else {
                return Err(node.error("`${{` is never closed; for the text itself, write `$${{`"));
            };
            let name = name.trim();
            let value = self.0.get(name);
            let value = value.ok_or_else(|| node.error(unknown("var", name, self.0.keys())))?;
            if rest.len() == text.len() && before.is_empty() && after.is_empty() {
                return placed(value, node.line);
            }
            if value.written().is_none() {
                let message =
                    format!("the var `{name}` is a list or a map, so it can only be a whole value");
                return Err(node.error(message));
            }
            done.extend([before, &as_text(value)?]);
            if done.len() > MAX_WEIGHT {
                return Err(too_heavy(node.line));
            }
            (rest, from_var) = (after, true);
        }
        let mut replaced = Node::new(Content::Text((done + rest).into()), node.line)?;
        replaced.from_var = from_var;
        Ok(replaced)
    }
}

/// A var's value at its place of use. A number keeps its own line, where it may need quotes.
fn placed(value: &Node, line: Option<usize>) -> Result<Node> {
    let content = match &value.content {
        Content::List(items) => Content::List(
            items
                .iter()
                .map(|item| placed(item, line))
                .collect::<Result<_>>()?,
        ),
        Content::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(k, v)| Ok((placed(k, line)?, placed(v, line)?)));
            Content::Map(entries.collect::<Result<_>>()?)
        }
        scalar => scalar.clone(),
    };
    let is_number = value.plain().is_some_and(|value| value.is_number());
    let mut node = Node::new(content, value.line.filter(|_| is_number).or(line))?;
    node.from_var = true;
    Ok(node)
}

/// A scalar as it was written, null as nothing, and a list or a map as JSON.
pub(super) fn as_text(value: &Node) -> Result<String> {
    match value.written() {
        Some(_) => Ok(value.optional()?.unwrap_or_default()),
        None => Ok(value.json()?.to_string()),
    }
}

/// `oldChart` and `old-chart` are `VAR_OLDCHART` and `VAR_OLD_CHART`.
pub(super) fn shell_name(name: &str) -> String {
    format!("VAR_{}", name.to_ascii_uppercase().replace('-', "_"))
}
