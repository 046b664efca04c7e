//! When a part of a template runs.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

use crate::explore::values::{Circumstance, Configuration, Key, is_truthy};

/// Conditions share their parts, so a few helpers could make one that takes for ever to evaluate.
const MAX_SIZE: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Known(bool),
    Unknown,
    Is(Key, Test),
    Under(Circumstance),
    Not(Arc<Condition>),
    /// With the number of conditions in it, at any depth.
    All(Arc<[Condition]>, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    Truthy,
    Present,
    Equals(Value),
    /// Go's name for it, such as `slice`.
    Kind(&'static str),
    Above(f64),
}

pub const ALWAYS: Condition = Condition::Known(true);
pub const NEVER: Condition = Condition::Known(false);

impl Condition {
    pub fn not(&self) -> Self {
        match self {
            Self::Known(it) => Self::Known(!it),
            Self::Unknown => Self::Unknown,
            Self::Not(inner) => (**inner).clone(),
            other => Self::Not(other.clone().into()),
        }
    }

    pub fn and(&self, other: &Self) -> Self {
        Self::all([self.clone(), other.clone()])
    }

    pub fn all(conditions: impl IntoIterator<Item = Self>) -> Self {
        let (mut parts, mut size) = (Vec::new(), 1);
        for condition in conditions {
            let condition = match condition {
                Self::Known(true) => continue,
                Self::Known(false) => return NEVER,
                _ if size + condition.size() > MAX_SIZE => Self::Unknown,
                other => other,
            };
            if parts.last() != Some(&condition) {
                size += condition.size();
                parts.push(condition);
            }
        }
        match parts.len() {
            0 => ALWAYS,
            1 => parts.remove(0),
            _ => Self::All(parts.into(), size),
        }
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        Self::all(conditions.into_iter().map(|it| it.not())).not()
    }

    fn size(&self) -> usize {
        match self {
            Self::Not(inner) => inner.size(),
            Self::All(_, size) => *size,
            _ => 1,
        }
    }

    /// `None` if that cannot be told without running the template.
    pub fn holds(&self, configuration: &Configuration, base: &Value) -> Option<bool> {
        match self {
            Self::Known(it) => Some(*it),
            Self::Unknown => None,
            Self::Is(key, test) => {
                let is_integer = configuration
                    .settings
                    .get(key)
                    .is_some_and(|it| it.is_integer);
                Some(test.passes(configuration.outline(key, base).as_deref(), is_integer))
            }
            Self::Under(circumstance) => Some(configuration.has(circumstance)),
            Self::Not(inner) => inner.holds(configuration, base).map(|it| !it),
            Self::All(parts, _) => {
                let mut answer = Some(true);
                for part in parts.iter() {
                    match part.holds(configuration, base) {
                        Some(false) => return Some(false),
                        other => answer = answer.and(other),
                    }
                }
                answer
            }
        }
    }

    /// Those that could change its answer.
    pub fn keys(&self) -> impl Iterator<Item = &Key> {
        self.atoms().into_iter().filter_map(|it| match it {
            Self::Is(key, _) => Some(key),
            _ => None,
        })
    }

    /// Each `Is` and `Under` in it.
    pub fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::Known(_) | Self::Unknown => Vec::new(),
            Self::Is(..) | Self::Under(_) => vec![self],
            Self::Not(inner) => inner.atoms(),
            Self::All(parts, _) => parts.iter().flat_map(Self::atoms).collect(),
        }
    }
}

impl Test {
    pub fn passes(&self, value: Option<&Value>, is_integer: bool) -> bool {
        let found = value.unwrap_or(&Value::Null);
        match self {
            Self::Truthy => is_truthy(found),
            Self::Present => value.is_some(),
            // Charts compare after `toString` or `int` as often as not.
            Self::Equals(wanted) => printed(found) == printed(wanted),
            Self::Kind(kind) => *kind == kind_of(found, is_integer),
            Self::Above(limit) => found.as_f64().unwrap_or_default() > *limit,
        }
    }
}

pub fn kind_of(value: &Value, is_integer: bool) -> &'static str {
    match value {
        Value::Null => "invalid",
        Value::Bool(_) => "bool",
        Value::Number(_) if is_integer => "int64",
        Value::Number(_) => "float64",
        Value::String(_) => "string",
        Value::Array(_) => "slice",
        Value::Object(_) => "map",
    }
}

/// A scalar as a template prints it.
pub fn printed(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "".into(),
        other => other.to_string().into(),
    }
}
