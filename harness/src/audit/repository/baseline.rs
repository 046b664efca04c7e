//! The commit that a change started from, and what each chart was there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::outline::Outline;
use crate::git::{Checkout, Git, GitError, Tree};
use crate::manifest::chart::CHART_FILE;

/// Enough to tell a commit from the others, in a report.
const SHORT_HASH: usize = 12;

pub struct Baseline<'a> {
    /// As the user knows it.
    pub name: String,
    pub commit: String,
    pub tree: Tree<'a>,
    pub outline: Outline,
    pub changed: BTreeSet<PathBuf>,
}

impl<'a> Baseline<'a> {
    /// A branch that was never checked out is only there as `remote`'s.
    pub async fn of(
        git: &Git<'a>,
        name: &str,
        remote: &str,
        checkout: &Checkout,
    ) -> Result<Self, GitError> {
        let mut name = name.to_owned();
        let on_remote = format!("{remote}/{name}");
        if git.commit(&name).await.is_err() && git.commit(&on_remote).await.is_ok() {
            name = on_remote;
        }
        let commit = git.merge_base(&name).await?;
        Self::at(git, name, commit, checkout).await
    }

    pub async fn at(
        git: &Git<'a>,
        name: String,
        commit: String,
        checkout: &Checkout,
    ) -> Result<Self, GitError> {
        let tree = Tree::of(git, &commit).await?;
        Ok(Self {
            changed: checkout.changed_since(&tree),
            outline: Outline::of(&tree).await?,
            tree,
            name,
            commit,
        })
    }

    pub fn short_commit(&self) -> String {
        self.commit.chars().take(SHORT_HASH).collect()
    }

    pub fn has_changed(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.changed.contains(it))
            || self.changed_under(path).next().is_some()
    }

    pub fn changed_under<'b>(&'b self, path: &'b Path) -> impl Iterator<Item = &'b PathBuf> {
        let files = self.changed.range(path.to_owned()..);
        files.take_while(move |it| it.starts_with(path))
    }

    /// The folders with a changed file in them, at any depth.
    pub fn changed_folders(&self) -> BTreeSet<&Path> {
        let folders = self.changed.iter().flat_map(|it| it.ancestors());
        BTreeSet::from_iter(folders.filter(|it| it.starts_with(&self.tree.root)))
    }

    /// The real folder of the chart that this path led to.
    pub fn chart_at(&self, path: &Path) -> Option<PathBuf> {
        (self.tree.has_file(&path.join(CHART_FILE))).then(|| self.tree.follow(path).real)
    }
}
