use serde_json::{Value, json};

use super::{Edit, Plan};

const SCHEMA: &str = "
properties:
  status: {type: object, properties: {ready: {type: boolean}}}
  spec:
    type: object
    required: [size]
    properties:
      size: {type: integer, maximum: 3}
      image: {type: string}
      paused: {type: boolean}
      podLabels: {type: object, additionalProperties: {type: string}}
      serviceLabels: {type: object, additionalProperties: {type: string}}
      backup:
        type: object
        required: [enabled]
        properties: {enabled: {type: boolean}, keep: {type: integer}}
      sidecar:
        type: object
        required: [image]
        properties: {image: {type: string}, debug: {type: boolean}}";

fn plan(schema: &str, content: &Value, only: &[&str]) -> Plan {
    let only = Vec::from_iter(only.iter().map(ToString::to_string));
    Plan::new(&serde_yaml::from_str(schema).unwrap(), content, &only)
}

fn clauses<'a>(edits: impl IntoIterator<Item = &'a Edit>, content: &Value) -> Vec<String> {
    let clause = |it: &Edit| it.clause_on(content);
    edits.into_iter().map(clause).collect()
}

#[test]
fn labels_go_first_and_together_and_no_image_is_made_up() {
    let content = json!({"spec": {"size": 3, "image": "db:1"}});
    let plan = plan(SCHEMA, &content, &[]);
    assert_eq!(
        clauses(&plan.edits, &content),
        [
            r#"spec.podLabels["kindwalk.example/f6"] was set to "set" and spec.serviceLabels["kindwalk.example/f7"] was set to "set""#,
            "spec.size was changed from 3 to 2",
            "spec.paused was set to true",
            "spec.backup.enabled was set to true",
            "spec.image was removed",
            "spec.backup.keep was set to 2",
        ]
    );
    assert_eq!(plan.fields, 9);
    let last = plan.edits[5].applied_to(&content);
    assert_eq!(last["spec"]["backup"], json!({"enabled": true, "keep": 2}));
}

#[test]
fn a_pack_is_narrowed_to_the_keys_that_showed() {
    let content = json!({"spec": {"size": 3}});
    let pack = &plan(SCHEMA, &content, &[]).edits[0];
    let key = pack.changes[1].path.name();
    let path = format!("metadata.labels[{key:?}]");
    let narrow = pack.narrowed([&*path].into_iter());
    assert_eq!(Vec::from_iter(narrow.fields()), ["spec.serviceLabels"]);
    assert_eq!(pack.narrowed(["spec.hash"].into_iter()), *pack);
}

#[test]
fn with_no_schema_the_users_values_stand_for_it() {
    let content = json!({"spec": {"sets": [{"disk": "1Gi"}], "disks": 1}});
    let plan = plan("{type: object}", &content, &["spec.sets"]);
    assert_eq!(
        clauses(&plan.edits, &content),
        [
            r#"spec.sets[0].disk was changed from "1Gi" to "2Gi""#,
            "spec.sets[0].disk was removed"
        ]
    );
    assert_eq!(
        clauses(&plan.odd_values, &content),
        [
            r#"spec.sets[0].disk was changed from "1Gi" to "odd value!""#,
            r#"spec.sets was changed from [{"disk":"1Gi"}] to []"#,
            r#"spec.sets[0].disk was changed from "1Gi" to """#,
        ]
    );
}
