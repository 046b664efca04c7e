//! A local source as a Git ref has it.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::chart_metadata::outside_inputs;
use crate::git::{Git, GitError};
use crate::process::Runner;

/// How much of the repository a source needs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// The path, and what its links and `file://` dependencies lead to.
    Inputs,
    /// A kustomization may name any file.
    Repository,
}

/// Writes it under `folder`, and returns where `path` is there.
pub(super) async fn export(
    path: &Path,
    git_ref: &str,
    extent: Extent,
    folder: &Path,
    runner: &Runner,
) -> Result<PathBuf, GitError> {
    let git = Git::containing(path, runner).await?;
    let commit = git.commit(git_ref).await?;
    let copy = match git.export(&commit, path, folder).await {
        Err(GitError::Missing(path, _)) => Err(GitError::Missing(path, git_ref.to_owned())),
        copy => copy,
    }?;
    let mut inputs = IndexSet::<_>::from_iter(match extent {
        Extent::Inputs => outside_inputs(&copy),
        Extent::Repository => vec![folder.to_owned()],
    });
    let mut done = 0;
    while let Some(input) = inputs.get_index(done).cloned() {
        done += 1;
        let Ok(relative) = input.strip_prefix(folder) else {
            continue;
        };
        match git.export(&commit, &git.root.join(relative), folder).await {
            // The chart may hold a copy of it. If not, Helm says what is missing.
            Err(GitError::Missing(..)) => {}
            exported => inputs.extend(outside_inputs(&exported?)),
        }
    }
    Ok(copy)
}
