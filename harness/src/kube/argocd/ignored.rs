//! An entry of an Application's `ignoreDifferences`.

use regex::regex;
use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatch;

use crate::kube::{Object, Segment, api_group, differences, text};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IgnoredDifferences {
    pub group: String,
    pub kind: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub json_pointers: Vec<String>,
    pub jq_path_expressions: Vec<String>,
    pub managed_fields_managers: Vec<String>,
}

impl IgnoredDifferences {
    /// `manager` owns the field in the live object.
    pub fn covers(&self, object: &Object, path: &[Segment], manager: Option<&str>) -> bool {
        let pointers = self.json_pointers.iter().map(|it| pointer_steps(it));
        let mut paths = pointers.chain(self.jq_path_expressions.iter().map(|it| jq_steps(it)));
        WildMatch::new(&self.group).matches(api_group(&object.body))
            && WildMatch::new(&self.kind).matches(text(&object.body["kind"]))
            && self.name.iter().all(|it| it == object.name())
            && self
                .namespace
                .iter()
                .all(|it| Some(&**it) == object.namespace())
            && (paths.any(|steps| leads_to(&steps, path))
                || self
                    .managed_fields_managers
                    .iter()
                    .any(|it| Some(&**it) == manager))
    }
}

/// The manifest with the live value of each ignored field that it sets, as `RespectIgnoreDifferences` applies it.
pub fn with_ignored_fields_of(
    live: &Object,
    manifest: &Value,
    ignored: &[IgnoredDifferences],
) -> Value {
    let mut fields = differences(manifest, &live.body);
    fields.retain(|it| it.before.is_some() && !it.is_in_status());
    let mut kept = manifest.clone();
    for (field, manager) in fields.iter().zip(live.managers_of(&fields)) {
        let is_ignored = ignored
            .iter()
            .any(|it| it.covers(live, &field.path, manager));
        let Some((last, path)) = field.path.split_last().filter(|_| is_ignored) else {
            continue;
        };
        let parent = path.iter().fold(&mut kept, child);
        match (field.after, last, parent) {
            (Some(value), _, parent) => *child(parent, last) = value.clone(),
            (None, Segment::Key(key), Value::Object(fields)) => drop(fields.remove(*key)),
            (None, ..) => {}
        }
    }
    kept
}

fn child<'a>(value: &'a mut Value, segment: &Segment) -> &'a mut Value {
    match *segment {
        Segment::Key(key) => &mut value[key],
        Segment::Index(index) => &mut value[index],
    }
}

/// Each is a key or an index. `None` stands for any.
type Steps = Vec<Option<String>>;

fn pointer_steps(pointer: &str) -> Steps {
    let steps = pointer.split('/').skip(1);
    steps
        .map(|it| Some(it.replace("~1", "/").replace("~0", "~")))
        .collect()
}

/// A `select` is taken to hold, so an expression may cover more here than in Argo CD, and never less.
fn jq_steps(expression: &str) -> Steps {
    let plain = regex!(r"select\((?:[^()]|\([^()]*\))*\)").replace_all(expression, "");
    let steps = regex!(r#""([^"]*)"|([\w-]+)|\[\]"#).captures_iter(&plain);
    steps
        .map(|it| Some(it.get(1).or(it.get(2))?.as_str().to_owned()))
        .collect()
}

fn leads_to(steps: &Steps, path: &[Segment]) -> bool {
    let is_same = |(step, segment): (&Option<String>, &Segment)| match (step, segment) {
        (None, _) => true,
        (Some(step), Segment::Key(key)) => step == key,
        (Some(step), Segment::Index(index)) => step.parse() == Ok(*index),
    };
    (1..=path.len()).contains(&steps.len()) && steps.iter().zip(path).all(is_same)
}
