//! The commit that a change started from, and what each chart was there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::charts::{inputs, values_name};
use super::outline::Outline;
use crate::git::{Checkout, Git, GitError, Tree};
use crate::manifest::chart::CHART_FILE;
use crate::paths::overlap;
use crate::scenario::Values;

/// Each may cost a cluster, and a chart that fails with this many is broken.
const MAX_OTHER_VALUES: usize = 4;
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
        self.changed.iter().any(|it| overlap(it, path))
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

    /// The earlier content of a values file that changed together with its chart, as when a key is renamed.
    /// If the chart renders as before, the new content is no step of an upgrade, and both versions get it.
    pub async fn earlier_values(
        &self,
        old: &Path,
        chart: &Path,
        file: &Path,
    ) -> Result<Option<Values>, GitError> {
        let earlier = old.join(file.strip_prefix(chart).unwrap_or(file));
        if !self.tree.has_file(&earlier) || !self.may_render_differently(old, chart) {
            return Ok(None);
        }
        let before = values(&self.tree.read(&earlier).await?);
        let now = values(&std::fs::read(file)?);
        Ok(before.filter(|it| Some(it) != now.as_ref()))
    }

    /// The values that the old version was tested with, the likeliest forerunner of `file` first.
    /// Left out are those that it gets anyway: `given`, or else what `file` holds.
    pub async fn other_values(
        &self,
        (old, chart): (&Path, &Path),
        file: Option<&Path>,
        given: Option<&Values>,
    ) -> Result<Vec<Values>, GitError> {
        let (removed, kept): (Vec<_>, Vec<_>) =
            (self.values_files(old).into_iter()).partition(|it| !chart.join(it).exists());
        let same = kept.iter().find(|it| Some(&*chart.join(it)) == file);
        let [removed, kept] = [&removed, &kept].map(|names| names.iter().map(Some));
        let names: Vec<_> = match same {
            Some(same) => vec![Some(same)],
            None => removed.chain([None]).chain(kept).collect(),
        };
        let mut all = Vec::new();
        for name in names.into_iter().take(MAX_OTHER_VALUES) {
            all.extend(match name {
                Some(name) => values(&self.tree.read(&old.join(name)).await?),
                None => Some(Values::new()),
            });
        }
        let from_file = values(&file.map(std::fs::read).transpose()?.unwrap_or_default());
        all.retain(|it| Some(it) != given.or(from_file.as_ref()));
        Ok(all)
    }

    /// The names of the values files that the old version had, and the chart no longer has.
    pub fn removed_values(&self, old: &Path, chart: &Path) -> Vec<PathBuf> {
        let names = self.values_files(old).into_iter();
        names.filter(|it| !chart.join(it).exists()).collect()
    }

    /// From the chart's folder.
    fn values_files(&self, old: &Path) -> Vec<PathBuf> {
        let folder = self.tree.follow(&old.join("ci")).real;
        let files = self.tree.files_under(&folder);
        let files = files.filter(|it| it.parent() == Some(&folder) && values_name(it).is_some());
        let names = files.filter_map(|it| Some(Path::new("ci").join(it.file_name()?)));
        names.collect()
    }

    fn may_render_differently(&self, old: &Path, chart: &Path) -> bool {
        let inputs = inputs(chart);
        let is_inert = |file: &Path| {
            file.starts_with(chart.join("ci"))
                || file == chart.join(CHART_FILE)
                || file.extension().is_some_and(|it| it == "md")
        };
        let mut changed = self.changed.iter();
        old != chart
            || changed.any(|file| !is_inert(file) && inputs.iter().any(|it| file.starts_with(it)))
    }
}

fn values(file: &[u8]) -> Option<Values> {
    match crate::yaml::one_value(file).ok()? {
        Value::Object(values) => Some(values),
        Value::Null => Some(Values::new()),
        _ => None,
    }
}
