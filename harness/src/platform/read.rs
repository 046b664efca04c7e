//! Reads all the releases under a path.

use std::path::{Path, PathBuf};

use regex::regex;

use super::helmfile::{Helmfile, HelmfileError};
use super::layout::{Layout, mentions, yaml_files};
use super::manifests::Manifest;
use super::release::{Name, Release};
use super::repository::Repository;
use super::{argocd, flux, kustomization};
use crate::manifest::ManifestError;
use crate::process::{Cmd, ProcessError};
use crate::tools::{Tool, ToolError, Toolbox};
use crate::wording::shortened;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    #[error(
        "helmfile cannot read {0}: {1}\nIf it needs an environment, name that with --environment."
    )]
    Helmfile(PathBuf, HelmfileError),
}

pub struct Reader<'a> {
    pub toolbox: &'a Toolbox<'a>,
    /// helmfile's.
    pub environment: Option<&'a str>,
    pub offline: bool,
}

impl Reader<'_> {
    pub async fn read(
        &self,
        paths: &[PathBuf],
        repository: &Repository,
    ) -> Result<Vec<Release>, ReadError> {
        let (mut releases, mut manifests) = (Vec::new(), Vec::new());
        for layout in paths.iter().map(|it| Layout::of(it)) {
            for file in &layout.helmfiles {
                let helmfile = Helmfile {
                    file,
                    environment: self.environment,
                    runner: &self
                        .toolbox
                        .runner_with(&[Tool::Helm, Tool::Helmfile])
                        .await?,
                    scratch: self.toolbox.folder.path(),
                };
                releases.extend(
                    helmfile
                        .releases()
                        .await
                        .map_err(|it| ReadError::Helmfile(file.clone(), it))?,
                );
            }
            for file in &layout.manifests {
                manifests.extend(Manifest::all_in(file, file)?);
            }
            for folder in &layout.kustomizations {
                match self.build(folder).await? {
                    Ok(built) => manifests.extend(built),
                    Err(why) => releases.push(unbuilt(folder, why)),
                }
            }
        }
        if manifests.iter().any(|it| it.body["kind"] == "HelmRelease") {
            releases.extend(flux::releases(&manifests, &around(repository), repository));
        }
        releases.extend(argocd::releases(&manifests, repository));
        Ok(releases)
    }

    /// The inner error says why Kustomize refuses it.
    async fn build(&self, folder: &Path) -> Result<Result<Vec<Manifest>, String>, ReadError> {
        let files = kustomization::files_of_kustomization(folder);
        let mut own = files
            .iter()
            .filter(|it| it.parent().and_then(kustomization::file_in).as_ref() == Some(it));
        if self.offline
            && own.any(|it| mentions(it, regex!(r#"(?m)^\s*- *["']?(\w+://|git@|github\.com/)"#)))
        {
            return Ok(Err(
                "it has a remote base, and --offline forbids downloads".into()
            ));
        }
        let (runner, file) = (
            self.toolbox.runner_with(&[Tool::Kubectl]).await?,
            self.toolbox.folder.path().join("built.yaml"),
        );
        // Flux lets a kustomization read files outside its folder.
        let build =
            Cmd::new("kubectl").args(["kustomize", "--load-restrictor=LoadRestrictionsNone", "."]);
        let finished = runner.query(&build.dir(folder).stdout_to(&file)).await?;
        Ok(match finished.exit.is_success() {
            true => Ok(Manifest::all_in(&file, folder)?),
            false => Err(runner
                .recorder
                .mask(finished.output.lines().last().unwrap_or_default())),
        })
    }
}

fn unbuilt(folder: &Path, why: String) -> Release {
    let files = kustomization::files_of_kustomization(folder).into_iter();
    Release {
        place: folder.to_owned(),
        name: Name {
            name: folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            ..Name::default()
        },
        unfollowed: vec![format!(
            "a kustomization that does not build: {}",
            shortened(&why)
        )],
        definition: files
            .map(|it| std::fs::read_to_string(it).ok().into())
            .collect(),
        ..Release::default()
    }
}

/// What HelmReleases may refer to, in the whole repository. A file that cannot be read holds none of it.
fn around(repository: &Repository) -> Vec<Manifest> {
    let mut files = yaml_files(&repository.root);
    files.retain(|it| {
        mentions(
            it,
            regex!(r#"toolkit\.fluxcd\.io/|"?kind"?: *["']?(ConfigMap|Secret)\b"#),
        )
    });
    files
        .iter()
        .flat_map(|it| Manifest::all_in(it, it).unwrap_or_default())
        .collect()
}
