//! `apply` and `remove`. kubectl reads the user's own files; kindwalk parses them only to follow them.

use std::path::PathBuf;

use super::kubectl::Write;
use super::masking::learn_secrets;
use super::render::read_all;
use super::rendered::identify;
use super::{ActionContext, ActionError, Packages, wait};
use crate::manifest::Document;
use crate::model::Id;
use crate::process::Cmd;
use crate::scenario::{ObjectSource, Objects};

pub async fn apply(
    objects: &Objects,
    packages: &Packages<'_>,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let (paths, documents) = gather(objects, packages, act).await?;
    let how = if objects.server_side {
        Write::ApplyServerSide
    } else {
        Write::Apply
    };
    act.run(on(how.command(), objects, &paths, act)).await?;
    let crds = documents.iter().filter(|document| document.is_crd());
    wait::until_ready(
        &crds
            .map(|crd| Id::new("crd", None, &crd.name))
            .collect::<Vec<_>>(),
        act,
    )
    .await
}

pub async fn remove(
    objects: &Objects,
    packages: &Packages<'_>,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let (paths, documents) = gather(objects, packages, act).await?;
    let (namespace, now) = (
        objects.namespace.as_deref().unwrap_or("default"),
        act.mirror.now(),
    );
    let ids: Vec<Id> = documents
        .iter()
        .map(|document| identify(document, namespace, &Default::default(), &now))
        .collect();
    let doomed = wait::with_dependents(wait::existing(&ids, act).await?, &act.mirror.now());
    act.run(on(
        Cmd::new("kubectl").args(["delete", "--wait=false"]),
        objects,
        &paths,
        act,
    ))
    .await?;
    wait::until_gone(&doomed, act).await
}

async fn gather(
    objects: &Objects,
    packages: &Packages<'_>,
    act: &ActionContext<'_>,
) -> Result<(Vec<PathBuf>, Vec<Document>), ActionError> {
    let mut paths = Vec::new();
    match &objects.from {
        ObjectSource::Inline(text) => paths.push(act.files.write("manifest.yaml", text)?),
        ObjectSource::Files(locations) => {
            for location in locations {
                paths.push(packages.fetcher(act).location(location).await?);
            }
        }
    }
    // What is wrong with a file is for kubectl to say.
    let documents: Vec<Document> = paths.chunks(1).flat_map(read_all).flatten().collect();
    learn_secrets(&documents, &act.runner.recorder);
    Ok((paths, documents))
}

fn on(cmd: Cmd, objects: &Objects, paths: &[PathBuf], act: &ActionContext) -> Cmd {
    cmd.args(
        objects
            .namespace
            .iter()
            .flat_map(|namespace| ["--namespace", namespace]),
    )
    .args(paths.iter().flat_map(|path| act.files.flag("-f", path)))
}
