//! The matchers of checks. One that could never fail is refused.

use std::collections::BTreeMap;

use serde_json::Value;

use super::expression;
use super::fields::{Fields, not_empty, patterns};
use crate::model::IdPattern;
use crate::scenario::error::{Result, ScenarioError};
use crate::scenario::names::{is_dns_label, is_label_key, is_label_value};
use crate::scenario::node::Node;
use crate::scenario::{
    ChangesCheck, Condition, Count, ObjectMatchers, Port, Selector, TextMatchers, keys,
};

fn cannot_fail(node: &Node) -> ScenarioError {
    node.error("this is empty, so it could never fail")
}

fn filled_entries(node: &Node) -> Result<&[(Node, Node)]> {
    match node.entries()? {
        [] => Err(cannot_fail(node)),
        entries => Ok(entries),
    }
}

pub fn object(fields: &Fields) -> Result<ObjectMatchers> {
    Ok(ObjectMatchers {
        has: fields.read("has", subset)?,
        ready: fields.read("ready", Node::boolean)?,
        condition: fields.read("condition", condition)?,
        cel: fields.read("cel", expression::cel)?,
    })
}

fn subset(node: &Node) -> Result<Value> {
    filled_entries(node)?;
    node.json()
}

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

fn condition(node: &Node) -> Result<Condition> {
    let (kind, status, reason) = if node.is_map() {
        let fields = Fields::new(node, "`condition`", keys::CONDITION)?;
        let status = fields.read("status", Node::text)?;
        (
            fields.require("type", Node::text)?,
            status,
            fields.read("reason", Node::filled)?,
        )
    } else {
        let text = node.text()?;
        let (kind, status) = text.split_once('=').unzip();
        (kind.unwrap_or(text), status, None)
    };
    let status = status.map_or("True", str::trim);
    match ["True", "False", "Unknown"]
        .iter()
        .find(|known| known.eq_ignore_ascii_case(status))
    {
        Some(&status) if !kind.trim().is_empty() => Ok(Condition {
            kind: kind.trim().into(),
            status: status.into(),
            reason,
        }),
        _ => Err(node.expected("a type, with a status of `True`, `False` or `Unknown`")),
    }
}

pub fn count(node: &Node) -> Result<Count> {
    match node
        .text()?
        .parse::<Count>()
        .map_err(|cause| node.error(cause))?
    {
        Count::AtLeast(0) => Err(node.error("every count is at least 0, so this could never fail")),
        Count::FewerThan(0) => Err(node.error("no count is below 0, so this could never pass")),
        count => Ok(count),
    }
}

pub fn is_only_zero(count: Count) -> bool {
    matches!(
        count,
        Count::Exactly(0) | Count::AtMost(0) | Count::FewerThan(1)
    )
}

pub fn selector(node: &Node) -> Result<Selector> {
    let text = if node.is_map() {
        let pairs = node
            .entries()?
            .iter()
            .map(|(key, value)| Ok(format!("{}={}", label_key(key)?, label_value(value)?)));
        not_empty(node, pairs.collect::<Result<_>>()?)?.join(",")
    } else {
        node.filled()?
    };
    text.parse().map_err(|cause: String| node.error(cause))
}

pub fn labels(node: &Node) -> Result<BTreeMap<String, Option<String>>> {
    let label = |(key, value): &(Node, Node)| {
        let value = (!value.is_null()).then(|| label_value(value)).transpose()?;
        Ok((label_key(key)?, value))
    };
    filled_entries(node)?.iter().map(label).collect()
}

fn label_key(node: &Node) -> Result<String> {
    let key = Some(node.string()?).filter(|key| is_label_key(key));
    key.ok_or_else(|| node.expected("a label's whole key"))
}

fn label_value(node: &Node) -> Result<String> {
    let value = Some(node.string()?).filter(|value| is_label_value(value));
    value.ok_or_else(|| node.expected("a label's value"))
}

pub fn generations(node: &Node, globs: &[IdPattern]) -> Result<BTreeMap<String, i64>> {
    let generation = |(key, value): &(Node, Node)| match key.text()? {
        name if IdPattern::any_matches(globs, name) => {
            Ok((name.into(), value.number(1, u32::MAX.into())?))
        }
        name => Err(key.error(format!(
            "`{name}` is not among the CRDs that `crds` selects"
        ))),
    };
    filled_entries(node)?.iter().map(generation).collect()
}

pub fn text(fields: &Fields) -> Result<TextMatchers> {
    let texts = |node: &Node| {
        let texts = node.each(|item| match item.text()? {
            "" => Err(item.error("this cannot be empty")),
            text => Ok(text.to_owned()),
        })?;
        not_empty(node, texts)
    };
    Ok(TextMatchers {
        contains: fields.or_default("contains", texts)?,
        lacks: fields.or_default("lacks", texts)?,
        matches: fields.or_default("matches", |node| {
            not_empty(node, node.each(expression::regex)?)
        })?,
    })
}

pub fn output(node: &Node) -> Result<TextMatchers> {
    if !node.is_map() {
        return Err(node.expected("`{contains: …}`, `{lacks: …}` or `{matches: …}`"));
    }
    filled_entries(node)?;
    text(&Fields::new(node, "`output`", keys::OUTPUT)?)
}

pub fn changes(node: &Node) -> Result<ChangesCheck> {
    if node.written() == Some("none") {
        return Ok(ChangesCheck {
            created: Some(Vec::new()),
            changed: Some(Vec::new()),
            removed: Some(Vec::new()),
            unchanged: None,
        });
    }
    if !node.is_map() {
        return Err(node.expected("`none` or `{created, changed, removed, unchanged}`"));
    }
    filled_entries(node)?;
    let fields = Fields::new(node, "`changes`", keys::CHANGES)?;
    Ok(ChangesCheck {
        created: fields.read("created", patterns)?,
        changed: fields.read("changed", patterns)?,
        removed: fields.read("removed", patterns)?,
        unchanged: fields.read("unchanged", |node| not_empty(node, patterns(node)?))?,
    })
}

pub fn leftovers(node: &Node) -> Result<Vec<IdPattern>> {
    if node.written() == Some("none") {
        return Ok(Vec::new());
    }
    if !node.is_map() {
        return Err(node.expected("`none` or `{allow: […]}`"));
    }
    let allowed = Fields::new(node, "`leftovers`", keys::LEFTOVERS)?.require("allow", patterns)?;
    if allowed
        .iter()
        .any(|pattern| matches!(pattern.as_str(), "*" | "**" | "*/*"))
    {
        return Err(node.error("this allows everything, so it could never fail"));
    }
    Ok(allowed)
}

pub fn port(node: &Node) -> Result<Port> {
    match node.text()? {
        name if is_dns_label(name) && name.contains(char::is_alphabetic) => {
            Ok(Port::Name(name.into()))
        }
        _ => node
            .number(1, 65535)
            .map(Port::Number)
            .map_err(|_| node.expected("a port's number or name")),
    }
}

pub fn request_path(node: &Node) -> Result<String> {
    match node.text()? {
        path if path.starts_with('/') && path.parse::<http::uri::PathAndQuery>().is_ok() => {
            Ok(path.into())
        }
        _ => Err(node.expected("a URL's path such as `/healthz`")),
    }
}

pub fn method(node: &Node) -> Result<http::Method> {
    let method = node.text()?.to_ascii_uppercase().parse();
    method.map_err(|_| node.expected("an HTTP method such as `GET`"))
}
