//! Whether a custom resource is still waiting for the status that its CRD declares.

use serde_json::Value;

use crate::kube::{Object, Snapshot, items, text};

/// Its CRD has a status, and the object's is empty or holds only what the schema defaults.
pub fn is_unwritten(object: &Object, snapshot: &Snapshot) -> bool {
    let store = snapshot.store(object.id.kind());
    let Some(crd) = store.and_then(|it| snapshot.crd_of(&it.kind)) else {
        return false;
    };
    let versions = items(&crd.spec()["versions"]);
    let read = text(&object.body["apiVersion"]).rsplit('/').next();
    let is_declared = |version: &Value| {
        version["name"].as_str() == read
            && (schema_of(version).is_object() || version["subresources"]["status"].is_object())
    };
    // The server defaults by the version that it stores, which need not be the one that is read.
    let is_only_defaulted = |version| is_default(object.status(), schema_of(version), &Value::Null);
    versions.iter().any(is_declared) && versions.iter().any(is_only_defaulted)
}

fn schema_of(version: &Value) -> &Value {
    &version["schema"]["openAPIV3Schema"]["properties"]["status"]
}

/// `inherited` is this field's part of the default of a field above it.
fn is_default(value: &Value, schema: &Value, inherited: &Value) -> bool {
    let default = match inherited {
        Value::Null => &schema["default"],
        inherited => inherited,
    };
    match value {
        Value::Null => true,
        Value::Object(fields) => fields
            .iter()
            .all(|(key, value)| is_default(value, &schema["properties"][key], &default[key])),
        Value::Array(list) => {
            let mut pairs = list.iter().zip(items(default));
            list.len() <= items(default).len()
                && pairs.all(|(item, default)| is_default(item, &schema["items"], default))
        }
        _ => value == default || value == "",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    fn is_unwritten_under(version: &str, status: &str) -> bool {
        let now = snapshot(&format!(
            "crd/clusters.a.example.org: {{spec: {{versions: [{{name: v1, {version}}}]}}}}\n\
             cluster.a.example.org/default/one: {{status: {status}}}"
        ));
        is_unwritten(now.all("cluster.a.example.org").next().unwrap(), &now)
    }

    fn schema(status: &str) -> String {
        format!("schema: {{openAPIV3Schema: {{properties: {{status: {status}}}}}}}")
    }

    #[test]
    fn a_subresource_or_a_schema_declares_a_status() {
        for version in ["subresources: {status: {}}", &schema("{type: object}")] {
            for blank in ["null", "{}", "{conditions: [], state: '', nodes: {}}"] {
                assert!(is_unwritten_under(version, blank), "{version}: {blank}");
            }
            assert!(!is_unwritten_under(version, "{replicas: 0}"), "{version}");
        }
        assert!(!is_unwritten_under("subresources: {scale: {}}", "null"));
    }

    #[test]
    fn what_the_schema_defaults_was_not_written() {
        let version = schema(
            "{default: {phase: Active, parts: [{name: a}]}, properties: {
                size: {default: 0}, parts: {items: {properties: {up: {default: false}}}}}}",
        );
        let defaulted = "{phase: Active, size: 0, parts: [{name: a, up: false}]}";
        assert!(is_unwritten_under(&version, defaulted));
        for (default, written) in [("Active", "Running"), ("0", "1"), ("false", "true")] {
            let status = defaulted.replace(default, written);
            assert!(!is_unwritten_under(&version, &status), "{status}");
        }
    }
}
