//! What a field's name says of it.

use regex::regex;
use serde_json::{Value, json};

use crate::kube::items;

pub const WORD: &str = "kindwalk";

/// Whether a map of this name holds labels or annotations.
pub fn is_metadata(name: &str) -> bool {
    regex!(r"(?i)(labels|annotations)$").is_match(name) && !selects(name)
}

pub fn selects(name: &str) -> bool {
    regex!(r"(?i)selector|^match").is_match(name)
}

/// A made-up value there would be pulled or called.
pub fn names_something_outside(name: &str) -> bool {
    regex!(r"(?i)image$|images$|version|tag$|repo|registry|url|uri$|host|endpoint|address|server")
        .is_match(name)
}

/// For a field that is only set since the schema requires it.
pub fn least(name: &str, schema: &Value) -> Option<Value> {
    let given = schema.get("default").or(items(&schema["enum"]).first());
    given.cloned().or_else(|| match schema["type"].as_str()? {
        // The field that is tried has no effect in a part that is switched off.
        "boolean" => Some(name.starts_with("enable").into()),
        "integer" | "number" => Some(schema["minimum"].as_i64().unwrap_or_default().max(1).into()),
        "string" if !names_something_outside(name) => Some(WORD.into()),
        "object" if schema["required"].is_null() => Some(json!({})),
        _ => None,
    })
}
