//! `has`: whether an object holds an expected part.

use serde_json::Value;

use super::field::Field;
use crate::kube::json_excerpt;

/// One line for each path at which an object of `kind` lacks `expected`. None quotes a Secret.
pub fn mismatches(expected: &Value, actual: &Value, kind: &str) -> Vec<String> {
    let mut found = Mismatches {
        hide: kind == "secret",
        lines: Vec::new(),
    };
    found.compare(expected, actual, Field::root(kind), "");
    found.lines
}

struct Mismatches {
    hide: bool,
    lines: Vec<String>,
}

impl Mismatches {
    fn compare(&mut self, expected: &Value, actual: &Value, field: Field, path: &str) {
        match (expected, actual) {
            _ if holds(expected, actual, field) => {}
            (Value::Object(fields), Value::Object(_) | Value::Null) if !fields.is_empty() => {
                for (key, value) in fields {
                    let joint = if path.is_empty() { "" } else { "." };
                    let below = format!("{path}{joint}{key}");
                    if field.is_path(key, actual) {
                        self.lines.push(format!(
                            "`{key}` is read as one key, which names no field; nest it, as in `a: {{b: …}}`"
                        ));
                    } else {
                        self.compare(value, &actual[key], field.child(key), &below);
                    }
                }
            }
            (Value::Array(wanted), Value::Array(items))
                if wanted.len() == 1 && items.len() == 1 =>
            {
                self.compare(&wanted[0], &items[0], field, &format!("{path}[0]"));
            }
            (Value::Array(wanted), Value::Array(items)) if !wanted.is_empty() => {
                for index in unmatched(wanted, items, field) {
                    let (wanted, actual) = (self.describe(&wanted[index]), self.describe(actual));
                    let line = format!("{path} has no item for {wanted}; it is {actual}");
                    self.lines.push(line);
                }
            }
            _ if self.hide && !actual.is_null() && !expected.is_null() => self.lines.push(format!(
                "{path} is a hidden value, and not the expected one"
            )),
            _ => {
                let (actual, wanted) = (self.describe(actual), self.describe(expected));
                self.lines.push(format!("{path} is {actual}, not {wanted}"));
            }
        }
    }

    fn describe(&self, value: &Value) -> String {
        match value {
            Value::Null => "absent".to_owned(),
            _ if self.hide => "a hidden value".to_owned(),
            value => json_excerpt(value),
        }
    }
}

fn holds(expected: &Value, actual: &Value, field: Field) -> bool {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_) | Value::Null) if !fields.is_empty() => {
            fields.iter().all(|(key, value)| {
                !field.is_path(key, actual) && holds(value, &actual[key], field.child(key))
            })
        }
        (Value::Array(wanted), Value::Array(items)) if !wanted.is_empty() => {
            unmatched(wanted, items, field).is_empty()
        }
        (_, Value::Null) => expected.is_null() || field.is_omitted(expected),
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => expected == actual || field.is_same_quantity(expected, actual),
    }
}

/// The wanted items left over by a best pairing. Taking the first fit would not do: a loose item
/// could use up the only one that a strict item fits.
fn unmatched(wanted: &[Value], items: &[Value], field: Field) -> Vec<usize> {
    fn assign(
        index: usize,
        fits: &[Vec<usize>],
        assigned: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        fits[index].iter().any(|&item| {
            let is_free = !std::mem::replace(&mut tried[item], true)
                && assigned[item].is_none_or(|other| assign(other, fits, assigned, tried));
            if is_free {
                assigned[item] = Some(index);
            }
            is_free
        })
    }

    let fitting = |want| (0..items.len()).filter(move |&item| holds(want, &items[item], field));
    let fits: Vec<Vec<usize>> = wanted.iter().map(|want| fitting(want).collect()).collect();
    let mut assigned = vec![None; items.len()];
    (0..wanted.len())
        .filter(|&index| !assign(index, &fits, &mut assigned, &mut vec![false; items.len()]))
        .collect()
}

/// `status.state: "ready"`, for each leaf.
pub fn leaves(expected: &Value, hide: bool) -> Vec<String> {
    match expected {
        Value::Object(fields) if !fields.is_empty() => {
            let mut lines = Vec::new();
            for (key, value) in fields {
                let has_fields = value.as_object().is_some_and(|map| !map.is_empty());
                let joint = if has_fields { "." } else { " " };
                let below = leaves(value, hide).into_iter();
                lines.extend(below.map(|leaf| format!("{key}{joint}{leaf}")));
            }
            lines
        }
        Value::Null => vec!["absent".into()],
        _ if hide => vec!["with a hidden value".into()],
        value if has_a_choice_of_order(value) => {
            vec![format!("{} (list items in any order)", json_excerpt(value))]
        }
        value => vec![json_excerpt(value)],
    }
}

fn has_a_choice_of_order(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.len() > 1 || items.iter().any(has_a_choice_of_order),
        Value::Object(fields) => fields.values().any(has_a_choice_of_order),
        _ => false,
    }
}

#[cfg(test)]
mod tests;
