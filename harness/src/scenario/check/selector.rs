//! Label selectors, as kubectl writes them. kube can match a selector, but not parse one.

use std::fmt;

use kube::core::{Expression, SelectorExt};

use crate::kube::{Object, text};
use crate::scenario::names::{is_label_key, is_label_value};

#[derive(Clone, Debug)]
pub struct Selector {
    /// Messages quote it as it was written.
    text: String,
    parsed: kube::core::Selector,
}

impl Selector {
    pub fn matches(&self, object: &Object) -> bool {
        self.matches_map(&object.metadata()["labels"])
    }

    pub fn matches_map(&self, labels: &serde_json::Value) -> bool {
        let labels = labels.as_object().into_iter();
        let labels = labels.flatten().map(|(k, v)| (k.clone(), text(v).into()));
        self.parsed.matches(&labels.collect())
    }
}

impl std::str::FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut in_set = false;
        let parts = text.split(|c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        });
        let parsed: Option<_> = parts.map(|part| requirement(part.trim())).collect();
        let advice = "write it like `app=web,tier in (a,b),!old`";
        Ok(Self {
            text: text.trim().into(),
            parsed: parsed.ok_or_else(|| format!("`{text}` is not a label selector; {advice}"))?,
        })
    }
}

fn requirement(text: &str) -> Option<Expression> {
    let key = |key: &str| is_label_key(key.trim()).then(|| key.trim().to_owned());
    let value = |value: &str| is_label_value(value.trim()).then(|| value.trim().to_owned());
    if let Some((head, set)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        let values = set.split(',').map(value).collect::<Option<_>>()?;
        return match head.split_whitespace().collect::<Vec<_>>()[..] {
            [name, "in"] => Some(Expression::In(key(name)?, values)),
            [name, "notin"] => Some(Expression::NotIn(key(name)?, values)),
            _ => None,
        };
    }
    if let Some((name, other)) = text.split_once("!=") {
        return Some(Expression::NotEqual(key(name)?, value(other)?));
    }
    if let Some((name, wanted)) = text.split_once("==").or_else(|| text.split_once('=')) {
        return Some(Expression::Equal(key(name)?, value(wanted)?));
    }
    match text.strip_prefix('!') {
        Some(name) => key(name).map(Expression::DoesNotExist),
        None => key(text).map(Expression::Exists),
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
