//! How a CRD's new definition can break the objects that were stored under the old one.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::expression::Expression;
use crate::kube::{items, json_excerpt, text};
use crate::record::Severity::{self, Error, Note, Warning};

const UPPER_LIMITS: [&str; 4] = ["maximum", "maxLength", "maxItems", "maxProperties"];
const LOWER_LIMITS: [&str; 4] = ["minimum", "minLength", "minItems", "minProperties"];
const OTHER_LIMITS: [&str; 4] = [
    "pattern",
    "multipleOf",
    "exclusiveMinimum",
    "exclusiveMaximum",
];
const KEEPS_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CrdChange {
    Scope {
        old: String,
        new: String,
    },
    /// A version that objects were stored in.
    Dropped(String),
    Unserved(String),
    /// At a field's path, which is empty for the whole object, in these versions.
    Schema(String, SchemaChange, Vec<String>),
}

/// Long values are excerpts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum SchemaChange {
    Dropped,
    Required,
    DropsKeys,
    Prunes,
    Disallows(Vec<Value>),
    /// Such as `type` or `maximum`, with its old and its new value.
    Keyword(&'static str, [Option<String>; 2]),
    AddsRule(String),
}

/// `stored` are the versions that objects were stored in.
pub fn breaking_changes(old: &Value, new: &Value, stored: &[Value]) -> Vec<(Severity, CrdChange)> {
    let mut found = Vec::new();
    if old["scope"] != new["scope"] {
        let [old, new] = [old, new].map(|it| text(&it["scope"]).to_owned());
        found.push((Error, CrdChange::Scope { old, new }));
    }
    // Versions often share a schema, so each change is said once, with all the versions that have it.
    let mut in_schemas = IndexMap::<_, IndexSet<String>>::new();
    let (old_versions, new_versions) = (items(&old["versions"]), items(&new["versions"]));
    let old_storage = old_versions.iter().find(|it| it["storage"] == true);
    let mut compare = |old: &Value, new: &Value| {
        // A value that the storage version never allowed was of no use.
        let known = old_storage.map_or(Vec::new(), |storage| Comparison::of(old, storage).0);
        for mut change in Comparison::of(old, new).0 {
            if change.0 == Warning && known.contains(&change) {
                change.0 = Note;
            }
            let versions = in_schemas.entry(change).or_default();
            versions.insert(text(&new["name"]).to_owned());
        }
    };
    for version in old_versions {
        let name = text(&version["name"]);
        let is_stored = version["storage"] == true || stored.contains(&version["name"]);
        match new_versions.iter().find(|it| it["name"] == name) {
            None if is_stored => found.push((Error, CrdChange::Dropped(name.into()))),
            _ if version["served"] != true => {}
            Some(same) if same["served"] == true => compare(version, same),
            _ => found.push((Warning, CrdChange::Unserved(name.into()))),
        }
        // With no webhook to convert them, objects are cut to the schema that they are next stored in.
        let mut others = new_versions.iter().filter(|it| it["name"] != name);
        let storage = others.find(|it| it["storage"] == true);
        let is_converted = new["conversion"]["strategy"] == "Webhook";
        if let Some(storage) = storage.filter(|_| version["storage"] == true && !is_converted) {
            compare(version, storage);
        }
    }
    for ((severity, path, change), versions) in in_schemas {
        let versions = Vec::from_iter(versions);
        found.push((severity, CrdChange::Schema(path, change, versions)));
    }
    found
}

/// Each change with its severity and its path.
struct Comparison(Vec<(Severity, String, SchemaChange)>);

impl Comparison {
    /// Of two versions' schemas.
    fn of(old: &Value, new: &Value) -> Self {
        let mut schemas = Self(Vec::new());
        let [before, after] = [old, new].map(|version| &version["schema"]["openAPIV3Schema"]);
        schemas.fields("", before, after);
        schemas
    }

    fn add(&mut self, severity: Severity, path: &str, change: SchemaChange) {
        // The controller writes the status anew, so no user loses anything.
        let is_status = path == "status" || path.starts_with("status.");
        let severity = if is_status { Note } else { severity };
        self.0.push((severity, path.into(), change));
    }

    fn field(&mut self, path: &str, old: &Value, new: &Value) {
        let [was, is] = [old, new].map(types);
        if !is.is_empty() && !was.is_empty() && !was.iter().all(|it| is.contains(it)) {
            let types = [was, is].map(|types| Some(types[0].into()));
            return self.add(Error, path, SchemaChange::Keyword("type", types));
        }
        self.values(path, old, new);
        self.fields(path, old, new);
        for (key, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
            let keeps_all = new[KEEPS_UNKNOWN] == true || new[key] == true;
            match (old[key].is_object(), new[key].is_object()) {
                (true, true) => self.field(&format!("{path}{suffix}"), &old[key], &new[key]),
                (true, false) if !keeps_all => self.add(Error, path, SchemaChange::DropsKeys),
                _ => {}
            }
        }
    }

    fn fields(&mut self, path: &str, old: &Value, new: &Value) {
        let below = |name: &str| format!("{path}.{name}").trim_start_matches('.').to_owned();
        let is_implied =
            |name: &str| path.is_empty() && matches!(name, "apiVersion" | "kind" | "metadata");
        for (name, was) in old["properties"].as_object().into_iter().flatten() {
            let as_entry = Some(&new["additionalProperties"]).filter(|it| it.is_object());
            match new["properties"].get(name).or(as_entry) {
                _ if is_implied(name) => {}
                Some(is) => self.field(&below(name), was, is),
                None if new[KEEPS_UNKNOWN] == true => {}
                None => self.add(Error, &below(name), SchemaChange::Dropped),
            }
        }
        for name in items(&new["required"]) {
            let has_default = !new["properties"][text(name)]["default"].is_null();
            if !items(&old["required"]).contains(name) && !has_default && !is_implied(text(name)) {
                self.add(Error, &below(text(name)), SchemaChange::Required);
            }
        }
        let prunes = new[KEEPS_UNKNOWN] != true && new["additionalProperties"].is_null();
        if prunes && old[KEEPS_UNKNOWN] == true {
            self.add(Warning, path, SchemaChange::Prunes);
        }
    }

    fn values(&mut self, path: &str, old: &Value, new: &Value) {
        let (allowed, mut removed) = (items(&new["enum"]), items(&old["enum"]).to_vec());
        removed.retain(|it| !allowed.is_empty() && !allowed.contains(it));
        if !removed.is_empty() {
            self.add(Error, path, SchemaChange::Disallows(removed));
        }
        let number = |schema: &Value, key: &str| schema[key].as_f64();
        let is_lowered = |key: &&str| {
            number(new, key).is_some_and(|new| number(old, key).is_none_or(|old| new < old))
        };
        let floor = |key: &str| number(old, key).or((key != "minimum").then_some(0.0));
        let is_raised = |key: &&str| number(new, key) > floor(key);
        let is_set_anew =
            |key: &&str| !new[*key].is_null() && new[*key] != false && new[*key] != old[*key];
        let mut changed: Vec<&str> = UPPER_LIMITS.into_iter().filter(is_lowered).collect();
        changed.extend(LOWER_LIMITS.into_iter().filter(is_raised));
        changed.extend(OTHER_LIMITS.into_iter().filter(is_set_anew));
        changed.extend(Some("format").filter(|key| new["type"] == "string" && is_set_anew(key)));
        changed.extend((old["enum"].is_null() && !allowed.is_empty()).then_some("enum"));
        changed.extend((old["nullable"] == true && new["nullable"] != true).then_some("nullable"));
        // A first default mostly spells out what the controller did anyway.
        let has_other_default = !old["default"].is_null() && old["default"] != new["default"];
        changed.extend(has_other_default.then_some("default"));
        for key in changed {
            let values = [old, new].map(|it| it.get(key).map(json_excerpt));
            // Generators add this to unsigned numbers, which never could be negative.
            let is_unsigned = key == "minimum" && old[key].is_null() && new[key] == 0;
            let severity = if is_unsigned { Note } else { Warning };
            self.add(severity, path, SchemaChange::Keyword(key, values));
        }
        self.rules(path, old, new);
    }

    /// A rule that names a new field is there to guard that field, unless no stored object can meet it.
    fn rules(&mut self, path: &str, old: &Value, new: &Value) {
        let [known, rules] = [old, new].map(|it| items(&it["x-kubernetes-validations"]));
        let fields = new["properties"].as_object().into_iter().flatten();
        let mut added = Vec::from_iter(fields.map(|(name, _)| name));
        added.retain(|name| old["properties"][name].is_null());
        for rule in rules.iter().map(|it| &it["rule"]) {
            let words = || text(rule).split(|c: char| !c.is_alphanumeric());
            let names_old_field = words().any(|word| !old["properties"][word].is_null());
            let guards_new_field = words().any(|word| added.iter().any(|name| *name == word))
                && (names_old_field || !refuses_defaults(text(rule), new));
            if !guards_new_field && !known.iter().any(|it| it["rule"] == *rule) {
                self.add(Warning, path, SchemaChange::AddsRule(json_excerpt(rule)));
            }
        }
    }
}

/// Whether the rule is false of an object that sets none of the schema's fields.
fn refuses_defaults(rule: &str, schema: &Value) -> bool {
    let fields = schema["properties"].as_object().into_iter().flatten();
    let defaults = fields.filter_map(|(name, it)| Some((name.clone(), it.get("default")?.clone())));
    let object = Value::Object(defaults.collect());
    let rule = Expression::parse(rule).and_then(Expression::over_self);
    rule.is_ok_and(|it| matches!(it.evaluate(&object), Ok(false)))
}

/// The types that a schema admits, its own first. Empty for any.
fn types(schema: &Value) -> Vec<&str> {
    match text(&schema["type"]) {
        _ if schema["x-kubernetes-int-or-string"] == true => {
            vec!["int-or-string", "integer", "string"]
        }
        "" => Vec::new(),
        "number" => vec!["number", "integer"],
        only => vec![only],
    }
}
