//! One object of a manifest.

use std::sync::Arc;

use serde_json::Value;

use super::{ManifestError, Scopes};
use crate::kube::{Hook, Id, Kind, KindKey, Object, has_keep_policy};
use crate::yaml::{self, Extent};

#[derive(Clone, Debug)]
pub struct Document {
    /// Byte for byte, except that an item of a `List` is written as JSON.
    pub text: Arc<str>,
    /// Empty for the core group.
    pub group: String,
    pub kind: String,
    /// The `generateName` prefix if `generated`.
    pub name: String,
    pub generated: bool,
    pub namespace: Option<String>,
    pub hook: Option<Hook>,
    /// `helm.sh/resource-policy: keep`.
    pub keep: bool,
    /// From Helm's `# Source:` comment. It starts with the chart's name.
    pub template: Option<Arc<str>>,
    pub in_crds_folder: bool,
    /// The file or command, and the line.
    pub origin: String,
}

impl Document {
    pub(super) fn new(
        text: &str,
        header: &Value,
        template: Option<&str>,
        origin: &str,
    ) -> Result<Self, ManifestError> {
        let field = |path: &str| match path.split('.').fold(header, |value, key| &value[key]) {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.clone()).filter(|text| !text.is_empty())),
            other => Err(ManifestError::new(
                origin,
                format!("`{path}` must be text, but YAML reads it as {other}; quote it"),
            )),
        };
        let missing = |path: &str| {
            let message = format!("this is not a Kubernetes object: it has no `{path}`");
            ManifestError::new(origin, message)
        };
        let api_version = field("apiVersion")?.ok_or_else(|| missing("apiVersion"))?;
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        let kind = field("kind")?.ok_or_else(|| missing("kind"))?;
        let name = field("metadata.name")?;
        let annotations = &header["metadata"]["annotations"];
        Ok(Self {
            text: text.into(),
            group: group.into(),
            kind,
            generated: name.is_none(),
            name: name
                .or(field("metadata.generateName")?)
                .ok_or_else(|| missing("metadata.name"))?,
            namespace: field("metadata.namespace")?,
            hook: Hook::from_annotations(annotations),
            keep: has_keep_policy(annotations),
            template: template.map(Arc::from),
            in_crds_folder: template.is_some_and(is_in_crds_folder),
            origin: origin.into(),
        })
    }

    /// The same document of the same template, with other content.
    pub fn with_body(&self, body: &Value) -> Result<Self, ManifestError> {
        Self::new(
            &yaml::to_json(body),
            body,
            self.template.as_deref(),
            &self.origin,
        )
    }

    pub fn kind_key(&self) -> KindKey {
        Kind::key_of(&self.group, &self.kind)
    }

    /// The ID that it gets when it is applied in `namespace`. A generated name ends in `*`.
    pub fn id_in(&self, namespace: &str, scopes: &impl Scopes) -> Id {
        let kind = self.kind_key();
        let is_namespaced = scopes.is_namespaced(&kind).unwrap_or(true);
        let namespace = self.namespace.as_deref().unwrap_or(namespace);
        let suffix = if self.generated { "*" } else { "" };
        let name = format!("{}{suffix}", self.name);
        Id::new(&kind, is_namespaced.then_some(namespace), &name)
    }

    /// Whether it names another namespace than this.
    pub fn is_outside(&self, namespace: &str) -> bool {
        self.namespace.as_ref().is_some_and(|own| own != namespace)
    }

    /// Whether it is of a kind that a pod waits for, and that needs no package to be installed first.
    pub fn may_hold_up_a_pod(&self) -> bool {
        let kinds =
            "Secret ConfigMap ServiceAccount PersistentVolumeClaim PriorityClass StorageClass";
        kinds.split(' ').any(|it| it == self.kind)
    }

    pub fn is_crd(&self) -> bool {
        self.group == "apiextensions.k8s.io" && self.kind == "CustomResourceDefinition"
    }

    /// For reading its fields where no cluster can say which namespace it is in.
    pub fn without_namespace(&self) -> Option<Object> {
        let id = Id::new(&self.kind_key(), None, &self.name);
        Some(Object::from_manifest(id, self.value().ok()?))
    }

    /// The object as kubectl reads it: YAML 1.1 scalars, merges, and the last of two equal keys.
    pub fn value(&self) -> Result<Value, ManifestError> {
        yaml::parse_value(&self.text, Extent::Whole)
            .map_err(|error| ManifestError::new(&self.origin, error.message))
    }
}

/// `CHART/crds/…` or `CHART/charts/SUB/crds/…`, but not `CHART/templates/crds/…`.
fn is_in_crds_folder(source: &str) -> bool {
    let parts: Vec<&str> = source.trim().split('/').collect();
    let mut parts = parts.as_slice();
    while let [_, "charts", rest @ ..] = parts {
        parts = rest;
    }
    matches!(parts, [_, "crds", _, ..] | ["crds", _])
}
