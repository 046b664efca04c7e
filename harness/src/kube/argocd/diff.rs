//! Argo CD's diff right after a sync, when the last applied manifest is the rendered one.
//!
//! It then comes down to this: each rendered field must be in the live object, which may have more.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;

use super::ignored::IgnoredDifferences;
use crate::kube::manager::FIELD_MANAGER;
use crate::kube::{Difference, Kind, Object, Quantity, Segment, api_group, json_excerpt, text};

/// The lists of Kubernetes' own kinds that are merged item by item, with the field that tells items apart.
const MERGED_LISTS: [(&str, &[&str]); 16] = [
    ("containers", &["name"]),
    ("initContainers", &["name"]),
    ("env", &["name"]),
    ("volumes", &["name"]),
    ("imagePullSecrets", &["name"]),
    ("secrets", &["name"]),
    ("webhooks", &["name"]),
    ("matchConditions", &["name"]),
    ("resourceClaims", &["name"]),
    ("schedulingGates", &["name"]),
    ("ports", &["containerPort", "port"]),
    ("volumeMounts", &["mountPath"]),
    ("volumeDevices", &["devicePath"]),
    ("hostAliases", &["ip"]),
    ("topologySpreadConstraints", &["topologyKey"]),
    ("finalizers", &[]),
];

/// A rendered field that the live object does not have like that.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    pub path: String,
    pub kind: DriftKind,
    /// As JSON. Neither is given for a Secret.
    pub rendered: Option<String>,
    pub live: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DriftKind {
    /// By this field manager.
    Overwritten(String),
    /// While it was applied, so by the API server or by a mutating webhook.
    Rewritten,
    Dropped,
}

/// Nothing if the two are of different API versions, whose fields cannot be compared.
pub fn drifts(manifest: &Object, live: &Object, ignored: &[IgnoredDifferences]) -> Vec<Drift> {
    let version = text(&manifest.body["apiVersion"]);
    if live.body["apiVersion"] != version {
        return Vec::new();
    }
    let group = api_group(&manifest.body);
    let rendered = normalized(manifest);
    let mut comparison = Comparison {
        // Argo CD has no Go types for these two.
        is_typed: Kind::is_built_in(group) && !matches!(live.id.kind(), "crd" | "apiservice"),
        path: Vec::new(),
        found: Vec::new(),
    };
    comparison.compare(&rendered, Some(&live.body));
    let managers = live.managers_of(&comparison.found);
    let drift = |(field, manager): (&Difference, Option<&str>)| {
        let manager = manager.filter(|it| field.after.is_some() && *it != FIELD_MANAGER);
        // A Go type cannot tell most empty values from none, so the server fills in its default.
        let is_default =
            comparison.is_typed && field.before.is_some_and(is_empty) && manager.is_none();
        let is_ignored = ignored
            .iter()
            .any(|it| it.covers(live, &field.path, manager));
        let shown = |value: Option<&Value>| {
            value
                .filter(|_| live.id.kind() != "secret")
                .map(json_excerpt)
        };
        (!is_default && !is_ignored).then(|| Drift {
            path: field.path(),
            kind: match (manager, field.after) {
                (Some(manager), _) => DriftKind::Overwritten(manager.into()),
                (None, Some(_)) => DriftKind::Rewritten,
                (None, None) => DriftKind::Dropped,
            },
            rendered: shown(field.before),
            live: shown(field.after),
        })
    };
    comparison
        .found
        .iter()
        .zip(managers)
        .filter_map(drift)
        .collect()
}

/// Without what Argo CD does not compare, and with a Secret's `stringData` in its `data`.
fn normalized(manifest: &Object) -> Value {
    let mut body = manifest.body.clone();
    let Some(fields) = body.as_object_mut() else {
        return body;
    };
    fields.remove("status");
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        metadata.remove("namespace");
        metadata.remove("creationTimestamp");
        metadata.retain(|key, value| key != "annotations" || !is_empty(value));
    }
    if manifest.id.kind() == "secret" {
        let plain = fields.remove("stringData").unwrap_or_default();
        let mut data = fields
            .get("data")
            .and_then(Value::as_object)
            .cloned()
            .unwrap_or_default();
        // Go's decoder skips line ends.
        data.values_mut()
            .for_each(|it| *it = text(it).replace(['\n', '\r'], "").into());
        for (key, value) in plain.as_object().into_iter().flatten() {
            data.insert(key.clone(), STANDARD.encode(text(value)).into());
        }
        fields.insert("data".into(), data.into());
    }
    body
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(it) => !it,
        Value::Number(it) => it.as_f64() == Some(0.0),
        Value::String(it) => it.is_empty(),
        Value::Array(it) => it.is_empty(),
        Value::Object(it) => it.values().all(is_empty),
    }
}

struct Comparison<'a> {
    /// Both sides pass through the kind's Go type first.
    is_typed: bool,
    /// In the live object.
    path: Vec<Segment<'a>>,
    found: Vec<Difference<'a>>,
}

impl<'a> Comparison<'a> {
    fn compare(&mut self, rendered: &'a Value, live: Option<&'a Value>) {
        // A role's `rules` is the one list whose type keeps it when it is empty.
        let is_rules = self.path == [Segment::Key("rules")];
        match (rendered, live.filter(|it| !it.is_null())) {
            (Value::Null, None) => {}
            (Value::Null, _) if !(is_rules && self.is_typed) => {}
            (Value::String(it), _) if self.is_typed && it.is_empty() && !self.is_in_a_map() => {}
            (Value::Array(it), _) if self.is_typed && it.is_empty() && !is_rules => {}
            (Value::Object(fields), Some(live @ Value::Object(_))) => {
                for (key, field) in fields {
                    self.descend(Segment::Key(key), field, live.get(key));
                }
            }
            (Value::Array(rendered), Some(Value::Array(live)))
                if self.compare_items(rendered, live) => {}
            (_, Some(live)) if self.is_equal(rendered, live) => {}
            (_, live) => self.found.push(Difference {
                path: self.path.clone(),
                before: Some(rendered),
                after: live,
            }),
        }
    }

    fn descend(&mut self, segment: Segment<'a>, rendered: &'a Value, live: Option<&'a Value>) {
        self.path.push(segment);
        self.compare(rendered, live);
        self.path.pop();
    }

    /// The entries of these maps stay when they are empty.
    fn is_in_a_map(&self) -> bool {
        let maps = ["data", "labels", "annotations"].map(Segment::Key);
        self.path
            .iter()
            .rev()
            .nth(1)
            .is_some_and(|it| maps.contains(it))
    }

    /// False if the two cannot be paired, so that the list differs as a whole.
    fn compare_items(&mut self, rendered: &'a [Value], live: &'a [Value]) -> bool {
        let is_this =
            |(name, _): &&(&str, _)| self.is_typed && self.path.last() == Some(&Segment::Key(name));
        let Some((_, keys)) = MERGED_LISTS.iter().find(is_this) else {
            let pairs = rendered.iter().zip(live).enumerate();
            for (index, (item, its)) in pairs.filter(|_| rendered.len() == live.len()) {
                self.descend(Segment::Index(index), item, Some(its));
            }
            return rendered.len() == live.len();
        };
        for item in rendered {
            let is_its = |it: &Value| match keys {
                [] => it == item,
                _ => keys.iter().all(|key| it[key] == item[key]),
            };
            match Vec::from_iter((0..live.len()).filter(|it| is_its(&live[*it])))[..] {
                [] => return false,
                // Of items with one key, such as a port for TCP and for UDP, it is unknown which is which.
                [index] if rendered.iter().filter(|it| is_its(it)).count() == 1 => {
                    self.descend(Segment::Index(index), item, live.get(index));
                }
                _ => {}
            }
        }
        true
    }

    fn is_equal(&self, rendered: &Value, live: &Value) -> bool {
        let quantities = Quantity::from_json(rendered).zip(Quantity::from_json(live));
        rendered == live
            || rendered
                .as_f64()
                .is_some_and(|it| Some(it) == live.as_f64())
            || self.is_typed && !self.is_in_a_map() && quantities.is_some_and(|(a, b)| a == b)
    }
}
