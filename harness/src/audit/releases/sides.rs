//! A team's releases before and after a change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::audit::repository::{Baseline, inputs};
use crate::git::{Checkout, Git, GitError};
use crate::paths::overlap;
use crate::platform::{ReadError, Reader, Release, Repository, files_of_kustomization};
use crate::scenario::{Chart, Location, Package, Source};

#[derive(Default)]
pub struct Sides {
    /// `None` if there is nothing to compare with.
    pub before: Option<Vec<Release>>,
    pub after: Vec<Release>,
    /// The ref and the commit that the earlier side is at.
    pub base: Option<(String, String)>,
    /// The files that differ between the two sides, if they are two states of one folder.
    pub changed_files: BTreeSet<PathBuf>,
    /// What was read.
    pub paths: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum SidesError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Git(#[from] GitError),
}

impl Sides {
    /// `paths` are absolute.
    pub async fn of(paths: &[PathBuf], reader: &Reader<'_>) -> Result<Self, SidesError> {
        Ok(Self {
            after: read(paths, reader).await?,
            paths: paths.to_vec(),
            ..Self::default()
        })
    }

    pub async fn between(from: &Path, to: &Path, reader: &Reader<'_>) -> Result<Self, SidesError> {
        let mut before = read(&[from.to_owned()], reader).await?;
        for release in &mut before {
            release.place = moved(&release.place, from, to);
        }
        Ok(Self {
            before: Some(before),
            ..Self::of(&[to.to_owned()], reader).await?
        })
    }

    /// The earlier side is the merge base with `name`, or with `is_exact` that ref itself.
    pub async fn since(
        (name, remote, is_exact): (&str, &str, bool),
        paths: &[PathBuf],
        reader: &Reader<'_>,
    ) -> Result<Self, SidesError> {
        let git = Git::containing(
            paths.first().map_or(Path::new("."), |it| it),
            reader.toolbox.runner,
        )
        .await?;
        let paths = paths
            .iter()
            .map(|it| git.inside(it))
            .collect::<Result<Vec<_>, _>>()?;
        let checkout = Checkout::of(&git).await?;
        let baseline = match is_exact {
            true => Baseline::at(&git, name.to_owned(), git.commit(name).await?, &checkout).await?,
            false => Baseline::of(&git, name, remote, &checkout).await?,
        };
        let (tree, folder) = (&baseline.tree, tempfile::tempdir().map_err(GitError::from)?);
        let root = folder.path().canonicalize().map_err(GitError::from)?;
        tree.write(tree.files_under(&tree.root), &root).await?;
        let copies = Vec::from_iter(paths.iter().map(|it| tree.copy_of(it, &root)));
        let remotes = git.remote_urls().await?;
        let mut before = reader
            .read(
                &copies,
                &Repository {
                    root: root.clone(),
                    remotes,
                },
            )
            .await?;
        let commit = baseline.short_commit();
        for release in &mut before {
            release.place = moved(&release.place, &root, &git.root);
            for package in release.package.iter_mut() {
                let paths = local_paths(&mut package.source);
                let is_local = !paths.is_empty();
                paths
                    .into_iter()
                    .for_each(|it| *it = moved(it, &root, &git.root));
                package.git_ref = package.git_ref.take().or(is_local.then(|| commit.clone()));
            }
        }
        Ok(Self {
            before: Some(before),
            base: Some((baseline.name, commit)),
            changed_files: baseline.changed,
            ..Self::of(&paths, reader).await?
        })
    }

    /// Whether a file of its chart, kustomization or manifests differs.
    pub fn has_changed_files(&self, package: &Package) -> bool {
        let mut source = package.source.clone();
        let paths = local_paths(&mut source)
            .into_iter()
            .flat_map(|it| inputs(it).into_iter().chain(files_of_kustomization(it)));
        let paths = Vec::from_iter(paths);
        package.git_ref.is_none()
            && self
                .changed_files
                .iter()
                .any(|file| paths.iter().any(|it| overlap(it, file)))
    }

    /// The folders of the charts that the releases take from this repository.
    pub fn own_charts(&self) -> impl Iterator<Item = &Path> {
        self.after
            .iter()
            .filter_map(|it| match &it.package.as_ref()?.source {
                Source::Chart(Chart::Local(path)) => Some(&**path),
                _ => None,
            })
    }
}

/// Outside any Git repository, the files' own folder stands for one.
async fn read(paths: &[PathBuf], reader: &Reader<'_>) -> Result<Vec<Release>, SidesError> {
    let first = paths.first().map_or(Path::new("."), |it| it);
    let repository = match Git::containing(first, reader.toolbox.runner).await {
        Ok(git) => Repository {
            remotes: git.remote_urls().await?,
            root: git.root,
        },
        Err(_) => Repository {
            root: first
                .ancestors()
                .find(|it| it.is_dir())
                .unwrap_or(first)
                .to_owned(),
            remotes: Vec::new(),
        },
    };
    Ok(reader.read(paths, &repository).await?)
}

fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from)
        .map_or(path.to_owned(), |rest| to.join(rest).components().collect())
}

fn local_paths(source: &mut Source) -> Vec<&mut PathBuf> {
    let locations = match source {
        Source::Chart(Chart::Local(path)) => return vec![path],
        Source::Kustomize(only) => std::slice::from_mut(only),
        Source::Manifests(all) => all,
        Source::Chart(Chart::Remote(_)) | Source::Render(_) => &mut [][..],
    };
    let paths = locations.iter_mut().filter_map(|it| match it {
        Location::Path(path) => Some(path),
        Location::Url(_) => None,
    });
    paths.collect()
}
