//! The files of `apply` and `remove`. kubectl reads them itself; kindwalk parses them only to know
//! what to wait for and what to mask.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::kube::{Id, Snapshot};
use crate::manifest::{self, Document};
use crate::package::render::kustomize::kustomize;
use crate::package::{Fetcher, Result, learn_secrets};
use crate::process::Commands;
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Location, ObjectSource, Objects};
use crate::wording::listed;

pub struct ObjectFiles {
    /// For each kubectl command: the namespace and the files.
    pub batches: Vec<Vec<OsString>>,
    pub documents: Vec<Document>,
    namespace: Option<String>,
}

pub fn describe(operation: Operation, objects: &Objects) -> ActionInfo {
    let name = |location: &Location| match location {
        Location::Path(path) => {
            let name = path.file_name().unwrap_or(path.as_os_str());
            name.display().to_string()
        }
        Location::Url(url) => url.clone(),
    };
    let target = match &objects.from {
        ObjectSource::Files(locations) => listed(locations.iter().map(name), 4),
        ObjectSource::Kustomize(location) => format!("the kustomization {}", name(location)),
        ObjectSource::Inline(_) => "an inline manifest".to_owned(),
    };
    ActionInfo::new(operation, Some(&target))
}

impl ObjectFiles {
    pub async fn load(
        objects: &Objects,
        fetcher: &Fetcher<'_>,
        commands: &Commands<'_>,
    ) -> Result<Self> {
        let (files, mut paths) = (fetcher.files, Vec::new());
        match &objects.from {
            ObjectSource::Inline(text) => paths.push(files.write("manifest.yaml", text)?),
            ObjectSource::Kustomize(location) => {
                paths.push(kustomize(location, "objects", fetcher, commands).await?)
            }
            ObjectSource::Files(locations) => {
                for location in locations {
                    paths.push(fetcher.location(location).await?);
                }
            }
        }
        // A file that does not parse is skipped, and kubectl reports what is wrong with it.
        let documents = Vec::from_iter(paths.iter().flat_map(|it| manifest::read(it)).flatten());
        learn_secrets(&documents, &fetcher.runner.recorder);
        let namespace = objects.namespace.as_ref();
        let batch = |namespace: Option<&String>, paths: &[PathBuf]| {
            let namespace = namespace
                .into_iter()
                .flat_map(|name| ["--namespace".into(), name.into()]);
            namespace
                .chain(paths.iter().flat_map(|path| files.flag("-f", path)))
                .collect()
        };
        let is_elsewhere =
            |it: &Document| it.namespace.is_some() && it.namespace.as_ref() != namespace;
        let mut batches = Vec::new();
        if namespace.is_some() && documents.iter().any(is_elsewhere) {
            // `--namespace` refuses a document that names another, so those go first, on their own.
            let (separate, rest): (Vec<_>, Vec<_>) =
                (documents.iter()).partition(|it| is_elsewhere(it) || it.kind == "Namespace");
            for (namespace, part) in [(None, separate), (namespace, rest)] {
                if !part.is_empty() {
                    batches.push(batch(
                        namespace,
                        &[files.write("objects.yaml", manifest::join(part))?],
                    ));
                }
            }
        } else {
            batches.push(batch(namespace, &paths));
        }
        Ok(Self {
            batches,
            documents,
            namespace: namespace.cloned(),
        })
    }

    /// One for each document.
    pub fn ids(&self, now: &Snapshot) -> Vec<Id> {
        let namespace = self.namespace.as_deref().unwrap_or("default");
        let id_of = |document: &Document| document.id_in(namespace, now);
        self.documents.iter().map(id_of).collect()
    }
}
