//! The charts as they are now, with those that the checkout leaves out.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::charts::{Search, inputs};
use super::outline::Outline;
use crate::git::{Checkout, Git, GitError, Tree};
use crate::manifest::chart::ChartMetadata;

/// The default is a folder that is in no Git repository.
#[derive(Default)]
pub struct WorkingTree {
    pub checkout: Checkout,
    /// Of the last commit, in a sparse checkout.
    outline: Option<Outline>,
}

impl WorkingTree {
    pub async fn of(git: &Git<'_>) -> Result<Self, GitError> {
        let (checkout, mut outline) = (Checkout::of(git).await?, None);
        if !checkout.left_out.is_empty() {
            outline = Some(Outline::of(&Tree::of(git, "HEAD").await?).await?);
        }
        Ok(Self { checkout, outline })
    }

    pub fn search(&self, folder: &Path) -> Search {
        let mut search = Search::of(folder);
        if let Some(outline) = &self.outline {
            let mut committed = outline.search(folder);
            committed.charts.retain(|real, paths| {
                self.left_out(real).is_some() || paths.iter().any(|it| self.left_out(it).is_some())
            });
            search.merge(committed);
        }
        search
    }

    /// As [`inputs`].
    pub fn inputs(&self, chart: &Path) -> IndexSet<PathBuf> {
        let mut inputs = inputs(chart);
        inputs.extend(self.outline.iter().flat_map(|it| it.inputs(chart)));
        inputs
    }

    /// `None` if there is no chart.
    pub fn metadata(&self, chart: &Path) -> Option<ChartMetadata> {
        let committed = || self.left_out(chart).and(self.outline.as_ref());
        ChartMetadata::find(chart).or_else(|| committed()?.metadata(chart))
    }

    /// A file there that the sparse checkout leaves out.
    pub fn left_out(&self, path: &Path) -> Option<&Path> {
        let first = self.checkout.left_out.range(path.to_owned()..).next()?;
        first.starts_with(path).then_some(first)
    }
}
