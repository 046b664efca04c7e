//! A local source as a Git ref has it.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::git::{Git, GitError, Tree};
use crate::manifest::chart::outside_inputs;
use crate::process::Runner;

/// How much of the repository a source needs.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The path, and what its links and `file://` dependencies lead to.
    Inputs,
    /// A kustomization may name any file.
    Repository,
}

/// Writes it under `folder`, and returns where `path` is there.
pub async fn export(
    path: &Path,
    git_ref: &str,
    extent: Extent,
    folder: &Path,
    runner: &Runner,
) -> Result<PathBuf, GitError> {
    let git = Git::knowing(git_ref, path, runner).await?;
    let tree = Tree::of(&git, git_ref).await?;
    let copy = tree.export(&git.inside(path)?, folder).await?;
    if extent == Extent::Repository {
        let files = Vec::from_iter(tree.files_under(&tree.root));
        tree.write(files, folder).await?;
        return Ok(copy);
    }
    let (mut inputs, mut done) = (IndexSet::<_>::from_iter(outside_inputs(&copy)), 0);
    let mut exported = IndexSet::from([copy.clone()]);
    while let Some(input) = inputs.get_index(done).cloned() {
        done += 1;
        let Ok(relative) = input.strip_prefix(folder) else {
            continue;
        };
        match tree.export(&tree.root.join(relative), folder).await {
            Ok(real) if exported.insert(real.clone()) => inputs.extend(outside_inputs(&real)),
            // The chart may hold a copy of it. If not, Helm says what is missing.
            Ok(_) | Err(GitError::Missing(..) | GitError::Outside(..)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(copy)
}
