//! The values files that charts were tested with at the baseline.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use super::baseline::Baseline;
use super::charts::{inputs, values_name};
use crate::git::GitError;
use crate::manifest::chart::CHART_FILE;
use crate::scenario::Values;

/// Each may cost a cluster, and a chart that fails with this many is broken.
const MAX_OTHER_VALUES: usize = 4;

/// In its methods, `old` is a chart's folder at the baseline, and `chart` its folder now.
pub struct EarlierValues<'a> {
    baseline: &'a Baseline<'a>,
    /// Only the files that hold values.
    files: BTreeMap<PathBuf, Values>,
}

impl<'a> EarlierValues<'a> {
    /// Git writes the files of all these charts at once.
    pub async fn read(baseline: &'a Baseline<'a>, charts: &[&Path]) -> Result<Self, GitError> {
        let (tree, files) = (&baseline.tree, BTreeMap::new());
        let (mut all, folder) = (Self { baseline, files }, tempfile::tempdir()?);
        let paths = |old: &&Path| Vec::from_iter(all.names(old).iter().map(|it| old.join(it)));
        let paths = charts.iter().flat_map(paths).filter(|it| tree.has_file(it));
        let paths = Vec::from_iter(paths.map(|it| (tree.follow(&it).real, it)));
        tree.write(paths.iter().map(|(real, _)| &**real), folder.path())
            .await?;
        for (real, path) in paths {
            let content = fs::read(tree.copy_of(&real, folder.path()))?;
            all.files.extend(values(&content).map(|it| (path, it)));
        }
        Ok(all)
    }

    /// The earlier content of a values file that changed together with its chart, as when a key is renamed.
    /// If the chart renders as before, the new content is no step of an upgrade, and both versions get it.
    pub fn of_file(&self, old: &Path, chart: &Path, file: &Path) -> io::Result<Option<Values>> {
        let earlier = old.join(file.strip_prefix(chart).unwrap_or(file));
        let (before, now) = (self.files.get(&earlier), values(&fs::read(file)?));
        let is_own = |it: &&Values| Some(*it) != now.as_ref() && self.may_differ(old, chart);
        Ok(before.filter(is_own).cloned())
    }

    /// The values that the old version was tested with, the likeliest forerunner of `file` first.
    /// Left out are those that it gets anyway: `given`, or else what `file` holds.
    pub fn others(
        &self,
        (old, chart): (&Path, &Path),
        file: Option<&Path>,
        given: Option<&Values>,
    ) -> io::Result<Vec<Values>> {
        let (removed, kept): (Vec<_>, Vec<_>) =
            (self.names(old).into_iter()).partition(|it| !chart.join(it).exists());
        let same = kept.iter().find(|it| Some(&*chart.join(it)) == file);
        let [removed, kept] = [&removed, &kept].map(|names| names.iter().map(Some));
        let names: Vec<_> = match same {
            Some(same) => vec![Some(same)],
            None => removed.chain([None]).chain(kept).collect(),
        };
        let all = names.into_iter().take(MAX_OTHER_VALUES);
        let all = all.filter_map(|name| match name {
            Some(name) => self.files.get(&old.join(name)).cloned(),
            None => Some(Values::new()),
        });
        let from_file = values(&file.map(fs::read).transpose()?.unwrap_or_default());
        Ok(all
            .filter(|it| Some(it) != given.or(from_file.as_ref()))
            .collect())
    }

    /// The names of the values files that the old version had, and the chart no longer has.
    pub fn removed(&self, old: &Path, chart: &Path) -> Vec<PathBuf> {
        let names = self.names(old).into_iter();
        names.filter(|it| !chart.join(it).exists()).collect()
    }

    /// From the chart's folder.
    fn names(&self, old: &Path) -> Vec<PathBuf> {
        let tree = &self.baseline.tree;
        let folder = tree.follow(&old.join("ci")).real;
        let files = tree.files_under(&folder);
        let files = files.filter(|it| it.parent() == Some(&folder) && values_name(it).is_some());
        let names = files.filter_map(|it| Some(Path::new("ci").join(it.file_name()?)));
        names.collect()
    }

    /// Whether the two versions may render differently.
    fn may_differ(&self, old: &Path, chart: &Path) -> bool {
        let is_inert = |file: &PathBuf| {
            file.starts_with(chart.join("ci"))
                || *file == chart.join(CHART_FILE)
                || file.extension().is_some_and(|it| it == "md")
        };
        let inputs = inputs(chart);
        let mut changed = inputs.iter().flat_map(|it| self.baseline.changed_under(it));
        old != chart || !changed.all(is_inert)
    }
}

fn values(file: &[u8]) -> Option<Values> {
    match crate::yaml::one_value(file).ok()? {
        Value::Object(values) => Some(values),
        Value::Null => Some(Values::new()),
        _ => None,
    }
}
