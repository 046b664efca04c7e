//! Chooses the audits of a chart repository: each changed chart, with each of its values files.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;

use super::baseline::Baseline;
use super::blind_spot::BlindSpot;
use super::charts::{Search, known_path, values_files, values_name};
use super::earlier_values::EarlierValues;
use super::exclusions::Exclusions;
use super::lineage::Lineage;
use super::lookout::Lookout;
use super::walk_names::{Subject, WalkNames};
use super::working_tree::WorkingTree;
use crate::audit::{Audit, Version};
use crate::git::{Git, GitError};
use crate::paths::normalized;
use crate::process::Runner;
use crate::scenario::{Chart, Source};
use crate::wording::{counted, listed};

pub struct ChartRepository<'a> {
    pub folders: &'a [PathBuf],
    /// Folder names or paths.
    pub excluded: &'a [String],
    pub changed_since: Option<&'a str>,
    pub remote: &'a str,
    /// Charts that did not change are audited too, each alone.
    pub takes_all: bool,
}

#[derive(Default)]
pub struct Chosen {
    pub audits: Vec<Audit>,
    /// What was chosen or skipped, and why.
    pub lines: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum ChoiceError {
    #[error("there is no chart under `{0}`. Name the folders that hold the charts.")]
    NoChart(PathBuf),
    #[error(
        "each chart in {0} is excluded or a library, so none would ever be audited. Exclude fewer, or name other folders."
    )]
    AllSkipped(String),
    #[error(
        "cannot tell what to audit, so nothing was.{}",
        String::from_iter(.0.iter().map(|it| format!("\n  {it}")))
    )]
    CannotTell(BTreeSet<BlindSpot>),
    #[error("cannot find the working folder: {0}")]
    WorkingFolder(#[from] std::io::Error),
    #[error(transparent)]
    Git(#[from] GitError),
}

impl ChartRepository<'_> {
    /// `audit` gives a chart's audit with all that the flags say.
    pub async fn choose(
        &self,
        audit: impl Fn(Source) -> Audit,
        runner: &Runner,
    ) -> Result<Chosen, ChoiceError> {
        let here = std::env::current_dir()?;
        let folders = self.folders.iter().map(|it| normalized(&here.join(it)));
        let mut folders = Vec::from_iter(folders);
        let git = Git::containing(folders.first().unwrap_or(&here), runner).await;
        let (working, baseline) = match (git, self.changed_since) {
            (Err(_), None) => (WorkingTree::default(), None),
            (git, None) => (WorkingTree::of(&git?).await?, None),
            (git, Some(name)) => {
                let git = git?;
                for folder in &mut folders {
                    *folder = git.inside(folder)?;
                }
                let working = WorkingTree::of(&git).await?;
                let baseline = Baseline::of(&git, name, self.remote, &working.checkout).await?;
                (working, Some(baseline))
            }
        };
        let mut lookout = Lookout {
            here: &here,
            exclusions: Exclusions::new(self.excluded, &here),
            working: &working,
            baseline: baseline.as_ref(),
            seen: BTreeSet::new(),
        };
        let (mut now, mut before) = (Search::default(), Search::default());
        for (given, folder) in self.folders.iter().zip(&folders) {
            let found = working.search(folder);
            let earlier = baseline.as_ref().map(|it| it.outline.search(folder));
            let earlier = earlier.unwrap_or_default();
            let may_hold_more = lookout.for_hidden_charts(&found, self.takes_all);
            if found.charts.is_empty() && earlier.charts.is_empty() && !may_hold_more {
                return Err(ChoiceError::NoChart(given.clone()));
            }
            now.merge(found);
            before.merge(earlier);
        }
        let trace = |baseline| Lineage::trace(&mut now, &before, baseline, &working);
        let lineage = baseline.as_ref().map(trace).unwrap_or_default();
        lookout.for_remains(&lineage.removed);
        let charts = now.charts.iter().map(|(real, paths)| Found {
            real,
            paths,
            inputs: paths.iter().flat_map(|it| working.inputs(it)).collect(),
            shown: lookout.shown(known_path(real, paths)),
            audit: audit(local(real)),
        });
        let charts = Vec::from_iter(charts);
        let names = WalkNames::among(charts.iter().flat_map(Found::subjects));
        let mut chooser = Chooser {
            takes_all: self.takes_all,
            baseline: baseline.as_ref(),
            earlier_values: None,
            lineage,
            names: names.all(),
            lookout,
            chosen: Chosen::default(),
        };
        chooser.read_earlier_values(&charts).await?;
        for chart in &charts {
            let has_namesake = names.has_namesake(&chart.subject(None));
            chooser.add(chart, has_namesake).map_err(GitError::from)?;
        }
        if !chooser.lookout.seen.is_empty() {
            return Err(ChoiceError::CannotTell(chooser.lookout.seen));
        }
        if chooser.can_never_audit(&charts) {
            let folders = self.folders.iter().map(|it| format!("`{}`", it.display()));
            return Err(ChoiceError::AllSkipped(listed(folders, usize::MAX)));
        }
        Ok(chooser.finish())
    }
}

/// A chart in the searched folders.
struct Found<'a> {
    real: &'a Path,
    /// Those that lead to it.
    paths: &'a BTreeSet<PathBuf>,
    /// All that it reads.
    inputs: IndexSet<PathBuf>,
    shown: String,
    /// Of the chart alone, with its defaults.
    audit: Audit,
}

impl Found<'_> {
    fn subject(&self, values_file: Option<&Path>) -> Subject {
        Subject {
            folder: self.shown.clone(),
            chart: self.audit.name.clone(),
            values: values_file.and_then(values_name).map(str::to_owned),
        }
    }

    fn subjects(&self) -> Vec<Subject> {
        match values_files(self.real) {
            files if files.is_empty() => vec![self.subject(None)],
            files => files.iter().map(|it| self.subject(Some(it))).collect(),
        }
    }
}

struct Chooser<'a> {
    takes_all: bool,
    baseline: Option<&'a Baseline<'a>>,
    earlier_values: Option<EarlierValues<'a>>,
    lineage: Lineage,
    names: BTreeMap<Subject, String>,
    lookout: Lookout<'a>,
    chosen: Chosen,
}

impl Chooser<'_> {
    /// Only for the charts whose upgrade is walked, since a partial clone fetches what is read.
    async fn read_earlier_values(&mut self, charts: &[Found<'_>]) -> Result<(), GitError> {
        let is_walked = |it: &&Found| self.changed_input(it).is_some() && !self.is_excluded(it);
        let walked = charts.iter().filter(is_walked);
        let old = walked.filter_map(|it| Some(&**self.lineage.earlier(it.real).first()?));
        if let Some(baseline) = self.baseline {
            self.earlier_values = Some(EarlierValues::read(baseline, &Vec::from_iter(old)).await?);
        }
        Ok(())
    }

    fn changed_input<'f>(&self, chart: &'f Found) -> Option<&'f PathBuf> {
        let baseline = self.baseline?;
        chart.inputs.iter().find(|it| baseline.has_changed(it))
    }

    fn add(&mut self, found: &Found<'_>, has_namesake: bool) -> io::Result<()> {
        let (chart, shown, inputs) = (found.real, &found.shown, &found.inputs);
        let is_outside = (self.baseline).is_some_and(|it| !chart.starts_with(&it.tree.root));
        let changed = self.changed_input(found);
        if changed.is_none() && !self.takes_all && !is_outside {
            return Ok(());
        }
        if let Some(why) = self.reason_to_skip(found) {
            self.say(format!("{shown} is skipped: it is {why}."));
            return Ok(());
        }
        if is_outside && !self.takes_all {
            self.lookout.seen.insert(BlindSpot::Outside(shown.clone()));
        }
        self.lookout.for_missing_inputs(shown, inputs);
        let mut old = None;
        if changed.is_some() {
            let earlier = self.lineage.earlier(chart);
            self.lookout.for_unknown_past(shown, inputs, earlier);
            old = earlier.first().cloned();
        }
        let was_library = |old: &mut PathBuf| {
            let metadata = self.baseline.and_then(|it| it.outline.metadata(old));
            metadata.is_some_and(|it| it.is_library())
        };
        let state = match (changed, old.take_if(was_library), &old) {
            (None, ..) => String::new(),
            (_, Some(_), _) => " was a library chart, so it is audited alone".into(),
            (_, _, None) => " is new, so it is audited alone".into(),
            (_, _, Some(old)) if old != chart && !found.paths.contains(old) => {
                format!(" was {}", self.lookout.shown(old))
            }
            (Some(input), ..) if input != chart && !found.paths.contains(input) => {
                format!(" reads {}, which changed", self.lookout.shown(input))
            }
            _ => " changed".into(),
        };
        let files = values_files(chart);
        let with = match files.len() {
            0 => "its defaults".into(),
            _ => listed(files.iter().map(|it| within(chart, it)), usize::MAX),
        };
        let walks = counted(files.len().max(1), "walk");
        self.say(format!("{shown}{state}: {walks}, with {with}."));

        let mut audit = found.audit.clone();
        audit.deployment.release.get_or_insert(audit.name.clone());
        if has_namesake {
            audit.title.clone_from(shown);
        }
        if let Some((old, baseline)) = old.as_ref().zip(self.baseline) {
            audit.from.git_ref = Some(baseline.short_commit());
            (audit.from.source, audit.to) = (local(old), Some(Version::of(local(chart))));
            let removed = self
                .earlier_values
                .iter()
                .flat_map(|it| it.removed(old, chart));
            for file in Vec::from_iter(removed) {
                let file = file.display();
                self.say(format!("  {file} was removed, so it is not walked."));
            }
        }
        for file in &files {
            let audit = self.named(audit.clone(), &found.subject(Some(file)));
            self.add_with_values(audit, chart, old.as_deref(), file)?;
        }
        if files.is_empty() {
            let mut audit = self.named(audit, &found.subject(None));
            if let Some((old, values)) = old.as_deref().zip(self.earlier_values.as_ref()) {
                audit.fallback_values = Some(values.others((old, chart), None, None)?);
            }
            self.chosen.audits.push(audit);
        }
        Ok(())
    }

    fn add_with_values(
        &mut self,
        mut audit: Audit,
        chart: &Path,
        old: Option<&Path>,
        file: &Path,
    ) -> io::Result<()> {
        let shown = within(chart, file);
        audit.title += &format!(" with {shown}");
        let mut earlier = None;
        if let (Some(old), Some(values), Some(to)) = (old, &self.earlier_values, &mut audit.to) {
            to.values_files.push(file.to_owned());
            earlier = values.of_file(old, chart, file)?;
            let others = values.others((old, chart), Some(file), earlier.as_ref());
            audit.fallback_values = Some(others?);
        }
        match earlier {
            Some(values) => {
                let line = format!("  {shown} changed too, so each version gets its own.");
                self.say(line);
                audit.from.values = values;
            }
            None => audit.from.values_files.push(file.to_owned()),
        }
        self.chosen.audits.push(audit);
        Ok(())
    }

    fn say(&mut self, line: String) {
        self.chosen.lines.push(line);
    }

    fn named(&self, audit: Audit, subject: &Subject) -> Audit {
        let name = self.names.get(subject).unwrap_or(&audit.name).clone();
        Audit { name, ..audit }
    }

    fn is_excluded(&self, chart: &Found) -> bool {
        let exclusions = &self.lookout.exclusions;
        exclusions.has(chart.real) || chart.paths.iter().any(|it| exclusions.has(it))
    }

    fn reason_to_skip(&self, chart: &Found) -> Option<&'static str> {
        let metadata = || self.lookout.working.metadata(chart.real);
        match self.is_excluded(chart) {
            true => Some("excluded"),
            false => metadata()?.is_library().then_some("a library chart"),
        }
    }

    /// A repository of libraries alone has nothing to gate. One that excludes all the rest has a wrong setting.
    fn can_never_audit(&self, charts: &[Found]) -> bool {
        charts.iter().all(|it| self.reason_to_skip(it).is_some())
            && (self.takes_all || charts.iter().any(|it| self.is_excluded(it)))
    }

    fn finish(mut self) -> Chosen {
        // Else a wrong folder would look like no change, and pass for ever.
        let elsewhere = "is not in the folders that were searched";
        let (lineage, lines) = (&self.lineage, &mut self.chosen.lines);
        for (charts, why) in [
            (&lineage.elsewhere, elsewhere),
            (&lineage.removed, "was removed"),
        ] {
            let shown = charts.iter().map(|it| self.lookout.shown(it));
            lines.extend(shown.map(|it| format!("{it} is skipped: it {why}.")));
        }
        if let Some(baseline) = self.baseline {
            let since = format!("since {} ({})", baseline.name, baseline.short_commit());
            let heading = match lines.is_empty() {
                true => format!("No chart has changed {since}."),
                false => format!("The charts, {since}:"),
            };
            lines.iter_mut().for_each(|line| line.insert_str(0, "  "));
            lines.insert(0, heading);
        }
        self.chosen
    }
}

fn local(chart: &Path) -> Source {
    Source::Chart(Chart::Local(chart.to_owned()))
}

fn within(folder: &Path, path: &Path) -> String {
    let within = path.strip_prefix(folder).unwrap_or(path);
    within.display().to_string()
}
