//! Comparisons in an `if` that do not mean what they say, and would leave a step out in silence.

use std::cmp::Ordering;
use std::mem::discriminant;
use std::ops::RangeInclusive;

use serde_json::Value;

use crate::expression::{Comparison, Operator, Version};
use crate::scenario::KubernetesVersion;
use crate::scenario::plan::matrix::KUBERNETES;
use crate::scenario::plan::vars::ConditionVars;

/// The cluster's version is not known yet, so an ordering must be right for all of these.
const MINORS: RangeInclusive<u32> = 30..=60;
const PATCHES: RangeInclusive<u32> = 0..=20;

/// What is wrong with the first faulty comparison, and what to write instead.
pub fn first_fault(mut all: Vec<Comparison>, vars: &ConditionVars) -> Option<String> {
    for it in &mut all {
        if it.path.len() > 1 && it.path[0] == "vars" && !vars.values.contains_key("vars") {
            it.path.remove(0);
        }
    }
    all.iter().find_map(|it| it.fault(&all, vars))
}

impl Comparison {
    fn fault(&self, all: &[Self], vars: &ConditionVars) -> Option<String> {
        // The value on the left then only stands in for the cluster's version.
        let is_cluster = self.is_kubernetes() && !vars.values.contains_key(KUBERNETES);
        self.right.iter().find_map(|right| match self.operator {
            Operator::Equals => self
                .never_that_version(right, is_cluster)
                .or_else(|| self.never_that_type(right, all, vars)),
            Operator::StartsWith => self.never_that_prefix(right.as_str()?, is_cluster),
            _ => self.wrong_order(right, is_cluster),
        })
    }

    /// Of the left side.
    fn name(&self) -> String {
        match &self.path[..] {
            [] => self.left.to_string(),
            [name] if name.contains('-') => format!("vars[{name:?}]"),
            path => path.join("."),
        }
    }

    fn is_kubernetes(&self) -> bool {
        self.path == [KUBERNETES]
    }

    fn never_that_type(&self, right: &Value, all: &[Self], vars: &ConditionVars) -> Option<String> {
        let Self { path, left, .. } = self;
        if fits(left, right) {
            return None;
        }
        // `a in [1, "auto"]` and `a == true || a == "true"` allow for both types on purpose.
        let is_alike = spelling(left) == spelling(right);
        let is_sibling =
            |it: &&Self| std::ptr::eq(*it, self) || !path.is_empty() && it.path == *path;
        let mut others = all.iter().filter(is_sibling).flat_map(|it| &it.right);
        let allows_both = others.any(|other| match is_alike {
            true => other == left,
            false => discriminant(other) == discriminant(left),
        });
        let fits_in_another_walk = || {
            vars.in_other_walks(path)
                .any(|it| discriminant(it) == discriminant(right))
        };
        if allows_both || !is_alike && fits_in_another_walk() {
            return None;
        }
        let (name, text) = (self.name(), spelling(right));
        let advice = match (left, serde_json::from_str::<Value>(&text)) {
            (Value::String(_), _) if !right.is_array() && !right.is_object() => {
                format!("write {text:?}, or give the var a value of the other type, without quotes")
            }
            (Value::Array(_), _) => format!("write `{right} in {name}` to look for an item"),
            (Value::Number(_), _) if right.is_string() && text.contains('.') => {
                "put the var's value in quotes".into()
            }
            (_, Ok(bare)) if fits(left, &bare) => format!("write {bare}, without quotes"),
            (Value::Bool(_), _) => {
                format!("write `{name}` or `!{name}`, or put the var's value in quotes")
            }
            _ if right.is_array() => format!("write `{name} in {right}`"),
            _ => "give both sides one type".into(),
        };
        let (left, other) = (type_name(left), type_name(right));
        Some(format!(
            "`{name}` is {left} and {right} is {other}, so they are never equal; {advice}"
        ))
    }

    fn never_that_version(&self, right: &Value, is_cluster: bool) -> Option<String> {
        let written = version_spelling(right);
        if !self.is_kubernetes() {
            return None;
        }
        let Ok(wanted) = written.parse::<KubernetesVersion>() else {
            return (is_cluster && right.is_string()).then(|| {
                format!("`kubernetes` is a full version such as \"1.34.3\", so it is never {right}; for a minor, write `semver(kubernetes).minor() == 34`")
            });
        };
        let advice = match wanted.patch {
            None => format!("write `semver(kubernetes).minor() == {}`", wanted.minor),
            Some(_) => format!("write \"{wanted}\""),
        };
        if is_cluster {
            let is_possible = wanted.patch.is_some() && *right == wanted.to_string();
            return (!is_possible).then(|| {
                format!("`kubernetes` is a full version such as \"1.34.3\", so it is never {right}; {advice}")
            });
        }
        // A var may be written either way, so only two spellings of one version are wrong.
        let left = &self.left;
        let own: KubernetesVersion = left.as_str()?.parse().ok()?;
        let is_meant = (wanted.admits(own) || own.admits(wanted)) && !self.right.contains(left);
        is_meant.then(|| {
            let minor = wanted.minor;
            format!("`kubernetes` is {left}, which as text is not {right}; write {left}, or `semver(kubernetes).minor() == {minor}`")
        })
    }

    fn never_that_prefix(&self, prefix: &str, is_cluster: bool) -> Option<String> {
        let own = self.left.as_str().filter(|_| self.is_kubernetes())?;
        let meant: KubernetesVersion = prefix.trim_end_matches('.').parse().ok()?;
        let is_wrong = match is_cluster {
            true => prefix.starts_with('v'),
            false => !own.starts_with(prefix) && meant.admits(own.parse().ok()?),
        };
        is_wrong.then(|| {
            let (own, minor) = (if is_cluster { "1.34.3" } else { own }, meant.minor);
            format!("`kubernetes` is written like {own:?}, so it does not start with {prefix:?}; write `semver(kubernetes).minor() == {minor}`")
        })
    }

    fn wrong_order(&self, right: &Value, is_cluster: bool) -> Option<String> {
        let (sign, holds): (_, fn(Ordering) -> bool) = match self.operator {
            Operator::Less => ("<", Ordering::is_lt),
            Operator::LessOrEqual => ("<=", Ordering::is_le),
            Operator::Greater => (">", Ordering::is_gt),
            _ => (">=", Ordering::is_ge),
        };
        let (name, written) = (self.name(), version_spelling(right));
        let own = self.left.as_str()?;
        let advice = match written.parse::<KubernetesVersion>() {
            Ok(it) if it.patch.is_none() && self.is_kubernetes() => {
                format!("write `semver({name}).minor() {sign} {}`", it.minor)
            }
            _ => format!("write `semver({name}).compareTo(semver({written:?})) {sign} 0`"),
        };
        if right.is_number() && self.is_kubernetes() {
            return Some(format!(
                "`{name}` is text and {right} is a number; {advice}"
            ));
        }
        let right = right.as_str()?;
        let is_wrong = |own: &String| {
            let as_versions = order_of_versions(own, right);
            as_versions.is_some_and(|order| holds(order) != holds(own.as_str().cmp(right)))
        };
        let clusters =
            MINORS.flat_map(|minor| PATCHES.map(move |patch| format!("1.{minor}.{patch}")));
        let example = match is_cluster {
            true => clusters.into_iter().find(is_wrong)?,
            false => Some(own.to_owned()).filter(is_wrong)?,
        };
        let answer = holds(example.as_str().cmp(right));
        Some(format!(
            "text is ordered letter by letter, so {example:?} {sign} {right:?} is {answer}; {advice}"
        ))
    }
}

/// `1.34` stands for each of its patches, so it is neither before nor after `1.34.3`.
fn order_of_versions(a: &str, b: &str) -> Option<Ordering> {
    let order = Version::parse(a)?.cmp(&Version::parse(b)?);
    let [a, b] = [a, b].map(|it| format!("{}.", it.trim_start_matches('v')));
    let is_within =
        !(a.contains('-') || b.contains('-')) && (a.starts_with(&b) || b.starts_with(&a));
    Some(if is_within { Ordering::Equal } else { order })
}

/// Null is what a var holds until it is set, so it may be compared with anything.
fn fits(a: &Value, b: &Value) -> bool {
    discriminant(a) == discriminant(b) || a.is_null() || b.is_null()
}

fn spelling(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// CEL reads `1.30` as the number 1.3.
fn version_spelling(value: &Value) -> String {
    let number = value.as_f64().filter(|_| value.is_f64());
    number.map_or_else(|| spelling(value), |number| format!("{number:.2}"))
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "text",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}
