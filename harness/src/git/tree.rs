//! The files of a commit, with those of its submodules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Entry, Git, GitError, Kind, Result};
use crate::paths::{Followed, follow_with, overlap};
use crate::process::Cmd;

const MAX_PATHS_PER_COMMAND: usize = 500;

/// Its paths are absolute, as if the commit were checked out.
pub struct Tree<'a> {
    pub root: PathBuf,
    /// The ref that it was asked for by.
    name: String,
    pub files: BTreeMap<PathBuf, Entry>,
    /// The commit of each submodule.
    pub submodules: BTreeMap<PathBuf, String>,
    /// The submodules whose commit is not on this machine, so that their files are unknown.
    pub unreadable: BTreeSet<PathBuf>,
    link_targets: BTreeMap<PathBuf, PathBuf>,
    /// The repository and each submodule, by its folder.
    parts: BTreeMap<PathBuf, Part<'a>>,
}

struct Part<'a> {
    git: Git<'a>,
    /// Holds a private index with the commit's files.
    index: TempDir,
}

impl<'a> Tree<'a> {
    pub async fn of(git: &Git<'a>, name: &str) -> Result<Self> {
        let mut tree = Self {
            root: git.root.clone(),
            name: name.to_owned(),
            files: BTreeMap::new(),
            submodules: BTreeMap::new(),
            unreadable: BTreeSet::new(),
            link_targets: BTreeMap::new(),
            parts: BTreeMap::new(),
        };
        let mut pending = vec![(git.root.clone(), git.clone(), git.commit(name).await?)];
        while let Some((folder, holder, commit)) = pending.pop() {
            let part = Part::of(holder, &commit).await?;
            for (path, entry) in part.git.listing(part.command(), &folder).await? {
                if entry.kind != Kind::Submodule {
                    tree.files.insert(path, entry);
                    continue;
                }
                match git.submodule_with(&entry.id, &path).await? {
                    Some(holder) => pending.push((path.clone(), holder, entry.id.clone())),
                    None => drop(tree.unreadable.insert(path.clone())),
                }
                tree.submodules.insert(path, entry.id);
            }
            tree.parts.insert(folder, part);
        }
        let folder = tempfile::tempdir()?;
        let links = Vec::from_iter(tree.links().map(Path::to_owned));
        tree.write(links.iter().map(|it| &**it), folder.path())
            .await?;
        for link in links {
            let target = tree.copy_of(&link, folder.path()).read_link()?;
            tree.link_targets.insert(link, target);
        }
        Ok(tree)
    }

    pub fn links(&self) -> impl Iterator<Item = &Path> {
        let links = self.files.iter().filter(|(_, it)| it.kind == Kind::Link);
        links.map(|(path, _)| &**path)
    }

    /// Through the commit's own links.
    pub fn follow(&self, path: &Path) -> Followed {
        follow_with(path, |it| self.link_targets.get(it).cloned())
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.files.contains_key(&self.follow(path).real)
    }

    /// The file itself, or all the files in the folder. `real` has no link in it.
    pub fn files_under<'b>(&'b self, real: &'b Path) -> impl Iterator<Item = &'b Path> {
        let files = self.files.range(real.to_owned()..).map(|(path, _)| &**path);
        files.take_while(move |it| it.starts_with(real))
    }

    /// Where a file or a folder leads, if all that it holds can be read.
    pub fn find(&self, path: &Path) -> Result<Followed> {
        let followed = self.follow(path);
        let real = &followed.real;
        if let Some(submodule) = self.unreadable.iter().find(|it| overlap(it, real)) {
            return Err(GitError::SubmoduleCommit {
                path: self.relative(submodule).to_owned(),
                commit: self.submodules[submodule].clone(),
            });
        }
        if !real.starts_with(&self.root) {
            return Err(GitError::Outside(real.clone(), self.root.clone()));
        }
        if self.files_under(real).next().is_none() {
            let path = self.relative(path).to_owned();
            return Err(GitError::Missing(path, self.name.clone()));
        }
        Ok(followed)
    }

    /// Writes a file or a folder and the links that lead to it, and returns its real place in `folder`.
    pub async fn export(&self, path: &Path, folder: &Path) -> Result<PathBuf> {
        let Followed { real, links } = self.find(path)?;
        let files = links.iter().map(|it| &**it).chain(self.files_under(&real));
        self.write(Vec::from_iter(files), folder).await?;
        Ok(self.copy_of(&real, folder))
    }

    /// Writes these files under `folder` in place of the root.
    /// `git archive` would leave out what is marked `export-ignore`.
    pub async fn write(&self, files: impl IntoIterator<Item = &Path>, folder: &Path) -> Result<()> {
        let mut remaining = Vec::from_iter(files);
        // A submodule comes after what holds it.
        for (base, part) in self.parts.iter().rev() {
            let own = Vec::from_iter(remaining.iter().filter_map(|it| it.strip_prefix(base).ok()));
            remaining.retain(|it| !it.starts_with(base));
            for files in own.chunks(MAX_PATHS_PER_COMMAND) {
                let write = part
                    .command()
                    .args(["checkout-index", "--force", "--prefix"]);
                let write = write.arg(self.copy_of(base, folder).join(""));
                part.git.output(write.arg("--").args(files)).await?;
            }
        }
        Ok(())
    }

    /// Where `write` puts it.
    pub fn copy_of(&self, path: &Path, folder: &Path) -> PathBuf {
        folder.join(self.relative(path)).components().collect()
    }

    fn relative<'b>(&self, path: &'b Path) -> &'b Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }
}

impl<'a> Part<'a> {
    async fn of(git: Git<'a>, commit: &str) -> Result<Self> {
        let index = tempfile::tempdir()?;
        let part = Self { git, index };
        let read = part
            .command()
            .args(["read-tree", "--no-recurse-submodules", commit]);
        part.git.output(read).await?;
        Ok(part)
    }

    fn command(&self) -> Cmd {
        let settings = [
            "-c",
            "core.sparseCheckout=false",
            "-c",
            "core.symlinks=true",
        ];
        let git = self.git.command(settings);
        git.env("GIT_INDEX_FILE", self.index.path().join("index"))
    }
}
