//! The children of one object, in a form that can be compared with those of another.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use regex::regex;
use serde_json::Value;

use super::family::{Family, holds_data};
use crate::kube::{Id, Object, json_excerpt, significant_part};

/// Fields that name the object, or that the API server draws.
const DRAWN_FIELDS: [&str; 7] = [
    "metadata.name",
    "metadata.generateName",
    "metadata.uid",
    "spec.clusterIP",
    "spec.clusterIPs",
    "spec.healthCheckNodePort",
    "spec.volumeName",
];

/// Each value by its path.
type Fields = BTreeMap<String, Value>;

/// Several children share an ID if their names are generated.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Children(BTreeMap<Id, Vec<Fields>>);

/// What differs between two runs that nobody disturbed.
#[derive(Default)]
pub struct Chance {
    /// Their objects' names differ, so they can only be counted.
    kinds: BTreeSet<String>,
    fields: BTreeSet<(Id, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub child: Id,
    pub wrong: Wrong,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Wrong {
    Count {
        wanted: usize,
        seen: usize,
    },
    Field {
        path: String,
        wanted: Option<Value>,
        seen: Option<Value>,
    },
}

impl Children {
    /// `rename` gives a text as it would be for the object that all are compared as.
    pub fn of(members: &[Arc<Object>], rename: &dyn Fn(&str) -> String) -> Self {
        let mut all = Self::default();
        for child in members.iter().filter(|it| Family::is_child(it)) {
            let (mut body, mut fields) = (significant_part(child), Fields::new());
            body.as_object_mut().map(|it| it.remove("status"));
            flatten(&body, "", &|it| steady(&rename(it)), &mut fields);
            fields.retain(|path, _| {
                !DRAWN_FIELDS.contains(&path.as_str()) && !path.ends_with("].nodePort")
            });
            let id = Self::id_of(child, rename);
            all.0.entry(id).or_default().push(fields);
        }
        all
    }

    /// The ID that a child is compared under.
    pub fn id_of(child: &Object, rename: &dyn Fn(&str) -> String) -> Id {
        let id = child.stable_id().unwrap_or_else(|| child.id.clone());
        Id::new(id.kind(), None, &steady(&rename(id.rest())))
    }

    /// Adds an object of which it only matters that it exists.
    pub fn add(&mut self, id: Id) {
        self.0.entry(id).or_default().push(Fields::new());
    }

    pub fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    /// How they differ from what is `wanted`, beyond chance.
    pub fn mismatches(&self, wanted: &Self, chance: &Chance) -> Vec<Mismatch> {
        let mut found = self.differences(wanted);
        found.retain(|it| !chance.explains(it));
        for kind in &chance.kinds {
            let count = |all: &Self| {
                let of_kind = all.0.iter().filter(|(id, _)| id.kind() == kind);
                of_kind.map(|(_, it)| it.len()).sum()
            };
            let (wanted, seen) = (count(wanted), count(self));
            found.extend((wanted != seen).then(|| Mismatch {
                child: Id::new(kind, None, "*"),
                wrong: Wrong::Count { wanted, seen },
            }));
        }
        found
    }

    /// Of what an edit should have changed since `before`, that which is not as `wanted`. To keep data is
    /// no fault, and nor is it to keep an object whose name is drawn.
    pub fn unapplied(&self, before: &Self, wanted: &Self, chance: &Chance) -> Vec<Mismatch> {
        let due = before.differences(wanted);
        let mut found = self.differences(wanted);
        found.retain(|it| {
            let is_due = due.iter().any(|due| due.is_at_the_place_of(it));
            is_due && !chance.explains(it) && !(it.is_left_over() && holds_data(&it.child))
        });
        found
    }

    fn differences(&self, wanted: &Self) -> Vec<Mismatch> {
        let mut found = Vec::new();
        for child in BTreeSet::from_iter(self.0.keys().chain(wanted.0.keys())) {
            let [seen, wanted] = [self, wanted].map(|it| it.0.get(child).map_or(&[][..], |it| it));
            let mut add = |wrong| {
                let child = child.clone();
                found.push(Mismatch { child, wrong });
            };
            if let ([seen], [wanted]) = (seen, wanted) {
                for path in BTreeSet::from_iter(seen.keys().chain(wanted.keys())) {
                    let [seen, wanted] = [seen, wanted].map(|it| it.get(path));
                    if seen != wanted {
                        let (path, seen, wanted) = (path.clone(), seen.cloned(), wanted.cloned());
                        add(Wrong::Field { path, wanted, seen });
                    }
                }
            } else if seen.len() != wanted.len() {
                let (seen, wanted) = (seen.len(), wanted.len());
                add(Wrong::Count { wanted, seen });
            }
        }
        found
    }
}

impl Chance {
    pub fn between(one: &Children, other: &Children) -> Self {
        let mut chance = Self::default();
        for Mismatch { child, wrong } in one.differences(other) {
            match wrong {
                Wrong::Count { .. } => chance.kinds.insert(child.kind().into()),
                Wrong::Field { path, .. } => chance.fields.insert((child, path)),
            };
        }
        chance
    }

    fn explains(&self, Mismatch { child, wrong }: &Mismatch) -> bool {
        match wrong {
            Wrong::Count { .. } => self.kinds.contains(child.kind()),
            Wrong::Field { path, .. } => self.fields.contains(&(child.clone(), path.clone())),
        }
    }
}

impl Mismatch {
    pub fn path(&self) -> Option<&str> {
        match &self.wrong {
            Wrong::Count { .. } => None,
            Wrong::Field { path, .. } => Some(path),
        }
    }

    pub fn is_left_over(&self) -> bool {
        matches!(self.wrong, Wrong::Count { wanted, seen } if seen > wanted)
    }

    pub fn is_at_the_place_of(&self, other: &Self) -> bool {
        self.child == other.child && self.path() == other.path()
    }
}

/// `service/shop/web has spec.ports[http].port 80, not 81`.
impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let child = &self.child;
        match &self.wrong {
            Wrong::Count { seen: 0, .. } => write!(f, "{child} is missing"),
            Wrong::Count { wanted: 0, .. } => write!(f, "{child} is left over"),
            Wrong::Count { wanted, seen } => write!(f, "there are {seen} of {child}, not {wanted}"),
            Wrong::Field { path, wanted, seen } => {
                match (
                    seen.as_ref().map(json_excerpt),
                    wanted.as_ref().map(json_excerpt),
                ) {
                    (Some(seen), Some(wanted)) => {
                        write!(f, "{child} has {path} {seen}, not {wanted}")
                    }
                    (Some(_), None) => write!(f, "{child} keeps {path}"),
                    (None, _) => write!(f, "{child} lacks {path}"),
                }
            }
        }
    }
}

/// Without UIDs, times and keys, which no two objects share.
fn steady(text: &str) -> String {
    let drawn = regex!(
        r"(?sx) [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12} | \d{4}-\d\d-\d\d[T\x20]\d\d:\d\d:[\d.]+
        | -----BEGIN\x20.*?-----END\x20 | LS0tLS1CRUdJTi[\w+/=]+"
    );
    drawn.replace_all(text, "*").into_owned()
}

/// The order of a list is left out, since many operators build lists from maps.
fn flatten(value: &Value, path: &str, steady: &dyn Fn(&str) -> String, into: &mut Fields) {
    match value {
        Value::Object(fields) => {
            for (key, value) in fields {
                let path = match steady(key) {
                    key if key.contains(['.', '/']) => format!("{path}[{key:?}]"),
                    key if path.is_empty() => key,
                    key => format!("{path}.{key}"),
                };
                flatten(value, &path, steady, into);
            }
        }
        Value::Array(items) if items.iter().all(Value::is_object) => {
            let names = BTreeSet::from_iter(items.iter().filter_map(|it| it["name"].as_str()));
            let mut sorted = Vec::from_iter(items);
            sorted.sort_by_cached_key(|it| steady(&it.to_string()));
            for (index, item) in sorted.into_iter().enumerate() {
                let name = item["name"].as_str().filter(|_| names.len() == items.len());
                let name = name.map_or(index.to_string(), steady);
                flatten(item, &format!("{path}[{name}]"), steady, into);
            }
        }
        Value::Array(items) => {
            let text = |it: &Value| it.as_str().map_or(it.to_string(), steady);
            let mut all = Vec::from_iter(items.iter().map(text));
            all.sort();
            into.insert(path.into(), all.into());
        }
        Value::String(text) => drop(into.insert(path.into(), steady(text).into())),
        Value::Null => {}
        other => drop(into.insert(path.into(), other.clone())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    /// `NAME` is the name of the copy.
    fn children(name: &str, objects: &str) -> Children {
        let all = Vec::from_iter(snapshot(&objects.replace("NAME", name)).objects().cloned());
        Children::of(&all, &|text| text.replace(name, "blog"))
    }

    fn worded(all: Vec<Mismatch>) -> Vec<String> {
        all.iter().map(Mismatch::to_string).collect()
    }

    #[test]
    fn names_uids_drawn_addresses_and_the_order_of_lists_make_no_difference() {
        let one = "service/shop/NAME: {metadata: {labels: {of: 0a1b2c3d-0000-0000-0000-000000000001}},
            spec: {clusterIP: 10.0.0.1, ports: [{name: a, nodePort: 1}, {name: b}], externalIPs: [x, y]}}";
        let other = "service/shop/NAME: {metadata: {labels: {of: 0a1b2c3d-0000-0000-0000-000000000002}},
            spec: {clusterIP: 10.0.0.2, ports: [{name: b}, {name: a, nodePort: 2}], externalIPs: [y, x]}}";
        assert_eq!(children("copy001", one), children("copy002", other));
    }

    #[test]
    fn what_two_undisturbed_runs_differ_in_is_no_mismatch_but_a_second_record_is() {
        let run = |name, seed: &str, more: &str| {
            let objects = format!(
                "service/shop/NAME: {{spec: {{seed: {seed}}}}}\nsecret/shop/NAME-{seed}: {{}}\n\
                 configmap/ops/record-a: {{metadata: {{generateName: record-}}}}\n{more}"
            );
            children(name, &objects)
        };
        let wanted = run("copy001", "x", "");
        let chance = Chance::between(&wanted, &run("copy002", "w", ""));
        assert_eq!(run("copy003", "z", "").mismatches(&wanted, &chance), []);
        let more =
            "configmap/ops/record-b: {metadata: {generateName: record-}}\nsecret/shop/more: {}";
        assert_eq!(
            worded(run("copy003", "z", more).mismatches(&wanted, &chance)),
            [
                "there are 2 of configmap/ops/record-*, not 1",
                "there are 2 of secret/*, not 1"
            ]
        );
    }

    #[test]
    fn only_what_the_edit_should_have_changed_is_unapplied_and_data_may_stay() {
        let service =
            |port, more| format!("service/shop/NAME: {{spec: {{port: {port}, {more}}}}}\n");
        let kept = "persistentvolumeclaim/shop/NAME: {}\nconfigmap/shop/NAME: {}";
        let before = children("copy001", &(service(81, "old: 1") + kept));
        let wanted = children("copy002", &service(80, ""));
        let after = children("copy001", &(service(81, "old: 1, updates: 1") + kept));
        assert_eq!(
            worded(after.unapplied(&before, &wanted, &Chance::default())),
            [
                "configmap/shop/blog is left over",
                "service/shop/blog keeps spec.old",
                "service/shop/blog has spec.port 81, not 80"
            ]
        );
    }
}
