//! Which parts of an event are masked.

use std::ops::BitOr;

use serde_json::{Map, Value};

use super::find::is_telling;
use super::{MASK, Redactor};

/// Keys of an event that hold IDs, or words that kindwalk chose and readers parse.
#[rustfmt::skip]
const STRUCTURAL_KEYS: &[&str] = &[
    "at", "event", "status", "truth", "rule", "severity", "failOn", "provider", "change", "via", "phase", "outcome",
    "work", "verb", "section", "exit", "id", "stableId", "subjects", "hook", "kind", "compared",
];

impl Redactor {
    /// Masks every piece of free text in an event. Returns whether that changed any.
    pub fn mask_event(&mut self, event: &mut Value) -> bool {
        let mut is_changed = false;
        match event {
            Value::String(text) => is_changed = std::mem::replace(text, self.mask(text)) != *text,
            Value::Array(items) => {
                for item in items {
                    is_changed |= self.mask_event(item);
                }
            }
            Value::Object(fields) => {
                is_changed = self.mask_field_change(fields);
                for (key, value) in fields {
                    is_changed |= match key.as_str() {
                        "values" => self.mask_values(key, value),
                        key => !STRUCTURAL_KEYS.contains(&key) && self.mask_event(value),
                    };
                }
            }
            _ => {}
        }
        is_changed
    }

    /// Helm values, where a secret may be a number, and stand under any key. Returns whether any changed.
    pub fn mask_values(&mut self, key: &str, values: &mut Value) -> bool {
        let text = match values {
            Value::Array(items) => {
                let masked = items.iter_mut().map(|it| self.mask_values(key, it));
                return masked.fold(false, BitOr::bitor);
            }
            Value::Object(fields) => {
                let masked = fields.iter_mut().map(|(key, it)| self.mask_values(key, it));
                return masked.fold(false, BitOr::bitor);
            }
            Value::Null | Value::Bool(_) => return false,
            Value::String(text) => text.clone(),
            Value::Number(number) => number.to_string(),
        };
        let masked = match (key == "value" || is_telling(key)) && self.words.contains(&text) {
            true => MASK.to_owned(),
            false => self.mask(&text),
        };
        let is_changed = masked != text;
        if is_changed {
            *values = masked.into();
        }
        is_changed
    }

    /// A changed field has its key apart from its values, and a variable's `value` has none at all.
    fn mask_field_change(&self, change: &mut Map<String, Value>) -> bool {
        let path = change.get("path").and_then(Value::as_str);
        if !path.is_some_and(|path| path.ends_with("].value") || is_telling(path)) {
            return false;
        }
        let is_word = |text: &str| self.words.contains(text.trim_matches('"'));
        let mut is_changed = false;
        for side in ["before", "after"] {
            if let Some(Value::String(text)) = change.get_mut(side)
                && is_word(text)
            {
                (*text, is_changed) = (format!("\"{MASK}\""), true);
            }
        }
        is_changed
    }
}
