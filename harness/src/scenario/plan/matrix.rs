//! A file's vars and matrix, with the command line's overrides: one binding per walk.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::json;

use super::vars::{BUILT_IN, Vars, as_text, shell_name};
use crate::record::masking::Secrets;
use crate::scenario::KubernetesVersion;
use crate::scenario::names::is_var;
use crate::yaml::{Content, Error, MAX_SIZE, Node, Result, parse_tree, too_large};

const MAX_WALKS: usize = 256;
pub const KUBERNETES: &str = "kubernetes";

/// What the command line changes in every scenario.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// `--set KEY=VALUE`; the last of two equal keys wins.
    pub set: Vec<(String, String)>,
    /// `--kubernetes`.
    pub kubernetes: Vec<KubernetesVersion>,
}

/// The values of one walk.
#[derive(Clone, Debug, Default)]
pub struct Binding {
    /// The matrix's values, in the file's order. They name the walk.
    pub axes: IndexMap<String, Node>,
    /// Which of its axis's values each is.
    positions: Vec<usize>,
    /// Overrides of plain vars.
    pub fixed: IndexMap<String, Node>,
    /// From `--kubernetes`; it wins over `cluster.kubernetes`.
    pub kubernetes: Option<KubernetesVersion>,
}

impl Binding {
    /// How names and reports show the matrix's values. One that holds a secret goes by its number.
    pub fn labels(&self) -> Result<Vec<String>> {
        let label = |((name, value), position): ((&String, &Node), &usize)| {
            let mut secrets = Secrets::default();
            secrets.search(&json!({name: value.json().unwrap_or_default()}));
            match secrets.values.is_empty() {
                true => as_text(value),
                false => Ok(format!("{name}{}", position + 1)),
            }
        };
        self.axes.iter().zip(&self.positions).map(label).collect()
    }

    /// A default may use the built-ins, the matrix, and the vars above it.
    pub fn vars(&self, root: &Node, scratch: &str, node: &str) -> Result<Vars> {
        let mut vars = Vars::default();
        for (name, value) in BUILT_IN.into_iter().zip([scratch, node]) {
            vars.values.insert(name.into(), Node::of_text(value)?);
        }
        vars.values.extend(self.axes.clone());
        vars.values.extend(self.fixed.clone());
        for (key, values) in root.entries_under("matrix")? {
            let values = values.json().unwrap_or_default();
            vars.axes.insert(key.string()?, values);
        }
        // `--kubernetes 1.34` must not hide the cluster's full version.
        let is_declared = settable(root).any(|name| name == KUBERNETES);
        vars.undeclared = (!is_declared).then_some(KUBERNETES);
        let mut size = 0;
        for (key, default) in root.entries_under("vars")? {
            if !vars.values.contains_key(key.text()?) {
                let value = vars.substitute(default, true)?;
                size += value.size;
                if size > MAX_SIZE {
                    return Err(too_large(key.line));
                }
                vars.values.insert(key.string()?, value);
            }
        }
        Ok(vars)
    }
}

/// The names that `--set` can change in this file.
pub fn settable(root: &Node) -> impl Iterator<Item = &str> {
    let sections = ["vars", "matrix"].into_iter();
    let entries = sections.flat_map(|name| root.entries_under(name).unwrap_or_default());
    entries.filter_map(|(key, _)| key.written())
}

pub fn bindings(root: &Node, overrides: &Overrides) -> Result<Vec<Binding>> {
    check_names(root)?;
    let mut axes = IndexMap::new();
    for (key, values) in root.entries_under("matrix")? {
        axes.insert(key.string()?, axis(key, values)?);
    }
    let default = |name: &str| root.get("vars").and_then(|vars| vars.get(name));
    let mut base = Binding::default();
    for (name, text) in &overrides.set {
        if let Some(values) = axes.get_mut(name) {
            *values = set_axis(text, values)?;
        } else if let Some(default) = default(name) {
            let value = set_value(text, default.is_text())?;
            base.fixed.insert(name.clone(), value);
        }
    }
    let versions = overrides.kubernetes.iter().map(|&v| (v.to_string(), v));
    let versions: IndexMap<String, KubernetesVersion> = versions.collect();
    if let Some((only, &version)) = versions.first() {
        base.fixed.shift_remove(KUBERNETES);
        if versions.len() > 1 || axes.contains_key(KUBERNETES) {
            let values = versions.keys().map(|version| Node::of_text(version));
            axes.insert(KUBERNETES.into(), values.collect::<Result<_>>()?);
        } else {
            base.fixed.insert(KUBERNETES.into(), Node::of_text(only)?);
            base.kubernetes = Some(version);
        }
    }

    let walks = axes.values().map(Vec::len).fold(1, usize::saturating_mul);
    if walks > MAX_WALKS {
        let message = format!("the matrix makes more than the limit of {MAX_WALKS} walks");
        return Err(matrix_error(root, message));
    }
    let combination = |index: usize| {
        let (mut binding, mut stride) = (base.clone(), walks);
        for (name, values) in &axes {
            stride /= values.len();
            let at = index / stride % values.len();
            binding.axes.insert(name.clone(), values[at].clone());
            binding.positions.push(at);
            if name == KUBERNETES {
                binding.kubernetes = versions.get_index(at).map(|(_, &version)| version);
            }
        }
        binding
    };
    Ok((0..walks).map(combination).collect())
}

pub fn matrix_error(root: &Node, message: String) -> Error {
    Error::new(root.entry("matrix").and_then(|(key, _)| key.line), message)
}

fn check_names(root: &Node) -> Result<()> {
    let mut taken = HashMap::from(BUILT_IN.map(|name| (shell_name(name), name)));
    let vars = root.entries_under("vars")?.iter();
    for (key, _) in vars.chain(root.entries_under("matrix")?) {
        let name = key.text()?;
        let in_shell = shell_name(name);
        let message = match taken.insert(in_shell.clone(), name) {
            _ if !is_var(name) => format!(
                "`{name}` cannot name a var; start with a letter, and use letters, digits, `-` and `_`"
            ),
            _ if BUILT_IN.contains(&name) => format!("`{name}` is built in; choose another name"),
            Some(other) if other == name => format!("`{name}` is in both `vars` and `matrix`"),
            Some(other) => format!("`{other}` and `{name}` would both be ${in_shell}"),
            None => continue,
        };
        return Err(key.error(message));
    }
    Ok(())
}

fn axis(key: &Node, values: &Node) -> Result<Vec<Node>> {
    let values = values.list()?;
    if values.is_empty() {
        return Err(key.error("a matrix axis needs at least one value"));
    }
    for value in values {
        if as_text(value)?.contains("${{") {
            return Err(value.error("a matrix value cannot use `${{ }}`; a var can use the matrix"));
        }
    }
    Ok(values.to_vec())
}

/// One value, or a flow list of them.
fn set_axis(text: &str, old: &[Node]) -> Result<Vec<Node>> {
    let all_text = old.iter().all(Node::is_text);
    let value = set_value(text, false)?;
    let typed = |item: &Node| match item.written() {
        Some(text) if all_text => Node::of_text(text),
        _ => Ok(item.clone()),
    };
    match value.list() {
        Ok(items @ [_, ..]) if !old.iter().any(Node::is_list) => items.iter().map(typed).collect(),
        _ => Ok(vec![set_value(text, all_text)?]),
    }
}

fn set_value(text: &str, stays_text: bool) -> Result<Node> {
    if stays_text {
        return Node::of_text(text);
    }
    if !text.starts_with(['[', '{']) {
        return keep_spelling(&Node::new(Content::Plain(text.into()), None)?);
    }
    parse_tree(text).map_or_else(|_| Node::of_text(text), |node| keep_spelling(&node))
}

/// Turns each scalar that reading would alter, such as `1.30`, into text, and drops the lines.
fn keep_spelling(node: &Node) -> Result<Node> {
    let is_altered = |text: &str| node.plain().is_none_or(|value| *value.to_string() != *text);
    let content = match &node.content {
        Content::Plain(text) if is_altered(text) => Content::Text(text.clone()),
        other => other.map_children(keep_spelling)?,
    };
    Node::new(content, None)
}
