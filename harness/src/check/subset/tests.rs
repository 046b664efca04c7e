use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

const BUILT_IN: &str = "deployment";
const CUSTOM: &str = "widget.example.org";

fn has(kind: &str, expected: Value, actual: Value) -> bool {
    mismatches(&expected, &actual, kind).is_empty()
}

#[test]
fn every_mismatch_is_listed_by_path() {
    let actual = json!({"a": {"b": 1, "c": 2}, "list": [1, 2]});
    let expected = json!({"a": {"b": 2, "c": null, "d": null}, "list": [2, 2], "e": {"f": "x"}});
    assert_eq!(
        mismatches(&expected, &actual, BUILT_IN),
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
    assert!(has(BUILT_IN, json!([{"a": 1}, {"a": 1, "b": 1}]), actual));
}

#[test]
fn quantities_are_compared_by_value() {
    let stored = || json!({"limits": {"memory": "1Gi", "cpu": "500m", "example.org/gpu": "1"}});
    let written = json!({"limits": {"memory": "1024Mi", "cpu": 0.5, "example.org/gpu": 1}});
    assert!(has(BUILT_IN, written, stored()));
    assert!(!has(
        BUILT_IN,
        json!({"limits": {"memory": "1G"}}),
        stored()
    ));
    assert!(has(
        CUSTOM,
        json!({"size": "2048Mi"}),
        json!({"size": "2Gi"})
    ));
}

#[test]
fn text_that_looks_like_a_quantity_is_compared_as_text() {
    for (expected, actual) in [
        (
            json!({"data": {"memory": "1024Mi"}}),
            json!({"data": {"memory": "1Gi"}}),
        ),
        (
            json!({"env": [{"value": "1024Mi"}]}),
            json!({"env": [{"value": "1Gi"}]}),
        ),
        (json!({"version": "1.30"}), json!({"version": "1.3"})),
        (json!({"replicas": "1"}), json!({"replicas": 1})),
    ] {
        for kind in [BUILT_IN, CUSTOM] {
            assert!(!has(kind, expected.clone(), actual.clone()), "{expected}");
        }
    }
}

#[test]
fn what_the_server_omits_is_matched_by_its_absence() {
    let omitted = json!({"spec": {"hostNetwork": false, "nodeName": "", "volumes": []},
        "metadata": {"labels": {}}, "status": {"readyReplicas": 0}});
    assert!(has(BUILT_IN, omitted, json!({"spec": {}, "metadata": {}})));
}

#[test]
fn an_absence_that_means_something_else_does_not_match() {
    for expected in [
        json!({"allowPrivilegeEscalation": false}),
        json!({"automountServiceAccountToken": false}),
        json!({"hostNetwrok": false}),
        json!({"runAsUser": 0}),
        json!({"storageClassName": ""}),
        json!({"labels": {"a": ""}}),
        json!({"emptyDir": {}}),
    ] {
        assert!(!has(BUILT_IN, expected.clone(), json!({})), "{expected}");
    }
    assert!(!has(CUSTOM, json!({"name": ""}), json!({})));
}

#[test]
fn an_empty_list_or_map_matches_only_what_is_empty() {
    let empty = || json!({"a": [], "b": {}});
    assert!(has(BUILT_IN, empty(), empty()));
    assert_eq!(
        mismatches(&empty(), &json!({"a": [1], "b": {"c": 1}}), BUILT_IN),
        ["a is [1], not []", "b is {\"c\":1}, not {}"]
    );
}

#[test]
fn a_path_is_not_taken_for_an_absent_key() {
    let actual = || json!({"spec": {"template": {"a": 1}, "ports": [1]}});
    for expected in [
        json!({"spec.replicas": null}),
        json!({"spec": {"template.a": null}}),
        json!({"spec": {"ports[0]": null}}),
    ] {
        for kind in [BUILT_IN, CUSTOM] {
            assert!(mismatches(&expected, &actual(), kind)[0].contains("nest it"));
        }
    }
    let label = json!({"metadata": {"labels": {"example.org/a": null}}});
    assert!(has(BUILT_IN, label, actual()));
    assert!(has(CUSTOM, json!({"spec": {"log.level": null}}), actual()));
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

/// It empties nothing, since `[]` and `{}` ask for what is empty.
fn thinned(value: &Value, rng: &mut fastrand::Rng) -> Value {
    fn some_of<T>(items: impl IntoIterator<Item = T>, rng: &mut fastrand::Rng) -> Vec<T> {
        let mut items = Vec::from_iter(items);
        rng.shuffle(&mut items);
        items.truncate(rng.usize(1..=items.len().max(1)));
        items
    }

    match value {
        Value::Object(map) => some_of(map, rng)
            .into_iter()
            .map(|(key, value)| (key.clone(), thinned(value, rng)))
            .collect(),
        Value::Array(items) => some_of(items, rng)
            .into_iter()
            .map(|item| thinned(item, rng))
            .collect(),
        leaf => leaf.clone(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_part_of_a_value_matches_it_in_any_order(value in any_json(), seed: u64) {
        let part = thinned(&value, &mut fastrand::Rng::with_seed(seed));
        prop_assert_eq!(mismatches(&part, &value, BUILT_IN), Vec::<String>::new());
    }

    #[test]
    fn a_failure_always_names_a_mismatch(expected in any_json(), actual in any_json()) {
        let holds = holds(&expected, &actual, Field::root(BUILT_IN));
        prop_assert_eq!(has(BUILT_IN, expected, actual), holds);
    }

    #[test]
    fn one_item_cannot_stand_for_two(item in any_json()) {
        prop_assert!(!has(BUILT_IN, json!([item, item]), json!([item])));
    }
}
