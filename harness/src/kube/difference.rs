//! Where two JSON values differ.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;

use super::FieldChange;

const MAX_EXCERPT_BYTES: usize = 160;

#[derive(Clone, Debug, PartialEq)]
pub struct Difference<'a> {
    pub path: Vec<Segment<'a>>,
    pub before: Option<&'a Value>,
    pub after: Option<&'a Value>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Segment<'a> {
    Key(&'a str),
    Index(usize),
}

pub fn differences<'a>(before: &'a Value, after: &'a Value) -> Vec<Difference<'a>> {
    let mut found = Vec::new();
    collect(Some(before), Some(after), &mut Vec::new(), &mut found);
    found
}

fn collect<'a>(
    before: Option<&'a Value>,
    after: Option<&'a Value>,
    path: &mut Vec<Segment<'a>>,
    found: &mut Vec<Difference<'a>>,
) {
    let mut descend = |segment, before, after| {
        path.push(segment);
        collect(before, after, path, found);
        path.pop();
    };
    match (before, after) {
        _ if before == after => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                descend(Segment::Key(key), old.get(key), new.get(key));
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            for index in 0..old.len().max(new.len()) {
                descend(Segment::Index(index), old.get(index), new.get(index));
            }
        }
        _ => found.push(Difference {
            path: path.clone(),
            before,
            after,
        }),
    }
}

/// Compact JSON, truncated when long. It ends between words, since half a secret escapes masking.
pub fn json_excerpt(value: &Value) -> String {
    let mut json = value.to_string();
    if json.len() > MAX_EXCERPT_BYTES {
        json.truncate(json.floor_char_boundary(MAX_EXCERPT_BYTES));
        json.truncate(json.rfind([' ', '"', ',']).map_or(0, |at| at + 1));
        json.push_str("...");
    }
    json
}

impl<'a> Difference<'a> {
    /// `spec.versions[0].name`, `metadata.labels["example.org/a"]`.
    pub fn path(&self) -> String {
        let mut path = String::new();
        for segment in &self.path {
            let _ = match segment {
                Segment::Index(index) => write!(path, "[{index}]"),
                Segment::Key(key) if key.contains(['.', '/']) => write!(path, "[{key:?}]"),
                Segment::Key(key) if path.is_empty() => write!(path, "{key}"),
                Segment::Key(key) => write!(path, ".{key}"),
            };
        }
        path
    }

    /// The path as far as its first list.
    pub fn keys(&self) -> Vec<&'a str> {
        let key = |segment: &Segment<'a>| match segment {
            Segment::Key(key) => Some(*key),
            Segment::Index(_) => None,
        };
        self.path.iter().map_while(key).collect()
    }

    pub fn is_in_status(&self) -> bool {
        self.path.first() == Some(&Segment::Key("status"))
    }

    /// Whether the field of a CRD only changes what people are shown.
    pub fn is_documentation(&self) -> bool {
        let is_text = |value: Option<&Value>| value.is_none_or(Value::is_string);
        let is_description = self.path.last() == Some(&Segment::Key("description"));
        let column = Segment::Key("additionalPrinterColumns");
        is_description && is_text(self.before) && is_text(self.after) || self.path.contains(&column)
    }

    pub fn to_field_change(&self) -> FieldChange {
        FieldChange {
            path: self.path(),
            before: self.before.map(json_excerpt),
            after: self.after.map(json_excerpt),
        }
    }

    pub fn describe(&self, before: &str, after: &str) -> String {
        self.to_field_change().describe(before, after)
    }
}
