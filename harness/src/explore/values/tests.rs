use serde_json::{Value, json};

use super::*;
use crate::explore::tests::{configuration, key};

#[test]
fn maps_merge_lists_are_replaced_and_null_deletes() {
    let mut values = json!({"map": {"a": 1, "b": 2}, "list": [1, 2], "gone": 1, "text": "a"});
    merge(
        &mut values,
        &json!({"map": {"b": 3}, "list": [3], "gone": null, "text": {"a": 1}}),
    );
    assert_eq!(
        values,
        json!({"map": {"a": 1, "b": 3}, "list": [3], "text": {"a": 1}})
    );
}

#[test]
fn a_template_finds_what_merging_would_give() {
    let base = json!({"a": {"b": 1, "c": {"d": 2}}, "list": [{"x": 1}], "empty": {}});
    for settings in [
        json!({}),
        json!({"a.b": 5}),
        json!({"a.b": null}),
        json!({"a": {"c": {"e": 3}}}),
        json!({"a.b": false, "a.c.d": "x"}),
        json!({"a.c": "text"}),
        json!({"list": [{"y": 2}], "empty": {"k": "v"}}),
    ] {
        let (configuration, mut merged) = (configuration(settings.clone()), base.clone());
        merge(&mut merged, &configuration.values().into());
        for name in [
            "a", "a.b", "a.c", "a.c.d", "a.c.e", "list.*.x", "list.*.y", "empty.*", "none",
        ] {
            let found = configuration.value(&key(name), &base);
            assert_eq!(
                found.as_deref(),
                key(name).get(&merged),
                "{name} with {settings}"
            );
        }
    }
}

#[test]
fn a_flag_keeps_the_type_of_its_value() {
    let flag = |setting: Setting| setting.flag(&key("a.b")).join(" ");
    for (value, expected) in [
        (json!("web"), "--set a.b=web"),
        (json!(true), "--set a.b=true"),
        (Value::Null, "--set a.b=null"),
        (json!("True"), r#"--set-json a.b="True""#),
        (json!("80"), r#"--set-json a.b="80""#),
        (json!("a,b"), r#"--set-json a.b="a,b""#),
        (json!(""), r#"--set-json a.b="""#),
        (json!(3), "--set-json a.b=3"),
        (json!([{"c": 1}]), r#"--set-json a.b=[{"c":1}]"#),
    ] {
        assert_eq!(flag(Setting::new(value, Trust::Offered)), expected);
    }
    let integer = Setting {
        is_integer: true,
        ..Setting::new(3, Trust::Offered)
    };
    assert_eq!(flag(integer), "--set a.b=3");
    assert_eq!(
        key("labels").field("example.org/a,b").escaped(),
        r"labels.example\.org/a\,b"
    );
}

#[test]
fn two_configurations_join_unless_they_disagree() {
    let own = configuration(json!({"a.b": 1}));
    let joined = |other| own.with(&configuration(other));
    let both = joined(json!({"a.b": 1, "a.c": 2})).unwrap();
    assert_eq!(Value::from(both.values()), json!({"a": {"b": 1, "c": 2}}));
    assert!(both.includes(&own) && !own.includes(&both));
    assert_eq!(both.without(&[Part::Setting(key("a.c"))]), own);
    assert_eq!(joined(json!({"a.b": 2})), None);
    assert_eq!(joined(json!({"a": {"c": 2}})), None);
}

#[test]
fn an_item_stands_for_any_entry() {
    let name = key("hosts.*.name");
    assert_eq!(
        (name.to_string(), name.settable()),
        ("hosts[].name".into(), key("hosts"))
    );
    assert!(name.overlaps(&key("hosts.web")) && !name.overlaps(&key("hosts.web.port")));
    let mut values = json!({"hosts": [{}, {"name": "b"}]});
    nested(&mut values, name.segments(), &json!("a"));
    assert_eq!(values, json!({"hosts": [{"name": "a"}, {"name": "a"}]}));
}

#[test]
fn a_list_and_an_empty_map_are_leaves() {
    let values = json!({"a": {"b": [{"c": 1}], "d": {}}});
    let found = leaves(&Key::default(), &values).into_iter();
    assert_eq!(
        Vec::from_iter(found.map(|it| it.0.to_string())),
        ["a.b", "a.d"]
    );
}
