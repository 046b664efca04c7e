//! `apply` and `remove`, of the user's own objects. kubectl reads their files itself; kindwalk parses
//! them only to know what to wait for and what to mask.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use super::needed_objects::needed;
use super::{ActionContext, Result};
use crate::deploy::{DeployContext, WriteMode, wait};
use crate::kube::custom::is_custom;
use crate::kube::{Id, Object, Snapshot};
use crate::manifest::{self, Document};
use crate::package::render::kustomize::kustomize;
use crate::package::{Fetcher, Files, Rendered, learn_secrets};
use crate::process::{Cmd, Commands};
use crate::record::{ActionInfo, Operation};
use crate::scenario::{Location, ObjectSource, Objects};
use crate::wording::listed;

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

/// It waits until their CRDs are established.
pub async fn apply(
    objects: &Objects,
    needed_by: &[Arc<Rendered>],
    ctx: &mut ActionContext<'_>,
) -> Result<()> {
    let mut files = ObjectFiles::load(objects, &ctx.fetcher, &ctx.deploy.commands).await?;
    if !objects.needed_by.is_empty() {
        files = files
            .only_needed(needed_by, &ctx.fetcher, ctx.deploy)
            .await?;
    }
    write(objects, &files, ctx).await
}

/// Applies them unless all exist, and steps already wait for the custom resources among them. Returns their IDs.
pub async fn apply_unless_awaited(
    objects: &Objects,
    ctx: &mut ActionContext<'_>,
) -> Result<Vec<Id>> {
    ctx.deploy.commands.renew_deadline();
    let files = ObjectFiles::load(objects, &ctx.fetcher, &ctx.deploy.commands).await?;
    let now = ctx.deploy.mirror.sync().await?;
    let is_awaited = |id: &Id| !is_custom(id, &now) || ctx.packages.user_objects.has(id);
    if !files
        .ids(&now)
        .iter()
        .all(|id| now.get(id).is_some() && is_awaited(id))
    {
        write(objects, &files, ctx).await?;
    }
    Ok(files.ids(&ctx.deploy.mirror.now()))
}

async fn write(objects: &Objects, files: &ObjectFiles, ctx: &mut ActionContext<'_>) -> Result<()> {
    let (packages, ctx) = (&mut *ctx.packages, ctx.deploy);
    let mode = match objects.server_side {
        true => WriteMode::ApplyServerSide,
        false => WriteMode::Apply,
    };
    let before = ctx.mirror.now();
    for arguments in &files.batches {
        ctx.commands.run(mode.command().args(arguments)).await?;
    }
    let both = files
        .ids(&ctx.mirror.now())
        .into_iter()
        .zip(&files.documents);
    let manifests =
        both.filter_map(|(id, it)| Some(Arc::new(Object::from_manifest(id, it.value().ok()?))));
    let manifests = Vec::from_iter(manifests);
    (packages.user_manifests).extend(manifests.iter().map(|it| (it.id.clone(), it.clone())));
    wait::until_established(&files.documents, ctx).await?;
    if objects.wait {
        let now = ctx.mirror.sync().await?;
        (packages.user_objects).track(&manifests, objects.ready.as_ref(), &before, &now);
    }
    Ok(())
}

/// It waits until they and their dependents are deleted.
pub async fn remove(objects: &Objects, ctx: &mut ActionContext<'_>) -> Result<()> {
    let (packages, fetcher, ctx) = (&mut *ctx.packages, &ctx.fetcher, ctx.deploy);
    let files = ObjectFiles::load(objects, fetcher, &ctx.commands).await?;
    let ids = files.ids(&ctx.mirror.now());
    let existing = wait::existing(&ids, ctx).await?;
    let deleting = wait::with_dependents(existing, &ctx.mirror.now());
    let cmd = Cmd::new("kubectl").args(["delete", "--wait=false"]);
    for arguments in files.batches.iter().rev() {
        ctx.commands.run(cmd.clone().args(arguments)).await?;
    }
    packages.user_manifests.retain(|id, _| !ids.contains(id));
    packages.user_objects.forget(&ids);
    Ok(wait::until_deleted(&deleting, ctx).await?)
}

#[derive(Default)]
struct ObjectFiles {
    /// For each kubectl command: the namespace and the files.
    batches: Vec<Vec<OsString>>,
    documents: Vec<Document>,
    namespace: Option<String>,
}

impl ObjectFiles {
    async fn load(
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
        Self::new(paths, documents, objects.namespace.as_ref(), files)
    }

    /// It creates their namespaces, since no package has yet.
    async fn only_needed(
        self,
        packages: &[Arc<Rendered>],
        fetcher: &Fetcher<'_>,
        ctx: &DeployContext<'_>,
    ) -> Result<Self> {
        let now = ctx.mirror.now();
        let needed = needed(&self.documents, &self.ids(&now), packages, &now);
        if needed.is_empty() {
            ctx.recorder()
                .notice("The package needs none of these objects in order to start.");
            return Ok(Self::default());
        }
        let namespaces = BTreeSet::from_iter(needed.iter().filter_map(|it| it.1.namespace()));
        for name in namespaces
            .into_iter()
            .filter(|it| now.get(&Id::new("namespace", None, it)).is_none())
        {
            ctx.create_namespace(name).await?;
        }
        let documents = Vec::from_iter(needed.into_iter().map(|it| it.0.clone()));
        let file = fetcher
            .files
            .write("needed.yaml", manifest::join(&documents))?;
        Self::new(
            vec![file],
            documents,
            self.namespace.as_ref(),
            fetcher.files,
        )
    }

    /// `documents` are those of the files at `paths`.
    fn new(
        paths: Vec<PathBuf>,
        documents: Vec<Document>,
        namespace: Option<&String>,
        files: &Files,
    ) -> Result<Self> {
        let mut parts = vec![(namespace, paths)];
        let is_elsewhere = |it: &Document| namespace.is_some_and(|given| it.is_outside(given));
        if documents.iter().any(is_elsewhere) {
            // `--namespace` refuses a document that names another, so those go first, on their own.
            let (separate, rest): (Vec<_>, Vec<_>) =
                (documents.iter()).partition(|it| is_elsewhere(it) || it.kind == "Namespace");
            parts.clear();
            for (namespace, part) in [(None, separate), (namespace, rest)] {
                if !part.is_empty() {
                    let file = files.write("objects.yaml", manifest::join(part))?;
                    parts.push((namespace, vec![file]));
                }
            }
        }
        let batches = parts.iter().map(|(namespace, paths)| {
            let namespace = namespace.map(|name| ["--namespace".into(), name.into()]);
            let paths = paths.iter().map(|path| files.flag("-f", path));
            namespace.into_iter().chain(paths).flatten().collect()
        });
        Ok(Self {
            batches: batches.collect(),
            documents,
            namespace: namespace.cloned(),
        })
    }

    /// One for each document.
    fn ids(&self, now: &Snapshot) -> Vec<Id> {
        let namespace = self.namespace.as_deref().unwrap_or("default");
        let id_of = |document: &Document| document.id_in(namespace, now);
        self.documents.iter().map(id_of).collect()
    }
}
