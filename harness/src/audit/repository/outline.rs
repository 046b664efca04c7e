//! A copy of a commit's links and Chart.yaml files, so that its charts are found as those on the disk are.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::charts::{Search, inputs};
use crate::git::{GitError, Tree};
use crate::manifest::chart::{CHART_FILE, ChartMetadata, REQUIREMENTS_FILE};

/// Its methods take and return paths in the repository.
pub struct Outline {
    root: PathBuf,
    /// The real path of the root's copy.
    copy: PathBuf,
    _folder: TempDir,
}

impl Outline {
    pub async fn of(tree: &Tree<'_>) -> Result<Self, GitError> {
        let folder = tempfile::tempdir()?;
        let copy = folder.path().canonicalize()?;
        let files = tree.files.keys();
        let files = files.filter(|it| it.ends_with(CHART_FILE) || it.ends_with(REQUIREMENTS_FILE));
        let files = files.map(|it| tree.follow(it).real);
        let files = Vec::from_iter(files.filter(|it| tree.files.contains_key(it)));
        let all = files.iter().map(|it| &**it).chain(tree.links());
        tree.write(all, &copy).await?;
        Ok(Self {
            root: tree.root.clone(),
            copy,
            _folder: folder,
        })
    }

    pub fn search(&self, folder: &Path) -> Search {
        Search::of(&self.copy_of(folder)).moved(&self.copy, &self.root)
    }

    pub fn inputs(&self, chart: &Path) -> Vec<PathBuf> {
        let inputs = inputs(&self.copy_of(chart));
        let inputs = inputs.iter().flat_map(|it| it.strip_prefix(&self.copy));
        inputs.map(|it| self.root.join(it)).collect()
    }

    /// `None` if there is no chart.
    pub fn metadata(&self, chart: &Path) -> Option<ChartMetadata> {
        ChartMetadata::find(&self.copy_of(chart))
    }

    fn copy_of(&self, path: &Path) -> PathBuf {
        self.copy
            .join(path.strip_prefix(&self.root).unwrap_or(path))
    }
}
