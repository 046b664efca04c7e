//! Label selectors, as kubectl writes them.

use std::fmt;

use super::names::{is_label_key, is_label_value};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    text: String,
    requirements: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Requirement {
    In(String, Vec<String>),
    NotIn(String, Vec<String>),
    Exists(String),
    Absent(String),
}

impl Selector {
    /// `label` gives the value of one of the object's labels.
    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        let among = |key: &str, values: &[String]| {
            label(key).is_some_and(|v| values.iter().any(|x| x == v))
        };
        self.requirements
            .iter()
            .all(|requirement| match requirement {
                Requirement::In(key, values) => among(key, values),
                Requirement::NotIn(key, values) => !among(key, values),
                Requirement::Exists(key) => label(key).is_some(),
                Requirement::Absent(key) => label(key).is_none(),
            })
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
        let requirements = parts.map(|part| {
            requirement(part.trim()).ok_or_else(|| {
                format!(
                    "`{text}` is not a label selector; write it like `app=web,tier in (a,b),!old`"
                )
            })
        });
        Ok(Self {
            text: text.trim().into(),
            requirements: requirements.collect::<Result<_, _>>()?,
        })
    }
}

fn requirement(text: &str) -> Option<Requirement> {
    let key = |key: &str| is_label_key(key.trim()).then(|| key.trim().to_owned());
    let value = |value: &str| is_label_value(value.trim()).then(|| value.trim().to_owned());
    if let Some((head, set)) = text.strip_suffix(')').and_then(|text| text.split_once('(')) {
        let values = set.split(',').map(value).collect::<Option<_>>()?;
        return match head.split_whitespace().collect::<Vec<_>>()[..] {
            [name, "in"] => Some(Requirement::In(key(name)?, values)),
            [name, "notin"] => Some(Requirement::NotIn(key(name)?, values)),
            _ => None,
        };
    }
    if let Some((name, other)) = text.split_once("!=") {
        return Some(Requirement::NotIn(key(name)?, vec![value(other)?]));
    }
    if let Some((name, wanted)) = text.split_once("==").or_else(|| text.split_once('=')) {
        return Some(Requirement::In(key(name)?, vec![value(wanted)?]));
    }
    match text.strip_prefix('!') {
        Some(name) => key(name).map(Requirement::Absent),
        None => key(text).map(Requirement::Exists),
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
