//! The `patches` of a Flux Kustomization, as Kustomize applies them to custom resources.

use regex::Regex;
use serde_json::Value;

use crate::kube::text;
use crate::platform::manifests::Manifest;
use crate::scenario::Selector;
use crate::yaml;

/// `entry` is an item of `patches`. Returns whether it is for the manifest, or why it does not apply.
pub fn apply(entry: &Value, manifest: &mut Manifest) -> Result<bool, String> {
    let mut patch = yaml::one_value(text(&entry["patch"]).as_bytes())?;
    let is_for_it = match &entry["target"] {
        Value::Null => {
            let named = Manifest {
                place: manifest.place.clone(),
                body: patch.clone(),
            };
            patch["kind"] == manifest.body["kind"] && manifest.is_named(&named.name())
        }
        target => selects(target, manifest)?,
    };
    match &mut patch {
        _ if !is_for_it => return Ok(false),
        Value::Array(_) => {
            let operations: json_patch::Patch =
                serde_json::from_value(patch).map_err(|it| it.to_string())?;
            json_patch::patch(&mut manifest.body, &operations).map_err(|it| it.to_string())?;
        }
        Value::Object(fields) if fields.get("$patch").is_some_and(|it| it == "delete") => {
            manifest.body = Value::Null
        }
        Value::Object(fields) => {
            // These only say which object is meant.
            fields.retain(|key, _| !["apiVersion", "kind"].contains(&&**key));
            if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
                metadata.retain(|key, _| !["name", "namespace"].contains(&&**key));
            }
            if patch.to_string().contains("\"$patch\"") {
                return Err("it has a `$patch` directive".into());
            }
            json_patch::merge(&mut manifest.body, &patch);
        }
        _ => return Err("it is neither a map nor a list".into()),
    }
    Ok(true)
}

fn selects(target: &Value, manifest: &Manifest) -> Result<bool, String> {
    let (body, name) = (&manifest.body, manifest.name());
    let (group, version) = text(&body["apiVersion"])
        .rsplit_once('/')
        .unwrap_or(("", text(&body["apiVersion"])));
    let mut is_selected = true;
    for (key, own) in [
        ("group", group),
        ("version", version),
        ("kind", text(&body["kind"])),
        ("name", &name.name),
        ("namespace", &name.namespace),
    ] {
        if let Some(pattern) = target[key].as_str().filter(|it| !it.is_empty()) {
            is_selected &= Regex::new(&format!("^(?:{pattern})$"))
                .map_err(|it| it.to_string())?
                .is_match(own);
        }
    }
    for (key, field) in [
        ("labelSelector", "labels"),
        ("annotationSelector", "annotations"),
    ] {
        if let Some(selector) = target[key]
            .as_str()
            .filter(|it| is_selected && !it.is_empty())
        {
            is_selected &= selector
                .parse::<Selector>()?
                .matches_map(&body["metadata"][field]);
        }
    }
    Ok(is_selected)
}
