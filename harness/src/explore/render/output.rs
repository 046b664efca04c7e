//! What the templates made, read as objects.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use regex::regex;
use serde_json::Value;

use super::target::Target;
use crate::complaint::TemplateError;
use crate::explore::chart::without_crd_schemas;
use crate::explore::reader::File;
use crate::explore::values::Configuration;
use crate::finding::options::Fault;
use crate::kube::{Id, Kind, Object, PackageCrd, api_group, items, text};
use crate::manifest::Declared;
use crate::scenario::built_in_kind;
use crate::yaml;

#[derive(Clone)]
pub enum Rendering {
    Made(BTreeMap<File, Arc<Output>>),
    /// By the chart's `fail`, `required` or schema, with Helm's words and the keys that they ask for.
    Refused(String, Vec<String>),
    Failed(TemplateError),
    /// What Helm did instead.
    Runaway(&'static str),
    /// The budget ended first, or another configuration has shown that it would fail.
    Untried,
}

/// Those of CRDs.
#[derive(Clone, Copy, PartialEq)]
pub enum Schemas {
    Kept,
    LeftOut,
}

impl Schemas {
    pub fn are_in(text: &str) -> bool {
        matches!(without_crd_schemas(text, false), Cow::Owned(_))
    }
}

/// Of one template.
#[derive(Default)]
pub struct Output {
    pub objects: Vec<Arc<Object>>,
    /// What is wrong with the text itself.
    pub faults: Vec<Fault>,
    lacks_schemas: bool,
}

impl Rendering {
    pub fn files(&self) -> Option<&BTreeMap<File, Arc<Output>>> {
        match self {
            Self::Made(files) => Some(files),
            _ => None,
        }
    }

    /// Why it made nothing, in Helm's words or as a sentence.
    pub fn failure(&self) -> Option<String> {
        Some(match self {
            Self::Made(_) => return None,
            Self::Refused(words, _) => words.clone(),
            Self::Failed(error) => error.on_one_line(),
            Self::Runaway(how) => format!("Helm {how}. A template may loop, or make too much."),
            Self::Untried => "Helm did not finish within the budget. A template may loop.".into(),
        })
    }

    pub fn objects(&self) -> impl Iterator<Item = (File, &Arc<Object>)> {
        let files = self.files().into_iter().flatten();
        files.flat_map(|(file, output)| output.objects.iter().map(|it| (*file, it)))
    }

    pub fn file_of(&self, id: &Id) -> Option<File> {
        self.objects().find(|it| it.1.id == *id).map(|it| it.0)
    }

    /// As the rules on manifests take it.
    pub fn declared(&self, target: &Target, configuration: &Configuration) -> Declared {
        let whole = self
            .files()
            .into_iter()
            .flatten()
            .filter(|it| !it.1.lacks_schemas);
        let crds = whole
            .flat_map(|it| &it.1.objects)
            .filter(|it| it.id.kind() == "crd");
        let others = Vec::from_iter(
            self.objects()
                .map(|it| it.1)
                .filter(|it| it.id.kind() != "crd"),
        );
        let copy = |it: &&Arc<Object>| {
            (
                it.id.clone(),
                Object::from_manifest(it.id.clone(), it.body.clone()),
            )
        };
        Declared {
            version: target.model.charts.root().metadata.version.clone(),
            chart: target.model.charts.root().metadata.facts(),
            installation: target.installation_in(configuration),
            crds: crds
                .map(|it| PackageCrd::new(it.name(), it.spec().clone()))
                .collect(),
            objects: others
                .iter()
                .filter(|it| !it.is_hook())
                .map(|it| it.id.clone())
                .collect(),
            manifests: Arc::new(others.iter().map(copy).collect()),
            ..Declared::default()
        }
    }

    /// Whether all of it is YAML, so that an object which is not there is really missing.
    pub fn is_whole(&self) -> bool {
        let is_broken = |it: &Fault| matches!(it, Fault::NotYaml { .. } | Fault::NoObject { .. });
        self.files()
            .is_some_and(|all| !all.values().any(|it| it.faults.iter().any(is_broken)))
    }
}

impl Output {
    /// `namespace` is the release's.
    pub fn parse(made: &str, namespace: &str, schemas: Schemas) -> Self {
        let made = made.replace("<no value>", "");
        let made = match schemas {
            Schemas::Kept => Cow::from(&made),
            Schemas::LeftOut => without_crd_schemas(&made, false),
        };
        let mut output = Self {
            lacks_schemas: matches!(made, Cow::Owned(_)),
            ..Self::default()
        };
        if is_split_leniently(&made) {
            let words = String::new();
            output.faults.push(Fault::FailsLint { words });
        }
        // As Helm splits it, which forgives `---kind: Pod`.
        for document in regex!(r"(?m)^---[ \t]*")
            .split(made.trim_start())
            .map(str::trim)
        {
            match yaml::parse_noting_duplicates(document) {
                Ok((Value::Null, _)) => {}
                Ok((body, duplicates)) => output.add(body, duplicates, namespace),
                Err(error) => {
                    // It may give up only at the end, or on a blank line.
                    let before = document.lines().take(error.line.unwrap_or_default());
                    let before = Vec::from_iter(before.map(str::trim).filter(|it| !it.is_empty()));
                    // An empty list or map that stands where a key should is noticed only on the next line.
                    let is_bare = |it: &&&str| ["[]", "{}", "null"].contains(it);
                    let line = before
                        .iter()
                        .rev()
                        .take(2)
                        .find(is_bare)
                        .or(before.last())
                        .copied();
                    let (error, near) = (error.message, line.unwrap_or_default().to_owned());
                    output.faults.push(Fault::NotYaml { error, near });
                }
            }
        }
        output
    }

    fn add(&mut self, mut body: Value, duplicates: Vec<String>, namespace: &str) {
        if !body.is_object() {
            let (error, near) = ("a document is not a map".into(), String::new());
            return self.faults.push(Fault::NotYaml { error, near });
        }
        if text(&body["kind"]).ends_with("List") {
            if let Value::Array(items) = body["items"].take() {
                items
                    .into_iter()
                    .for_each(|it| self.add(it, Vec::new(), namespace));
            }
            return;
        }
        let metadata = &body["metadata"];
        let name = metadata
            .get("name")
            .or(metadata.get("generateName"))
            .unwrap_or(&Value::Null);
        let fields = [
            ("apiVersion", &body["apiVersion"]),
            ("kind", &body["kind"]),
            ("metadata.name", name),
        ];
        if let Some((lacks, _)) = fields.iter().find(|(_, it)| text(it).is_empty()) {
            return self.faults.push(Fault::NoObject { lacks });
        }
        let group = api_group(&body);
        let kind = Kind::key_of(group, text(&body["kind"]));
        let own = Some(text(&metadata["namespace"])).filter(|it| !it.is_empty());
        let id = Id::new(
            &kind,
            is_namespaced(&kind).then(|| own.unwrap_or(namespace)),
            text(name),
        );
        let duplicate = |key| Fault::DuplicateKey {
            object: id.clone(),
            key,
        };
        self.faults.extend(duplicates.into_iter().map(duplicate));
        let is_custom = !Kind::is_built_in(group);
        let mut visit = |path: &[&str], value: &Value| {
            let (object, field) = (|| id.clone(), || path.join(".").replace(".[]", "[]"));
            if let Some(junk) = value.as_str().and_then(junk_in) {
                self.faults.push(Fault::Junk {
                    object: object(),
                    field: field(),
                    junk: junk.into(),
                });
            } else if value.is_null() && is_custom && matches!(path, ["spec", _, ..]) {
                self.faults.push(Fault::Null {
                    object: object(),
                    field: field(),
                });
            }
        };
        // A CRD's descriptions may quote junk.
        if &*kind != "crd" {
            visit_scalars(&body, &mut Vec::new(), &mut visit);
        }
        self.objects.push(Object::from_manifest(id, body).into());
    }
}

/// No server has been asked yet, and it would not know the kinds of add-ons.
fn is_namespaced(kind: &str) -> bool {
    let is_cluster_wide = || {
        regex!(r"^(cluster|podsecuritypolicy|securitycontextconstraints)|^\w+class\b")
            .is_match(kind)
    };
    built_in_kind(kind).map_or_else(|| !is_cluster_wide(), |it| it.namespaced)
}

/// A document that starts on the line of its `---`, or whose first line alone is indented.
fn is_split_leniently(text: &str) -> bool {
    regex!(r"(?m)^---(\w|[ \t]*\n\s*\n?^ +\w.*\n\w)").is_match(text)
}

/// What Go prints for a missing value, a whole map or a wrong verb.
fn junk_in(text: &str) -> Option<&str> {
    let junk = regex!(r"%!\w?\([^)]*\)|<nil>|\bmap\[(\]|[\w./-]+:)").find(text);
    junk.map(|it| it.as_str())
}

fn visit_scalars<'v>(
    value: &'v Value,
    path: &mut Vec<&'v str>,
    visit: &mut impl FnMut(&[&str], &Value),
) {
    let entries = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, it)| (&**name, it));
    for (name, inner) in entries.chain(items(value).iter().map(|it| ("[]", it))) {
        path.push(name);
        match inner {
            Value::Object(_) | Value::Array(_) => visit_scalars(inner, path, visit),
            scalar => visit(path, scalar),
        }
        path.pop();
    }
}
