//! The Kubernetes objects of a team's files.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::release::Name;
use crate::kube::{api_group, text};
use crate::manifest::{self, ManifestError};

#[derive(Clone)]
pub struct Manifest {
    /// Its file, or the kustomization that it was built by.
    pub place: PathBuf,
    pub body: Value,
}

impl Manifest {
    pub fn all_in(file: &Path, place: &Path) -> Result<Vec<Self>, ManifestError> {
        let new = |body| Self {
            place: place.to_owned(),
            body,
        };
        manifest::read(file)?
            .iter()
            .map(|it| it.value().map(new))
            .collect()
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        api_group(&self.body) == group && self.body["kind"] == kind
    }

    pub fn name(&self) -> Name {
        let metadata = &self.body["metadata"];
        Name {
            namespace: text(&metadata["namespace"]).into(),
            name: text(&metadata["name"]).into(),
        }
    }

    /// A namespace that is left out may be any.
    pub fn is_named(&self, wanted: &Name) -> bool {
        let own = self.name();
        own.name == wanted.name
            && (own.namespace == wanted.namespace
                || own.namespace.is_empty()
                || wanted.namespace.is_empty())
    }

    /// The error names the field.
    pub fn spec<T: DeserializeOwned>(&self) -> Result<T, String> {
        let mut spec = self.body["spec"].clone();
        drop_null_settings(&mut spec);
        serde_path_to_error::deserialize(spec)
            .map_err(|error| format!("its spec, which is not valid: {error}"))
    }
}

/// The API server does so too. Among values, a null means something.
fn drop_null_settings(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, it| !it.is_null());
            let settings = fields
                .iter_mut()
                .filter(|(key, _)| !matches!(&***key, "values" | "valuesObject"));
            settings.for_each(|(_, it)| drop_null_settings(it));
        }
        Value::Array(items) => items.iter_mut().for_each(drop_null_settings),
        _ => {}
    }
}

/// Of the manifests that fit, the one whose place shares the most with `place`.
pub fn nearest<'a>(all: impl Iterator<Item = &'a Manifest>, place: &Path) -> Option<&'a Manifest> {
    let shared = |it: &Manifest| {
        it.place
            .iter()
            .zip(place)
            .take_while(|(a, b)| a == b)
            .count()
    };
    all.min_by_key(|it| (it.place != place, std::cmp::Reverse(shared(it))))
}
