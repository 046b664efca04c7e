//! Every later release can read all that an earlier one stored.

use std::path::Path;

use serde_json::Value;

use crate::report::{Walk, result_json};

const EVENTS_V1: &str = include_str!("../../samples/events-v1.jsonl");
const RESULT_V1: &str = include_str!("../../samples/result-v1.json");

/// Later releases may add fields, and must lose none.
fn is_within(stored: &Value, now: &Value) -> bool {
    match (stored, now) {
        (Value::Object(stored), _) => stored
            .iter()
            .all(|(key, value)| is_within(value, &now[key])),
        (Value::Array(stored), Value::Array(now)) => {
            stored.len() == now.len() && stored.iter().zip(now).all(|(a, b)| is_within(a, b))
        }
        _ => stored == now,
    }
}

#[test]
fn a_record_of_format_1_reads_whole_and_gives_the_same_result() {
    let entries = super::parse(EVENTS_V1.as_bytes(), Path::new("sample")).unwrap();
    assert_eq!(entries.len(), EVENTS_V1.lines().count());
    for (line, entry) in EVENTS_V1.lines().zip(&entries) {
        assert!(
            is_within(
                &serde_json::from_str(line).unwrap(),
                &serde_json::to_value(entry).unwrap()
            ),
            "{line}"
        );
    }
    let result = result_json(&Walk::from_entries(&entries).unwrap());
    assert!(
        is_within(
            &serde_json::from_str(RESULT_V1).unwrap(),
            &serde_json::from_str(&result).unwrap()
        ),
        "{result}"
    );
}
