//! The charts in a repository's folders, and the values files that each is tested with.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use crate::manifest::chart::{CHART_FILE, outside_inputs};
use crate::paths::{Followed, follow};

const MAX_DEPTH: usize = 4;
const NOT_SEARCHED: [&str; 3] = ["target", "node_modules", "vendor"];

/// What a search of absolute folders found.
#[derive(Default)]
pub struct Search {
    /// Each chart's real folder, with the paths that lead to it. A chart's own subcharts do not count.
    pub charts: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    /// Where the folders and the links in them lead, whether or not that exists.
    starts: BTreeSet<PathBuf>,
}

impl Search {
    /// The folder itself may be a chart.
    pub fn of(folder: &Path) -> Self {
        let mut search = Self::default();
        search.starts.insert(follow(folder).real);
        search.visit(folder, MAX_DEPTH);
        search
    }

    pub fn merge(&mut self, other: Self) {
        for (real, paths) in other.charts {
            self.charts.entry(real).or_default().extend(paths);
        }
        self.starts.extend(other.starts);
    }

    /// The same search, had it been made under `to` in place of `from`.
    pub fn moved(self, from: &Path, to: &Path) -> Self {
        let moved = |path: &PathBuf| Some(to.join(path.strip_prefix(from).ok()?));
        let all = |paths: &BTreeSet<PathBuf>| paths.iter().filter_map(moved).collect();
        let charts = self.charts.iter();
        Self {
            charts: (charts.filter_map(|(real, paths)| Some((moved(real)?, all(paths))))).collect(),
            starts: all(&self.starts),
        }
    }

    /// Whether it would have found further charts in this folder, had they been there.
    pub fn reaches(&self, real: &Path) -> bool {
        let leads_there = |start: &PathBuf| match real.strip_prefix(start) {
            Ok(below) => below.iter().count() <= MAX_DEPTH && below.iter().all(is_searched),
            Err(_) => start.starts_with(real),
        };
        self.starts.iter().any(leads_there) && !self.charts.keys().any(|it| real.starts_with(it))
    }

    fn visit(&mut self, folder: &Path, depth: usize) {
        let real = follow(folder).real;
        if folder.join(CHART_FILE).is_file() {
            let paths = self.charts.entry(real).or_default();
            paths.insert(folder.to_owned());
            return;
        }
        let entries = folder.read_dir().into_iter().flatten().flatten();
        for entry in entries.filter(|_| depth > 0) {
            let (path, name) = (entry.path(), entry.file_name());
            // A chart may itself be called `vendor`.
            let is_chart = !is_hidden(&name) && path.join(CHART_FILE).is_file();
            if !is_chart && !is_searched(&name) {
                continue;
            }
            if path.is_symlink() {
                let target = follow(&path).real;
                // A link to a folder above would lead in a circle.
                if real.starts_with(&target) {
                    continue;
                }
                self.starts.insert(target);
            }
            if path.is_dir() {
                self.visit(&path, depth - 1);
            }
        }
    }
}

/// The path that a chart is known by: its real folder if the search found that too, or else a link.
pub fn known_path<'a>(real: &'a Path, paths: &'a BTreeSet<PathBuf>) -> &'a Path {
    paths.get(real).or(paths.first()).map_or(real, |it| it)
}

/// One path for each chart under the folder, which is absolute.
pub fn charts_in(folder: &Path) -> BTreeSet<PathBuf> {
    let charts = Search::of(folder).charts;
    let paths = charts.iter().map(|(real, paths)| known_path(real, paths));
    paths.map(Path::to_owned).collect()
}

/// `ci/*-values.yaml`, by name.
pub fn values_files(chart: &Path) -> BTreeSet<PathBuf> {
    let entries = chart.join("ci").read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    BTreeSet::from_iter(paths.filter(|it| it.is_file() && values_name(it).is_some()))
}

/// `persistence` for `ci/persistence-values.yaml`.
pub fn values_name(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.strip_suffix("-values.yaml")
}

/// The chart, then all that it reads through links and `file://` dependencies, however indirectly.
/// The links on the way count too.
pub fn inputs(chart: &Path) -> IndexSet<PathBuf> {
    let (mut inputs, mut links) = (IndexSet::new(), Vec::new());
    let mut pending = VecDeque::from([chart.to_owned()]);
    while let Some(path) = pending.pop_front() {
        let Followed { real, links: more } = follow(&path);
        links.extend(more);
        if inputs.insert(real.clone()) {
            pending.extend(outside_inputs(&real));
        }
    }
    inputs.extend(links);
    inputs
}

fn is_searched(name: &OsStr) -> bool {
    !is_hidden(name) && !NOT_SEARCHED.iter().any(|it| name == *it)
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
