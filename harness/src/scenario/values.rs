//! The formats of values that several parts of a scenario have.

use std::fmt::Display;
use std::time::Duration;

use serde_json::{Map, Value, json};

pub use super::check::id_pattern::id_pattern;
use super::define::*;
use crate::finding::rule_ids;
use crate::kube::HookPhase;
use crate::record::RuleId;

/// Helm values.
pub type Values = Map<String, Value>;

pub fn values() -> Format<Values> {
    Format::new(map_form(&[json!({})]), |node, _| match node.json()? {
        Value::Object(values) => Ok(values),
        Value::Null => Ok(Values::new()),
        _ => Err(node.expected("a map")),
    })
}

pub fn duration() -> Format<Duration> {
    Format {
        forms: vec![json!({"type": "string", "pattern": "^([0-9.]+ *[a-zµ]+ *)+$"})],
        read: Box::new(|node, _| read_duration(node)),
        write: Box::new(|&length| humantime::format_duration(length).to_string().into()),
    }
}

/// Bounded, so that adding it to the present time cannot overflow.
pub fn read_duration(node: &Node) -> Result<Duration> {
    const MAX: Duration = Duration::from_secs(7 * 24 * 3600);
    match node.written().map(humantime::parse_duration) {
        Some(Ok(length)) if length > MAX => Err(node.error("a duration can be 7 days at most")),
        Some(Ok(length)) => Ok(length),
        _ => Err(node.expected("a duration such as `500ms`, `90s` or `2m`")),
    }
}

pub fn positive_duration() -> Format<Duration> {
    duration().wrap(|node, context, read| match read(node, context)? {
        Duration::ZERO => Err(node.expected("a duration above zero")),
        length => Ok(length),
    })
}

/// Text that YAML would not read as a number, or nothing.
pub fn version<T: Display + 'static>(read: fn(&Node) -> Result<T>) -> Format<Option<T>> {
    let mut format = text(read).nullable();
    format.forms = vec![json!({"type": ["string", "null"]})];
    format.wrap(|node, context, read| match (node.plain(), node.written()) {
        (Some(Value::Number(number)), Some(text)) => Err(node.error(format!(
            "a version is text, but YAML reads {text} as the number {number}; quote it: \"{text}\""
        ))),
        _ => read(node, context),
    })
}

/// A key of `packages`.
pub fn package_key() -> Format<String> {
    Format::new(text_form(), |node, context| match node.text()? {
        key if context.packages.contains_key(key) => Ok(key.into()),
        key => Err(node.error(unknown("package", key, context.packages.keys()))),
    })
}

pub fn hook_phase() -> Format<HookPhase> {
    let format = variant("hook phase");
    // serde also knows Helm's older name for a phase.
    format.wrap(|node, context, read| {
        match serde_json::from_value::<HookPhase>(node.text()?.into()) {
            Ok(phase) if phase.is_helms() => Ok(phase),
            _ => read(node, context),
        }
    })
}

pub fn rule_id() -> Format<RuleId> {
    choice("rule", rule_ids().map(Into::into).collect())
}

/// Reads text with the type's `FromStr`, whose errors are whole messages.
pub fn parsed<T: std::str::FromStr<Err = String>>(node: &Node) -> Result<T> {
    node.text()?.parse().map_err(|cause| node.error(cause))
}

pub fn shell(node: &Node) -> Result<String> {
    if node.from_var {
        return Err(node.error(
            "`${{ name }}` is not allowed in a shell command, where a value could become code; \
             write \"$VAR_NAME\"",
        ));
    }
    node.non_blank()
}

/// Text that becomes one argument of a command.
pub fn argument(node: &Node) -> Result<String> {
    match node.non_blank()? {
        text if text.starts_with('-') => Err(node.error(format!(
            "`{text}` cannot start with `-`, since a command would take it for a flag"
        ))),
        text => Ok(text),
    }
}

pub fn namespace(node: &Node) -> Result<String> {
    let rule = "63 lower-case letters, digits and `-`";
    name(node, "namespace", is_dns_label, rule)
}

/// The name of a package or a tag.
pub fn simple_name(node: &Node, what: &str) -> Result<String> {
    name(node, what, is_key, "63 letters, digits, `-`, `_` and `.`")
}

pub fn name(node: &Node, what: &str, is_valid: fn(&str) -> bool, rule: &str) -> Result<String> {
    match node.text()? {
        name if is_valid(name) => Ok(name.into()),
        name => Err(node.error(format!("`{name}` cannot name a {what}; use up to {rule}"))),
    }
}

/// The text if it passes `is_valid`, else an error that says what was `expected`.
pub fn valid(node: &Node, expected: &str, is_valid: impl Fn(&str) -> bool) -> Result<String> {
    let text = Some(node.string()?).filter(|text| is_valid(text));
    text.ok_or_else(|| node.expected(expected))
}
