//! Vars, and `${{ name }}` replaced inside parsed values.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use serde_json::{Map, Value};

use crate::scenario::error::unknown;
use crate::yaml::{Content, MAX_SIZE, Node, Result, too_large};

pub const BUILT_IN: [&str; 2] = ["scratch", "node"];

/// The maps whose keys are the user's data, and so may hold vars.
const DATA_KEYS: [&str; 4] = ["values", "has", "generations", "selector"];

#[derive(Default)]
pub struct Vars {
    pub values: IndexMap<String, Node>,
    /// All the values that the file gives each key of its matrix.
    pub axes: Map<String, Value>,
    /// A var that only the command line made. An `if` does not see it.
    pub undeclared: Option<&'static str>,
}

/// What an `if` sees.
#[derive(Debug, Default)]
pub struct ConditionVars {
    pub values: Map<String, Value>,
    axes: Map<String, Value>,
}

impl ConditionVars {
    /// What a var, or a key below it, is in each walk of the matrix. Nothing if `--set` replaced it.
    pub fn in_other_walks<'a>(&'a self, path: &'a [String]) -> impl Iterator<Item = &'a Value> {
        let axis = path.first().and_then(|name| {
            let axis = self.axes.get(name)?.as_array()?;
            axis.contains(self.values.get(name)?).then_some(axis)
        });
        let below = |value: &'a Value| path[1..].iter().fold(value, |value, key| &value[key]);
        axis.into_iter().flatten().map(below)
    }
}

impl Vars {
    pub fn for_shell(&self) -> Result<BTreeMap<String, String>> {
        let entry = |(name, value): (&String, _)| Ok((shell_name(name), as_text(value)?));
        self.values.iter().map(entry).collect()
    }

    /// One that has no JSON form, such as `.inf`, is left out.
    pub fn for_conditions(&self) -> ConditionVars {
        let entry = |(name, value): (&String, &Node)| Some((name.clone(), value.json().ok()?));
        let is_declared = |(name, _): &(&String, _)| Some(name.as_str()) != self.undeclared;
        let declared = self.values.iter().filter(is_declared);
        ConditionVars {
            values: declared.filter_map(entry).collect(),
            axes: self.axes.clone(),
        }
    }

    /// What a var puts in is never read for vars again. In `data`, keys are replaced too.
    pub fn substitute(&self, node: &Node, data: bool) -> Result<Node> {
        let origin = node.origin.as_ref();
        match self.replace_in(node, data) {
            Ok(replaced) => Ok(replaced.with_origin(origin)),
            Err(error) => Err(error.within(origin)),
        }
    }

    fn replace_in(&self, node: &Node, data: bool) -> Result<Node> {
        let mut size = 0;
        let mut replace = |child: &Node, data: bool| {
            let child = self.substitute(child, data)?;
            size += child.size;
            if size > MAX_SIZE {
                return Err(too_large(node.line));
            }
            Ok(child)
        };
        let content = match &node.content {
            Content::Plain(text) | Content::Text(text) if text.contains("${{") => {
                return self.scalar(node, text);
            }
            Content::Plain(_) | Content::Text(_) => return Ok(node.clone()),
            Content::List(items) => {
                let items = items.iter().map(|item| replace(item, data));
                Content::List(items.collect::<Result<_>>()?)
            }
            Content::Map(entries) => {
                let (mut replaced, mut seen) = (Vec::new(), HashSet::new());
                for (key, value) in entries.iter() {
                    let key = match data {
                        true => replace(key, false)?,
                        false => key.clone(),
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
            let Some(value) = self.values.get(name) else {
                return Err(node.error(unknown("var", name, self.values.keys())));
            };
            if rest.len() == text.len() && before.is_empty() && after.is_empty() {
                return at_line(value, node.line);
            }
            if value.written().is_none() {
                let message =
                    format!("the var `{name}` is a list or a map, so it can only be a whole value");
                return Err(node.error(message));
            }
            done.extend([before, &as_text(value)?]);
            if done.len() > MAX_SIZE {
                return Err(too_large(node.line));
            }
            (rest, from_var) = (after, true);
        }
        let mut replaced = Node::new(Content::Text((done + rest).into()), node.line)?;
        replaced.from_var = from_var;
        Ok(replaced)
    }
}

/// A var's value, moved to the line that uses it. A number keeps its own line, where it may need quotes.
fn at_line(value: &Node, line: Option<usize>) -> Result<Node> {
    let content = value.content.map_children(|child| at_line(child, line))?;
    let is_number = value.plain().is_some_and(|value| value.is_number());
    let mut node = Node::new(content, value.line.filter(|_| is_number).or(line))?;
    node.from_var = true;
    Ok(node)
}

/// A scalar as it was written, null as nothing, and a list or a map as JSON.
pub fn as_text(value: &Node) -> Result<String> {
    match value.written() {
        Some(_) => Ok(value.optional()?.unwrap_or_default()),
        None => Ok(value.json()?.to_string()),
    }
}

/// `oldChart` and `old-chart` are `VAR_OLDCHART` and `VAR_OLD_CHART`.
pub fn shell_name(name: &str) -> String {
    format!("VAR_{}", name.to_ascii_uppercase().replace('-', "_"))
}
