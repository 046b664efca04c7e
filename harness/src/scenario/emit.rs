//! Writes YAML that every reader takes the same way.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::manifest::{plain_value, to_json};

/// JSON with its keys in the order written.
#[derive(Deserialize)]
#[serde(untagged)]
enum Ordered {
    Map(IndexMap<String, Ordered>),
    List(Vec<Ordered>),
    Scalar(Value),
}

/// Block YAML, with fields in their order, and text such as `on` or `1.30` quoted.
pub fn to_yaml(value: &impl Serialize) -> Result<String, serde_json::Error> {
    let value: Ordered = serde_json::from_str(&serde_json::to_string(value)?)?;
    Ok(lines(&value).join("\n") + "\n")
}

fn lines(value: &Ordered) -> Vec<String> {
    let mut out = Vec::new();
    match value {
        Ordered::Scalar(Value::String(text)) => out.push(scalar(text)),
        Ordered::Scalar(other) => out.push(other.to_string()),
        Ordered::List(items) if items.is_empty() => out.push("[]".into()),
        Ordered::Map(entries) if entries.is_empty() => out.push("{}".into()),
        Ordered::List(items) => {
            for (index, line) in items
                .iter()
                .flat_map(|item| lines(item).into_iter().enumerate())
            {
                out.push(format!("{} {line}", if index == 0 { '-' } else { ' ' }));
            }
        }
        Ordered::Map(entries) => {
            for (key, value) in entries {
                let is_block = match value {
                    Ordered::Map(entries) => !entries.is_empty(),
                    Ordered::List(items) => !items.is_empty(),
                    Ordered::Scalar(_) => false,
                };
                if is_block {
                    out.push(format!("{}:", scalar(key)));
                    out.extend(lines(value).iter().map(|line| format!("  {line}")));
                } else {
                    out.push(format!("{}: {}", scalar(key), lines(value).concat()));
                }
            }
        }
    }
    out
}

fn scalar(text: &str) -> String {
    let is_plain = (text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        || text.starts_with("./")
        || text.starts_with("../"))
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || " -_./:@,()*=+".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && plain_value(text).is_ok_and(|value| value.is_string());
    if is_plain {
        text.into()
    } else {
        to_json(&text.into())
    }
}
