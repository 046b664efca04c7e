//! `has`: whether an object holds an expected part.

use serde_json::Value;

use crate::model::shown;

/// One line for each path at which `actual` lacks `expected`. `hide` keeps values out of them.
pub fn mismatches(expected: &Value, actual: &Value, hide: bool) -> Vec<String> {
    let mut found = Vec::new();
    compare(expected, actual, "", hide, &mut found);
    found
}

fn compare(expected: &Value, actual: &Value, path: &str, hide: bool, found: &mut Vec<String>) {
    let words = |value: &Value| match value {
        Value::Null => "absent".to_owned(),
        _ if hide => "a hidden value".to_owned(),
        value => shown(value),
    };
    match (expected, actual) {
        _ if holds(expected, actual) => {}
        (Value::Object(fields), Value::Object(_) | Value::Null) if !fields.is_empty() => {
            for (key, value) in fields {
                let below = if path.is_empty() {
                    key.clone()
                } else {
                    format!("{path}.{key}")
                };
                compare(value, &actual[key], &below, hide, found);
            }
        }
        (Value::Array(wanted), Value::Array(items)) if wanted.len() == 1 && items.len() == 1 => {
            compare(&wanted[0], &items[0], &format!("{path}[0]"), hide, found);
        }
        (Value::Array(wanted), Value::Array(items)) => {
            for index in unmatched(wanted, items) {
                found.push(format!(
                    "{path} has no item for {}; it is {}",
                    words(&wanted[index]),
                    words(actual)
                ));
            }
        }
        _ if hide && !actual.is_null() && !expected.is_null() => found.push(format!(
            "{path} is a hidden value, and not the expected one"
        )),
        _ => found.push(format!(
            "{path} is {}, not {}",
            words(actual),
            words(expected)
        )),
    }
}

fn holds(expected: &Value, actual: &Value) -> bool {
    match (expected, actual) {
        (Value::Object(fields), Value::Null) if fields.is_empty() => false,
        (Value::Object(fields), Value::Object(_) | Value::Null) => {
            fields.iter().all(|(key, value)| holds(value, &actual[key]))
        }
        (Value::Array(wanted), Value::Array(items)) => unmatched(wanted, items).is_empty(),
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => expected == actual,
    }
}

/// The wanted items left over by a best pairing. Taking the first fit would not do: a loose item
/// could use up the only one that a strict item fits.
fn unmatched(wanted: &[Value], items: &[Value]) -> Vec<usize> {
    fn seat(
        index: usize,
        fits: &[Vec<usize>],
        seated: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        fits[index].iter().any(|&item| {
            let is_free = !std::mem::replace(&mut tried[item], true)
                && seated[item].is_none_or(|other| seat(other, fits, seated, tried));
            if is_free {
                seated[item] = Some(index);
            }
            is_free
        })
    }

    let fitting = |want| {
        (0..items.len())
            .filter(|&item| holds(want, &items[item]))
            .collect()
    };
    let fits: Vec<Vec<usize>> = wanted.iter().map(fitting).collect();
    let mut seated = vec![None; items.len()];
    (0..wanted.len())
        .filter(|&index| !seat(index, &fits, &mut seated, &mut vec![false; items.len()]))
        .collect()
}

/// `status.state: "ready"`, for each leaf.
pub fn leaves(expected: &Value, hide: bool) -> Vec<String> {
    match expected {
        Value::Object(fields) if !fields.is_empty() => {
            let below = |(key, value): (&String, &Value)| {
                let joint = if value.as_object().is_some_and(|map| !map.is_empty()) {
                    "."
                } else {
                    " "
                };
                leaves(value, hide)
                    .into_iter()
                    .map(|leaf| format!("{key}{joint}{leaf}"))
                    .collect::<Vec<_>>()
            };
            fields.iter().flat_map(below).collect()
        }
        Value::Null => vec!["absent".into()],
        _ if hide => vec!["with a hidden value".into()],
        value => vec![shown(value)],
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn every_mismatch_is_listed_by_path() {
        let actual = json!({"a": {"b": 1, "c": 2}, "list": [1, 2]});
        let expected =
            json!({"a": {"b": 2, "c": null, "d": null}, "list": [2, 2], "e": {"f": "x"}});
        assert_eq!(
            mismatches(&expected, &actual, false),
            [
                "a.b is 1, not 2",
                "a.c is 2, not absent",
                "e.f is absent, not \"x\"",
                "list has no item for 2; it is [1,2]"
            ]
        );
    }

    #[test]
    fn a_loose_item_does_not_take_a_strict_items_only_fit() {
        let actual = json!([{"a": 1, "b": 1}, {"a": 1}]);
        assert!(holds(&json!([{"a": 1}, {"a": 1, "b": 1}]), &actual));
    }

    fn any_json() -> impl Strategy<Value = Value> {
        (0..3i64)
            .prop_map(Value::from)
            .prop_recursive(3, 24, 4, |inner| {
                prop_oneof![
                    prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
                    prop::collection::btree_map("[abc]", inner, 0..3)
                        .prop_map(|map| map.into_iter().collect()),
                ]
            })
    }

    fn maybe_thinned(value: &Value, rng: &mut fastrand::Rng) -> Option<Value> {
        rng.bool().then(|| thinned(value, rng))
    }

    fn thinned(value: &Value, rng: &mut fastrand::Rng) -> Value {
        match value {
            Value::Object(map) => map
                .iter()
                .filter_map(|(k, v)| Some((k.clone(), maybe_thinned(v, rng)?)))
                .collect(),
            Value::Array(items) => {
                let mut kept: Vec<Value> =
                    items.iter().filter_map(|v| maybe_thinned(v, rng)).collect();
                rng.shuffle(&mut kept);
                kept.into()
            }
            leaf => leaf.clone(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_part_of_a_value_matches_it_in_any_order(value in any_json(), seed: u64) {
            let part = thinned(&value, &mut fastrand::Rng::with_seed(seed));
            prop_assert_eq!(mismatches(&part, &value, false), Vec::<String>::new());
        }

        #[test]
        fn a_failure_always_names_a_mismatch(expected in any_json(), actual in any_json()) {
            prop_assert_eq!(mismatches(&expected, &actual, false).is_empty(), holds(&expected, &actual));
        }

        #[test]
        fn one_item_cannot_stand_for_two(item in any_json()) {
            prop_assert!(!holds(&json!([item, item]), &json!([item])));
        }
    }
}
