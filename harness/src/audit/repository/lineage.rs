//! What each chart was at the baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::baseline::Baseline;
use super::charts::{Search, known_path};
use super::moves::{Candidate, origins};
use super::working_tree::WorkingTree;
use crate::git::Entry;
use crate::manifest::chart::ChartMetadata;
use crate::paths::follow;

/// All its paths are real folders.
#[derive(Default)]
pub struct Lineage {
    /// No entry for a new chart, and several folders where it cannot be told.
    earlier: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The changed charts that the search did not find. A subchart counts as its parent.
    pub elsewhere: BTreeSet<PathBuf>,
    /// The charts that the search would have found at the baseline, and that are nowhere now.
    pub removed: BTreeSet<PathBuf>,
}

impl Lineage {
    /// Charts that moved out of the searched folders are added to `now`, since they have an upgrade to test.
    pub fn trace(
        now: &mut Search,
        before: &Search,
        baseline: &Baseline,
        working: &WorkingTree,
    ) -> Self {
        let name = |chart: Option<ChartMetadata>| chart.map(|it| it.name);
        let name_now = |chart: &Path| name(working.metadata(chart));
        let name_before = |chart: &Path| name(baseline.outline.metadata(chart));
        let changed = baseline.changed_folders();
        let changed = || changed.iter().copied();
        let is_chart = |it: &&Path| name_now(it).is_some() && follow(it).real == *it;
        let mut elsewhere = outermost(changed().filter(is_chart));
        elsewhere.retain(|chart| !chart.ancestors().any(|it| now.charts.contains_key(it)));

        let found = now.charts.iter();
        let found = found.map(|(real, paths)| (real, known_path(real, paths)));
        let (mut earlier, mut arrived) = (BTreeMap::new(), Vec::new());
        for (real, path) in found.chain(elsewhere.iter().map(|it| (it, &**it))) {
            let in_place = baseline.chart_at(path).or_else(|| baseline.chart_at(real));
            if in_place.as_deref().and_then(name_before) != name_now(real) {
                arrived.push(candidate(real, name_now(real), &working.checkout.files));
            }
            earlier.extend(in_place.map(|old| (real.clone(), vec![old])));
        }
        let has_left = |chart: &&Path| {
            let mut absent = working.checkout.absent_submodules();
            name_before(chart).is_some_and(|name| Some(name) != name_now(chart))
                && baseline.tree.follow(chart).real == *chart
                && !absent.any(|it| chart.starts_with(it))
        };
        let gone = outermost(changed().filter(has_left));
        let files = &baseline.tree.files;
        let gone = Vec::from_iter(gone.iter().map(|it| candidate(it, name_before(it), files)));
        let moves = origins(&gone, &arrived);
        // A chart that took the folder of one that moved away is not that one with a new name.
        earlier.retain(|_, old| !moves.values().flatten().any(|it| old[0] == *it));
        for (new, old) in moves {
            earlier.insert(new.to_owned(), old.into_iter().map(Into::into).collect());
        }

        let was_found = |chart: &PathBuf| {
            let mut old = earlier.get(chart).into_iter().flatten();
            old.any(|it| it != chart && before.charts.contains_key(it))
        };
        for chart in Vec::from_iter(elsewhere.extract_if(.., was_found)) {
            now.charts.insert(chart.clone(), [chart].into());
        }
        let is_removed = |chart: &&PathBuf| {
            has_left(&chart.as_path()) && !earlier.values().flatten().any(|it| it == *chart)
        };
        Self {
            removed: before.charts.keys().filter(is_removed).cloned().collect(),
            earlier,
            elsewhere,
        }
    }

    pub fn earlier(&self, chart: &Path) -> &[PathBuf] {
        self.earlier.get(chart).map_or(&[], |it| it)
    }
}

fn candidate(folder: &Path, name: Option<String>, files: &BTreeMap<PathBuf, Entry>) -> Candidate {
    let own = files.range(folder.to_owned()..);
    let own = own.take_while(|(path, _)| path.starts_with(folder));
    Candidate {
        folder: folder.to_owned(),
        name: name.unwrap_or_default(),
        contents: own.map(|(_, entry)| entry.id.clone()).collect(),
    }
}

/// Without the subcharts of those among them.
fn outermost<'a>(charts: impl Iterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
    let charts = BTreeSet::from_iter(charts);
    let is_subchart = |chart: &Path| chart.ancestors().skip(1).any(|it| charts.contains(it));
    let outermost = charts.iter().filter(|it| !is_subchart(it));
    outermost.map(PathBuf::from).collect()
}
