//! The commit that a change started from, and what each chart was there.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::charts::{inputs, values_name};
use crate::git::{Git, GitError};
use crate::package::chart_metadata::{CHART_FILE, ChartMetadata};
use crate::scenario::Values;

pub(super) struct Baseline<'a> {
    pub git: Git<'a>,
    /// As the user knows it.
    pub name: String,
    pub commit: String,
    pub files: BTreeSet<PathBuf>,
    changed: BTreeSet<PathBuf>,
}

impl<'a> Baseline<'a> {
    /// A branch that was never checked out is only there as `remote`'s.
    pub async fn of(git: Git<'a>, name: &str, remote: &str) -> Result<Self, GitError> {
        let mut name = name.to_owned();
        let on_remote = format!("{remote}/{name}");
        if git.commit(&name).await.is_err() && git.commit(&on_remote).await.is_ok() {
            name = on_remote;
        }
        let commit = git.merge_base(&name).await?;
        Ok(Self {
            files: git.files_at(&commit).await?,
            changed: git.changed_since(&commit).await?,
            git,
            name,
            commit,
        })
    }

    /// The chart if it changed, or else a changed file or folder that it reads.
    pub fn changed_input(&self, chart: &Path) -> Option<PathBuf> {
        inputs(chart)
            .into_iter()
            .find(|input| self.changed.iter().any(|it| it.starts_with(input)))
    }

    /// Wherever they are in the repository. A subchart counts as its parent.
    pub fn changed_charts(&self) -> BTreeSet<&Path> {
        let is_chart = |it: &&Path| it.starts_with(&self.git.root) && it.join(CHART_FILE).is_file();
        let changed = self.changed.iter();
        changed
            .filter_map(|file| file.ancestors().filter(is_chart).last())
            .collect()
    }

    pub async fn metadata(&self, chart: &Path) -> Result<ChartMetadata, GitError> {
        let bytes = self
            .git
            .read_at(&self.commit, &chart.join(CHART_FILE))
            .await?;
        Ok(ChartMetadata::parse(&bytes))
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
        if !self.files.contains(&earlier) || !self.may_render_differently(chart) {
            return Ok(None);
        }
        let bytes = self.git.read_at(&self.commit, &earlier).await?;
        let (before, now) = (
            crate::yaml::one_value(&bytes),
            crate::yaml::one_value(&std::fs::read(file)?),
        );
        Ok(match before {
            _ if before == now => None,
            Ok(Value::Object(values)) => Some(values),
            Ok(Value::Null) => Some(Values::new()),
            _ => None,
        })
    }

    /// The names of the values files that the old version had, and the chart no longer has.
    pub fn removed_values(&self, old: &Path, chart: &Path) -> Vec<&Path> {
        let files = self
            .files
            .iter()
            .filter(|it| it.parent() == Some(&old.join("ci")));
        let files = files.filter(|it| values_name(it).is_some());
        let names = files.filter_map(|it| it.strip_prefix(old).ok());
        names.filter(|it| !chart.join(it).exists()).collect()
    }

    fn may_render_differently(&self, chart: &Path) -> bool {
        let inputs = inputs(chart);
        let is_inert = |file: &Path| {
            file.starts_with(chart.join("ci"))
                || file == chart.join(CHART_FILE)
                || file.extension().is_some_and(|it| it == "md")
        };
        let mut changed = self.changed.iter();
        changed.any(|file| !is_inert(file) && inputs.iter().any(|it| file.starts_with(it)))
    }
}
