//! The charts in a repository's folders, and the values files that each is tested with.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::package::chart_metadata::{CHART_FILE, outside_inputs};

const MAX_DEPTH: usize = 4;
const NOT_SEARCHED: [&str; 3] = ["target", "node_modules", "vendor"];

/// The folder itself if it is a chart. A chart's own subcharts do not count.
pub fn charts_in(folder: &Path) -> BTreeSet<PathBuf> {
    search(folder.to_owned(), MAX_DEPTH).into_iter().collect()
}

/// The same among the files of a commit.
pub fn charts_among(files: &BTreeSet<PathBuf>, folder: &Path) -> BTreeSet<PathBuf> {
    let charts = files.iter().filter(|it| it.ends_with(CHART_FILE));
    let is_found = |chart: &&Path| {
        let mut above = chart
            .ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(folder));
        chart.strip_prefix(folder).is_ok_and(|below| {
            below.iter().count() <= MAX_DEPTH
                && below.iter().all(|it| is_searched(&it.to_string_lossy()))
        }) && !above.any(|it| files.contains(&it.join(CHART_FILE)))
    };
    charts
        .filter_map(|it| it.parent())
        .filter(is_found)
        .map(Path::to_owned)
        .collect()
}

/// `ci/*-values.yaml`, by name.
pub fn values_files(chart: &Path) -> BTreeSet<PathBuf> {
    let entries = chart.join("ci").read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    paths
        .filter(|it| it.is_file() && values_name(it).is_some())
        .collect()
}

/// `persistence` for `ci/persistence-values.yaml`.
pub fn values_name(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.strip_suffix("-values.yaml")
}

/// The chart, then all that it reads through links and `file://` dependencies, however indirectly.
pub fn inputs(chart: &Path) -> IndexSet<PathBuf> {
    let (mut inputs, mut done) = (IndexSet::from([chart.to_owned()]), 0);
    while let Some(input) = inputs.get_index(done) {
        inputs.extend(outside_inputs(input));
        done += 1;
    }
    inputs
}

fn search(folder: PathBuf, depth: usize) -> Vec<PathBuf> {
    if folder.join(CHART_FILE).is_file() {
        return vec![folder];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let searched = entries.filter(|entry| {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        depth > 0 && is_folder && is_searched(&entry.file_name().to_string_lossy())
    });
    searched
        .flat_map(|entry| search(entry.path(), depth - 1))
        .collect()
}

fn is_searched(name: &str) -> bool {
    !name.starts_with('.') && !NOT_SEARCHED.contains(&name)
}
