//! Chooses the audits of a chart repository: each changed chart, with each of its values files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Audit;
use super::baseline::Baseline;
use super::charts::{charts_among, charts_in, values_files, values_name};
use crate::git::{Git, GitError, normalized};
use crate::model::{counted, listed};
use crate::package::chart_metadata::ChartMetadata;
use crate::process::Runner;
use crate::scenario::{Chart, Source};

/// Enough to tell a commit from the others, in a report.
const SHORT_HASH: usize = 12;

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
        let absolute = |folder: &PathBuf| {
            folder
                .canonicalize()
                .unwrap_or(normalized(&here.join(folder)))
        };
        let mut baseline = None;
        if let Some((name, folder)) = self.changed_since.zip(self.folders.first()) {
            let git = Git::containing(&absolute(folder), runner).await?;
            baseline = Some(Baseline::of(git, name, self.remote).await?);
        }
        let (mut charts, mut earlier) = (BTreeSet::new(), BTreeSet::new());
        for folder in self.folders {
            let (path, mut before) = (absolute(folder), BTreeSet::new());
            if let Some(baseline) = &baseline {
                baseline.git.relative(&path)?;
                before = charts_among(&baseline.files, &path);
            }
            let now = charts_in(&path);
            if now.is_empty() && before.is_empty() {
                return Err(ChoiceError::NoChart(folder.clone()));
            }
            charts.extend(now);
            earlier.extend(before);
        }
        let mut chooser = Chooser {
            repository: self,
            here,
            baseline: baseline.as_ref(),
            removed: earlier.difference(&charts).cloned().collect(),
            earlier,
            chosen: Chosen::default(),
        };
        let audits = Vec::from_iter(charts.iter().map(|chart| audit(local(chart))));
        for (chart, audit) in charts.iter().zip(&audits) {
            let has_namesake = audits.iter().filter(|it| it.name == audit.name).count() > 1;
            chooser.add(chart, has_namesake, audit.clone()).await?;
        }
        Ok(chooser.finish(&charts))
    }
}

struct Chooser<'a> {
    repository: &'a ChartRepository<'a>,
    here: PathBuf,
    baseline: Option<&'a Baseline<'a>>,
    /// The charts at the baseline.
    earlier: BTreeSet<PathBuf>,
    /// Those of them that are gone, and were not found in another folder.
    removed: BTreeSet<PathBuf>,
    chosen: Chosen,
}

impl Chooser<'_> {
    async fn add(
        &mut self,
        chart: &Path,
        has_namesake: bool,
        mut audit: Audit,
    ) -> Result<(), GitError> {
        let changed = self.baseline.and_then(|it| it.changed_input(chart));
        if changed.is_none() && !self.repository.takes_all {
            return Ok(());
        }
        let (shown, metadata) = (self.shown(chart), ChartMetadata::of(chart));
        let is_excluded =
            |it: &String| !it.is_empty() && chart.ends_with(it.trim_start_matches("./"));
        let skipped = match self.repository.excluded.iter().any(is_excluded) {
            true => Some("excluded"),
            false => metadata.is_library().then_some("a library chart"),
        };
        if let Some(why) = skipped {
            self.say(format!("{shown} is skipped: it is {why}."));
            return Ok(());
        }
        let mut old = None;
        if let Some(baseline) = self.baseline.filter(|_| changed.is_some()) {
            old = self.earlier_version(chart, &metadata, baseline).await?;
        }
        let state = match (&changed, &old) {
            (None, _) => String::new(),
            (_, None) => " is new, so it is audited alone".into(),
            (_, Some(old)) if old != chart => format!(" was {}", self.shown(old)),
            (Some(input), _) if input != chart => {
                format!(" reads {}, which changed", self.shown(input))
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

        audit.release.get_or_insert(audit.name.clone());
        if has_namesake {
            audit.name = shown.replace('/', "-");
            audit.title = shown;
        }
        if let Some((old, baseline)) = old.as_ref().zip(self.baseline) {
            audit.from_ref = Some(baseline.commit.chars().take(SHORT_HASH).collect());
            (audit.from, audit.to) = (local(old), Some(local(chart)));
            for file in baseline.removed_values(old, chart) {
                self.say(format!(
                    "  {} was removed, so it is not walked.",
                    file.display()
                ));
            }
        }
        for file in &files {
            self.add_with_values(audit.clone(), chart, old.as_deref(), file)
                .await?;
        }
        self.chosen.audits.extend(files.is_empty().then_some(audit));
        Ok(())
    }

    async fn add_with_values(
        &mut self,
        mut audit: Audit,
        chart: &Path,
        old: Option<&Path>,
        file: &Path,
    ) -> Result<(), GitError> {
        let shown = within(chart, file);
        audit.name += &format!("-{}", values_name(file).unwrap_or_default());
        audit.title += &format!(" with {shown}");
        let mut earlier = None;
        if let Some((old, baseline)) = old.zip(self.baseline) {
            audit.to_values.push(file.to_owned());
            earlier = baseline.earlier_values(old, chart, file).await?;
        }
        match earlier {
            Some(values) => {
                self.say(format!(
                    "  {shown} changed too, so each version gets its own."
                ));
                audit.from_inline_values = values;
            }
            None => audit.from_values.push(file.to_owned()),
        }
        self.chosen.audits.push(audit);
        Ok(())
    }

    fn say(&mut self, line: String) {
        self.chosen.lines.push(line);
    }

    /// A chart that moved is known by its name.
    async fn earlier_version(
        &mut self,
        chart: &Path,
        metadata: &ChartMetadata,
        baseline: &Baseline<'_>,
    ) -> Result<Option<PathBuf>, GitError> {
        if self.earlier.contains(chart) {
            return Ok((!baseline.metadata(chart).await?.is_library()).then(|| chart.to_owned()));
        }
        for old in self.removed.clone() {
            if baseline.metadata(&old).await?.name == metadata.name {
                return Ok(self.removed.take(&old));
            }
        }
        Ok(None)
    }

    fn finish(mut self, found: &BTreeSet<PathBuf>) -> Chosen {
        // Else a wrong folder would look like no change, and pass for ever.
        let elsewhere = self.baseline.into_iter().flat_map(Baseline::changed_charts);
        let elsewhere = elsewhere.filter(|chart| !found.iter().any(|it| it.starts_with(chart)));
        let skipped = elsewhere.map(|it| (it, "is not in the folders that were searched"));
        let skipped = skipped.chain(self.removed.iter().map(|it| (&**it, "was removed")));
        let lines = Vec::from_iter(
            skipped.map(|(it, why)| format!("{} is skipped: it {why}.", self.shown(it))),
        );
        self.chosen.lines.extend(lines);
        if let Some(Baseline { name, commit, .. }) = self.baseline {
            let since = format!("since {name} ({commit:.SHORT_HASH$})");
            let heading = match self.chosen.lines.is_empty() {
                true => format!("No chart has changed {since}."),
                false => format!("The charts, {since}:"),
            };
            self.chosen
                .lines
                .iter_mut()
                .for_each(|line| line.insert_str(0, "  "));
            self.chosen.lines.insert(0, heading);
        }
        self.chosen
    }

    fn shown(&self, path: &Path) -> String {
        Some(within(&self.here, path))
            .filter(|it| !it.is_empty())
            .unwrap_or(".".into())
    }
}

fn local(chart: &Path) -> Source {
    Source::Chart(Chart::Local(chart.to_owned()))
}

fn within(folder: &Path, path: &Path) -> String {
    path.strip_prefix(folder)
        .unwrap_or(path)
        .display()
        .to_string()
}
