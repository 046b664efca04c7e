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
        let (mut releases, mut manifests, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
        for layout in paths.iter().map(|it| Layout::of(it)) {
            for file in layout.helmfiles {
                let helmfile = Helmfile {
                    file: &file,
                    environment: self.environment,
                    runner: &self
                        .toolbox
                        .runner_with(&[Tool::Helm, Tool::Helmfile])
                        .await?,
                    scratch: self.toolbox.folder.path(),
                };
                match helmfile.releases().await {
                    Ok(more) => releases.extend(more),
                    Err(HelmfileError::Process(error)) => return Err(error.into()),
                    Err(error) => unreadable.push((file.clone(), ReadError::Helmfile(file, error))),
                }
            }
            for file in layout.manifests {
                match Manifest::all_in(&file, &file) {
                    Ok(more) => manifests.extend(more),
                    Err(error) => unreadable.push((file, error.into())),
                }
            }
            for folder in &layout.kustomizations {
                match self.build(folder).await? {
                    Ok(built) => manifests.extend(built),
                    Err(why) => {
                        let what = format!(
                            "a kustomization that `kubectl kustomize` refuses: {}",
                            shortened(&why)
                        );
                        releases.push(unread(
                            folder,
                            what,
                            kustomization::files_of_kustomization(folder),
                        ));
                    }
                }
            }
        }
        if manifests.iter().any(|it| it.body["kind"] == "HelmRelease") {
            releases.extend(flux::releases(&manifests, &around(repository), repository));
        }
        releases.extend(argocd::releases(&manifests, repository));
        // One file that cannot be read must not hide the others.
        if releases.is_empty() && !unreadable.is_empty() {
            return Err(unreadable.remove(0).1);
        }
        for (file, error) in unreadable {
            let said = error
                .to_string()
                .replace(&format!("{}/", repository.root.display()), "");
            let what = format!(
                "a file that it cannot read: {}",
                said.lines().next().unwrap_or_default()
            );
            releases.push(Release {
                has_unknown_inputs: matches!(error, ReadError::Helmfile(..)),
                ..unread(&file, what, [file.clone()])
            });
        }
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
        // The later lines of an error quote the files, which may hold a Secret.
        let said = finished
            .output
            .lines()
            .find_map(|it| it.strip_prefix("error: "));
        Ok(match finished.exit.is_success() {
            true => Ok(Manifest::all_in(&file, folder)?),
            false => Err(runner
                .recorder
                .mask(said.unwrap_or("kubectl gives no reason"))),
        })
    }
}

/// Stands for whatever releases are at `place`, and changes when one of `files` does.
fn unread(place: &Path, what: String, files: impl IntoIterator<Item = PathBuf>) -> Release {
    Release {
        place: place.to_owned(),
        name: Name {
            name: place
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            ..Name::default()
        },
        unfollowed: vec![what],
        definition: files
            .into_iter()
            .map(|it| std::fs::read(it).ok().into())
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
