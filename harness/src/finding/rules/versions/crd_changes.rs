//! How a CRD's new definition can break the objects that were stored under the old one.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::expression::Expression;
use crate::kube::{items, json_excerpt, text};
use crate::record::Severity;
use crate::wording::listed;

const UPPER_LIMITS: [&str; 4] = ["maximum", "maxLength", "maxItems", "maxProperties"];
const LOWER_LIMITS: [&str; 4] = ["minimum", "minLength", "minItems", "minProperties"];
const KEEPS_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";

/// Each with a clause that follows the CRD's name. `stored` are the versions that objects were stored in.
pub fn breaking_changes(old: &Value, new: &Value, stored: &[Value]) -> Vec<(Severity, String)> {
    let mut found = Vec::new();
    if old["scope"] != new["scope"] {
        let (old, new) = (text(&old["scope"]), text(&new["scope"]));
        found.push((
            Severity::Error,
            format!("changes its scope from {old} to {new}"),
        ));
    }
    // Versions often share a schema, so each change is said once, with all the versions that have it.
    let mut in_schemas = IndexMap::<_, IndexSet<String>>::new();
    let old_storage = items(&old["versions"])
        .iter()
        .find(|it| it["storage"] == true);
    let mut compare = |old: &Value, new: &Value| {
        // A value that the storage version never allowed was of no use.
        let known = old_storage
            .map(|storage| Comparison::of(old, storage))
            .unwrap_or_default();
        for mut change in Comparison::of(old, new).0 {
            if change.0 == Severity::Warning && known.0.contains(&change) {
                change.0 = Severity::Note;
            }
            in_schemas
                .entry(change)
                .or_default()
                .insert(text(&new["name"]).to_owned());
        }
    };
    let new_versions = items(&new["versions"]);
    for version in items(&old["versions"]) {
        let name = text(&version["name"]);
        let is_stored = version["storage"] == true || stored.contains(&version["name"]);
        let successor = new_versions.iter().find(|it| it["name"] == name);
        match successor {
            None if is_stored => {
                found.push((Severity::Error, format!("drops the stored version {name}")))
            }
            _ if version["served"] != true => {}
            Some(same) if same["served"] == true => compare(version, same),
            _ => found.push((Severity::Warning, format!("no longer serves {name}"))),
        }
        // With no webhook to convert them, objects are cut to the schema that they are next stored in.
        let storage = new_versions
            .iter()
            .find(|it| it["storage"] == true && it["name"] != name);
        let is_converted = new["conversion"]["strategy"] == "Webhook";
        if let Some(storage) = storage.filter(|_| version["storage"] == true && !is_converted) {
            compare(version, storage);
        }
    }
    for ((severity, what), versions) in in_schemas {
        found.push((severity, format!("{what} in {}", listed(versions, 4))));
    }
    found
}

#[derive(Default)]
struct Comparison(Vec<(Severity, String)>);

impl Comparison {
    /// Of two versions' schemas.
    fn of(old: &Value, new: &Value) -> Self {
        let mut schemas = Self::default();
        let [before, after] = [old, new].map(|version| &version["schema"]["openAPIV3Schema"]);
        schemas.fields("", before, after);
        schemas
    }

    fn add(&mut self, severity: Severity, path: &str, what: String) {
        // The controller writes the status anew, so no user loses anything.
        let is_status = path == "status" || path.starts_with("status.");
        self.0
            .push((if is_status { Severity::Note } else { severity }, what));
    }

    fn field(&mut self, path: &str, old: &Value, new: &Value) {
        let [was, is] = [old, new].map(types);
        if !is.is_empty() && !was.is_empty() && !was.iter().all(|it| is.contains(it)) {
            let [was, is] = [was, is].map(|types| types[0]);
            return self.add(
                Severity::Error,
                path,
                format!("changes the type of {path} from {was} to {is}"),
            );
        }
        self.values(path, old, new);
        self.fields(path, old, new);
        for (key, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
            match (old[key].is_object(), new[key].is_object()) {
                (true, true) => self.field(&format!("{path}{suffix}"), &old[key], &new[key]),
                (true, false) if new[KEEPS_UNKNOWN] != true && new[key] != true => {
                    self.add(
                        Severity::Error,
                        path,
                        format!("no longer keeps every key of {path}"),
                    );
                }
                _ => {}
            }
        }
    }

    fn fields(&mut self, path: &str, old: &Value, new: &Value) {
        let below = |name: &str| format!("{path}.{name}").trim_start_matches('.').to_owned();
        for (name, was) in old["properties"].as_object().into_iter().flatten() {
            let is_implied =
                path.is_empty() && matches!(name.as_str(), "apiVersion" | "kind" | "metadata");
            let as_entry = Some(&new["additionalProperties"]).filter(|it| it.is_object());
            match new["properties"].get(name).or(as_entry) {
                _ if is_implied => {}
                Some(is) => self.field(&below(name), was, is),
                None if new[KEEPS_UNKNOWN] == true => {}
                None => self.add(
                    Severity::Error,
                    &below(name),
                    format!("drops the field {}", below(name)),
                ),
            }
        }
        for name in items(&new["required"]) {
            let has_default = !new["properties"][text(name)]["default"].is_null();
            let is_implied =
                path.is_empty() && matches!(text(name), "apiVersion" | "kind" | "metadata");
            if !items(&old["required"]).contains(name) && !has_default && !is_implied {
                let field = below(text(name));
                self.add(Severity::Error, &field, format!("newly requires {field}"));
            }
        }
        if old[KEEPS_UNKNOWN] == true
            && new[KEEPS_UNKNOWN] != true
            && new["additionalProperties"].is_null()
        {
            let place = if path.is_empty() { "the object" } else { path };
            self.add(
                Severity::Warning,
                path,
                format!("starts to prune unknown fields of {place}"),
            );
        }
    }

    fn values(&mut self, path: &str, old: &Value, new: &Value) {
        let allowed = items(&new["enum"]);
        let removed = items(&old["enum"])
            .iter()
            .filter(|it| !allowed.is_empty() && !allowed.contains(it));
        if removed.clone().next().is_some() {
            self.add(
                Severity::Error,
                path,
                format!("no longer allows {} for {path}", listed(removed, 4)),
            );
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
        changed.extend(
            [
                "pattern",
                "multipleOf",
                "exclusiveMinimum",
                "exclusiveMaximum",
            ]
            .into_iter()
            .filter(is_set_anew),
        );
        changed.extend(Some("format").filter(|key| new["type"] == "string" && is_set_anew(key)));
        changed.extend((old["enum"].is_null() && !allowed.is_empty()).then_some("enum"));
        changed.extend((old["nullable"] == true && new["nullable"] != true).then_some("nullable"));
        // A first default mostly spells out what the controller did anyway.
        changed.extend(
            (!old["default"].is_null() && old["default"] != new["default"]).then_some("default"),
        );
        for key in changed {
            let [was, is] = [old, new].map(|it| it.get(key).map_or("none".into(), json_excerpt));
            // Generators add this to unsigned numbers, which never could be negative.
            let is_unsigned = key == "minimum" && old[key].is_null() && new[key] == 0;
            let severity = if is_unsigned {
                Severity::Note
            } else {
                Severity::Warning
            };
            self.add(
                severity,
                path,
                format!("changes the {key} of {path} from {was} to {is}"),
            );
        }
        self.rules(path, old, new);
    }

    /// A rule that names a new field is there to guard that field, unless no stored object can meet it.
    fn rules(&mut self, path: &str, old: &Value, new: &Value) {
        let [known, rules] = [old, new].map(|it| items(&it["x-kubernetes-validations"]));
        let fields = new["properties"]
            .as_object()
            .into_iter()
            .flat_map(|it| it.keys());
        let added = Vec::from_iter(fields.filter(|name| old["properties"][name].is_null()));
        for rule in rules.iter().map(|it| &it["rule"]) {
            let words = || text(rule).split(|c: char| !c.is_alphanumeric());
            let names_old_field = words().any(|word| !old["properties"][word].is_null());
            let guards_new_field = words().any(|word| added.iter().any(|name| *name == word))
                && (names_old_field || !refuses_defaults(text(rule), new));
            if !guards_new_field && !known.iter().any(|it| it["rule"] == *rule) {
                let place = if path.is_empty() { "the object" } else { path };
                self.add(
                    Severity::Warning,
                    path,
                    format!("adds the rule {} to {place}", json_excerpt(rule)),
                );
            }
        }
    }
}

/// Whether the rule is false of an object that sets none of the schema's fields.
fn refuses_defaults(rule: &str, schema: &Value) -> bool {
    let fields = schema["properties"].as_object().into_iter().flatten();
    let defaults = fields.filter_map(|(name, it)| Some((name.clone(), it.get("default")?.clone())));
    let object = Value::Object(defaults.collect());
    Expression::compile(rule).is_ok_and(|it| matches!(it.evaluate(&object), Ok(false)))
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
