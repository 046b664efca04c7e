//! Looks for blind spots while a repository's charts are chosen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::baseline::Baseline;
use super::blind_spot::BlindSpot;
use super::charts::Search;
use super::exclusions::Exclusions;
use super::working_tree::WorkingTree;
use crate::git::SubmoduleState;
use crate::paths::{overlap, relative};

pub struct Lookout<'a> {
    pub here: &'a Path,
    pub exclusions: Exclusions,
    pub working: &'a WorkingTree,
    pub baseline: Option<&'a Baseline<'a>>,
    pub seen: BTreeSet<BlindSpot>,
}

impl Lookout<'_> {
    /// Whether a submodule that is not as the repository has it may hide charts from this search.
    pub fn for_hidden_charts(&mut self, search: &Search, takes_all: bool) -> bool {
        let submodules = self.working.checkout.submodules.keys();
        let hiding = submodules.filter(|it| search.reaches(it) && !self.exclusions.has(it));
        let matters = |submodule: &&PathBuf| {
            let has_changed = self.baseline.is_some_and(|it| it.has_changed(submodule));
            has_changed || takes_all || search.charts.is_empty()
        };
        let hiding = hiding.filter(matters);
        let spots = Vec::from_iter(hiding.filter_map(|it| self.in_submodule(it)));
        let is_any = !spots.is_empty();
        self.seen.extend(spots);
        is_any
    }

    /// `inputs` are those of a chart that must be audited.
    pub fn for_missing_inputs(&mut self, chart: &str, inputs: &IndexSet<PathBuf>) {
        let submodules = self.working.checkout.submodules.keys();
        let read = submodules.filter(|submodule| inputs.iter().any(|it| overlap(it, submodule)));
        let mut spots = Vec::from_iter(read.filter_map(|it| self.in_submodule(it)));
        let left_out = inputs.iter().find_map(|it| self.working.left_out(it));
        spots.extend(left_out.map(|file| BlindSpot::Sparse {
            chart: chart.to_owned(),
            file: self.shown(file),
        }));
        self.seen.extend(spots);
    }

    /// `earlier` are the folders that a changed chart may have been in.
    pub fn for_unknown_past(
        &mut self,
        chart: &str,
        inputs: &IndexSet<PathBuf>,
        earlier: &[PathBuf],
    ) {
        let Some(baseline) = self.baseline else {
            return;
        };
        if earlier.len() > 1 {
            self.seen.insert(BlindSpot::Origin {
                chart: chart.to_owned(),
                earlier: earlier.iter().map(|it| self.shown(it)).collect(),
            });
        }
        let read = match earlier {
            [] => Vec::from_iter(inputs.iter().cloned()),
            _ => Vec::from_iter(earlier.iter().flat_map(|it| baseline.outline.inputs(it))),
        };
        for submodule in &baseline.tree.unreadable {
            let is_read = read.iter().any(|it| overlap(it, submodule));
            let may_have_held_it = earlier.is_empty()
                && baseline.has_changed(submodule)
                && !self.exclusions.has(submodule);
            if is_read || may_have_held_it {
                let unfetched = BlindSpot::EarlierCommit {
                    chart: chart.to_owned(),
                    submodule: self.shown(submodule),
                    commit: baseline.tree.submodules[submodule].clone(),
                };
                let spot = self.in_submodule(submodule).unwrap_or(unfetched);
                self.seen.insert(spot);
            }
        }
    }

    /// A chart that lost its Chart.yaml and keeps its templates is more likely broken than removed.
    pub fn for_remains(&mut self, removed: &BTreeSet<PathBuf>) {
        for chart in removed {
            let templates = chart.join("templates");
            let mut files = self.working.checkout.files.keys();
            if files.any(|it| it.starts_with(&templates) && it.exists())
                && !self.exclusions.has(chart)
                && self.working.metadata(chart).is_none()
            {
                self.seen.insert(BlindSpot::Remains(self.shown(chart)));
            }
        }
    }

    fn in_submodule(&self, folder: &Path) -> Option<BlindSpot> {
        let submodule = self.working.checkout.submodules.get(folder)?;
        match submodule.state {
            SubmoduleState::Current => None,
            SubmoduleState::NotCheckedOut => Some(BlindSpot::NotCheckedOut(self.shown(folder))),
            // If the change leaves it alone, the commit that is checked out is the user's own edit.
            SubmoduleState::Behind => {
                let earlier = self.baseline?.tree.submodules.get(folder);
                (earlier != Some(&submodule.recorded))
                    .then(|| BlindSpot::Behind(self.shown(folder)))
            }
        }
    }

    pub fn shown(&self, path: &Path) -> String {
        relative(self.here, path).display().to_string()
    }
}
