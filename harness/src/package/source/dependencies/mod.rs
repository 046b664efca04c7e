//! Builds a chart's dependencies in a private copy.
//!
//! `helm dependency build` would need each login in a file, would send one registry's login to all
//! others, and would leave out the dependencies of a `file://` dependency. So each is fetched by itself.

mod ranges;
mod remote;

use std::iter::once;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::pull::{self, PullError};
use super::subchart::Subchart;
use crate::complaint::Obstacle;
use crate::git::{Checkout, Git, GitError};
use crate::manifest::chart::{CHART_FILE, Dependency};
use crate::package::files::{failed, only_archive};
use crate::package::{Fetcher, PackageError, Result};
use crate::process::{Cmd, CommandError};
use crate::scenario::{Chart, Package, Source};
use remote::Remote;

/// Past this, `file://` dependencies must form a circle.
const MAX_DEPTH: usize = 12;

pub struct Builder<'a> {
    pub fetcher: &'a Fetcher<'a>,
    pub key: &'a str,
    pub package: &'a Package,
    /// The user's own, for `helm pull`.
    pub pull_flags: &'a [String],
}

impl Builder<'_> {
    /// The chart's own folder if it has just what it declares, or else a copy that has.
    pub async fn build(&self, chart: &Path, depth: usize) -> Result<PathBuf> {
        if depth > MAX_DEPTH {
            return Err(self.refuse("its `file://` dependencies depend on each other in a circle."));
        }
        let (declared, locked) = (Dependency::declared_by(chart), Dependency::locked_by(chart));
        if declared.is_empty() {
            return Ok(chart.to_owned());
        }
        let (vendored, mut chosen) = (Subchart::all_in(chart), Vec::new());
        for (index, dependency) in declared.iter().enumerate() {
            let mut own = vendored.clone();
            own.retain(|it| it.name == dependency.name);
            let has_source = !dependency.repository().is_empty();
            let is_unpacked = own.iter().any(|it| it.path.is_dir());
            chosen.extend(match dependency.folder(chart) {
                _ if is_unpacked || !has_source => self.keep(dependency, &own).await?,
                Some(folder) => vec![self.pack(dependency, &folder, &own, depth).await?],
                None => {
                    let locked = locked_version(dependency, index, &locked);
                    vec![self.fetch(dependency, locked, &own).await?]
                }
            });
        }
        let mut stale = Vec::new();
        for Subchart { path, name, .. } in vendored.iter().filter(|it| it.path.is_file()) {
            // One that is no longer declared, and that Git ignores, is left from an earlier build.
            let is_built = declared.iter().any(|it| it.name == *name);
            if !chosen.contains(path) && (is_built || Git::ignores(path, self.fetcher.runner).await)
            {
                stale.push(path);
            }
        }
        chosen.retain(|path| !vendored.iter().any(|it| it.path == *path));
        if stale.is_empty() && chosen.is_empty() {
            return Ok(chart.to_owned());
        }
        let copy = self.fetcher.files.folder(self.key)?;
        copy_folder(chart, &copy)
            .map_err(|error| self.cannot(&format!("the chart cannot be copied: {error}.")))?;
        let folder = copy.join("charts");
        replace_archives(&stale, &chosen, &folder).map_err(failed("write", &folder))?;
        Ok(copy)
    }

    /// For a dependency that the chart keeps in `charts/` itself. If there is none, Helm says so.
    async fn keep(&self, dependency: &Dependency, own: &[Subchart]) -> Result<Vec<PathBuf>> {
        match (self.allowed(dependency.range(), own).await?, own) {
            (Some(path), _) => Ok(vec![path]),
            (None, [first, ..]) if !self.package.is_previous => {
                Err(self.out_of_range(dependency, "its copy in charts/", first))
            }
            (None, _) => Ok(own.iter().map(|it| it.path.clone()).collect()),
        }
    }

    /// For a `file://` dependency, whose archive in `charts/` may be older than its folder.
    async fn pack(
        &self,
        dependency: &Dependency,
        folder: &Path,
        own: &[Subchart],
        depth: usize,
    ) -> Result<PathBuf> {
        let (repository, range) = (dependency.repository(), dependency.range());
        let found = Subchart::at(folder);
        let is_allowed = self.allowed(range, found.as_slice()).await?.is_some();
        // Nobody can mend an earlier release, so it is taken as near as can be to what users got.
        if !is_allowed
            && self.package.is_previous
            && let Some(archive) = self.allowed(range, own).await?
        {
            return Ok(archive);
        }
        let found =
            found.ok_or_else(|| self.refuse(&format!("there is no chart at {repository}.")))?;
        if !is_allowed && !self.package.is_previous {
            return Err(self.out_of_range(dependency, repository, &found));
        }
        let built = Box::pin(self.build(folder, depth + 1)).await?;
        let destination = self.fetcher.files.folder(&dependency.name)?;
        let pack = Cmd::new("helm").arg("package").arg(built);
        let pack = pack.arg("--destination").arg(&destination);
        match CommandError::check(&self.fetcher.runner.run(&pack).await?) {
            Err(it) if it.is_exit() => Err(self.refuse(&it.to_string())),
            Err(error) => Err(error.into()),
            Ok(()) => only_archive(&destination),
        }
    }

    /// For a dependency on a server. No archive of another version stands in for it.
    async fn fetch(
        &self,
        dependency: &Dependency,
        locked: Option<&str>,
        own: &[Subchart],
    ) -> Result<PathBuf> {
        let (range, is_previous) = (dependency.range(), self.package.is_previous);
        let wanted = locked.unwrap_or(range);
        let is_lock_stale = match locked {
            Some(version) => !ranges::allows(range, version, self.fetcher).await?,
            None => false,
        };
        let is_any_enough = is_previous || is_lock_stale;
        let enough = if is_any_enough { range } else { wanted };
        if let Some(archive) = self.allowed(enough, own).await? {
            return Ok(archive);
        }
        let built = self.in_working_tree(dependency).await;
        let built = built.map_err(|error| self.cannot(&error.to_string()))?;
        if let Some(archive) = self.allowed(wanted, &built).await? {
            return Ok(archive);
        }
        let archive = self.pull(dependency, wanted).await?;
        // A lock may itself hold a range, so what came decides.
        let pulled = Subchart::at(&archive);
        if is_lock_stale && !is_previous && self.allowed(range, pulled.as_slice()).await?.is_none()
        {
            return Err(PackageError::Failed(format!(
                "In the package {}, Chart.lock has a version of {} that Chart.yaml does not allow. Run `helm dependency update`.",
                self.key, dependency.name
            )));
        }
        Ok(archive)
    }

    /// A commit lacks the archives that `helm dependency build` leaves and Git ignores. The working tree
    /// may have them, in the same chart or in any other that takes this one from the same repository.
    async fn in_working_tree(&self, dependency: &Dependency) -> Result<Vec<Subchart>, GitError> {
        let (Some(git_ref), Source::Chart(Chart::Local(own))) =
            (&self.package.git_ref, &self.package.source)
        else {
            return Ok(Vec::new());
        };
        let git = Git::knowing(git_ref, own, self.fetcher.runner).await?;
        let checkout = Checkout::of(&git).await?;
        let files = checkout.files.keys().chain(&checkout.uncommitted);
        let others = files.filter(|it| it.ends_with(CHART_FILE));
        let has_same_source = |chart: &&Path| {
            let mut declared = Dependency::declared_by(chart);
            declared.retain(|it| it.name == dependency.name);
            let is_same = |it: &Dependency| it.repository == dependency.repository;
            declared.iter().all(is_same) && (chart == own || !declared.is_empty())
        };
        let charts = once(&**own).chain(others.filter_map(|it| it.parent()));
        let mut all = Vec::from_iter(charts.filter(has_same_source).flat_map(Subchart::all_in));
        all.retain(|it| it.name == dependency.name && it.path.is_file());
        Ok(all)
    }

    /// The path of the first whose version is in the range.
    async fn allowed(&self, range: &str, among: &[Subchart]) -> Result<Option<PathBuf>> {
        for subchart in among {
            if ranges::allows(range, &subchart.version, self.fetcher).await? {
                return Ok(Some(subchart.path.clone()));
            }
        }
        Ok(None)
    }

    async fn pull(&self, dependency: &Dependency, version: &str) -> Result<PathBuf> {
        let remote = Remote::of(dependency, version, self.package, self.pull_flags);
        let Remote { chart, mut access, flags } = remote.map_err(|alias| self.cannot(&format!(
            "{} comes from the repository `{alias}`. Give its URL under `repositories`, or under `chart-repos` in ct.yaml.",
            dependency.name
        )))?;
        loop {
            let (obstacle, said) = match self.fetcher.pull(&chart, &access, &flags).await {
                Ok(archive) => return Ok(archive),
                Err(PullError::Package(error)) => return Err(error),
                Err(PullError::Refused(obstacle, said)) => (obstacle, said),
            };
            // The package's authority and plain HTTP would break a public server, so they wait for one that needs them.
            let offered = &self.package.access;
            let why = pull::explain(&obstacle, &said, &chart, &access);
            match obstacle {
                Obstacle::Certificate if access.ca_file.is_none() && offered.ca_file.is_some() => {
                    access.ca_file.clone_from(&offered.ca_file);
                }
                Obstacle::PlainHttp if !access.plain_http && offered.plain_http => {
                    access.plain_http = true;
                }
                Obstacle::NoSuchChart => return Err(self.refuse(&why)),
                _ => return Err(self.cannot(&why)),
            }
        }
    }

    fn out_of_range(&self, dependency: &Dependency, place: &str, found: &Subchart) -> PackageError {
        self.refuse(&format!(
            "Chart.yaml asks for {} {}, and {place} is {}. Change one of the two.",
            dependency.name,
            dependency.range(),
            found.version
        ))
    }

    /// The chart is at fault. Of an earlier release, that only means that it cannot be had.
    fn refuse(&self, why: &str) -> PackageError {
        match self.package.is_previous {
            true => self.cannot(why),
            false => PackageError::Failed(self.sentence(why)),
        }
    }

    /// The machine or a server is at fault.
    fn cannot(&self, why: &str) -> PackageError {
        PackageError::Environment(self.sentence(why))
    }

    fn sentence(&self, why: &str) -> String {
        let key = self.key;
        format!("The dependencies of the package {key} cannot be built: {why}")
    }
}

/// Aliases of one chart share a name, so the same position comes first.
fn locked_version<'a>(
    dependency: &Dependency,
    index: usize,
    locked: &'a [Dependency],
) -> Option<&'a str> {
    let mut entries = locked.get(index).into_iter().chain(locked);
    let entry = entries.find(|it| it.name == dependency.name)?;
    entry.version.as_deref()
}

/// In `folder`, which is a copy of the one that `stale` are in.
fn replace_archives(stale: &[&PathBuf], fresh: &[PathBuf], folder: &Path) -> io::Result<()> {
    let place = |archive: &Path| folder.join(archive.file_name().unwrap_or_default());
    fs::create_dir_all(folder)?;
    stale.iter().try_for_each(|it| fs::remove_file(place(it)))?;
    fresh
        .iter()
        .try_for_each(|it| fs::copy(it, place(it)).map(drop))
}

/// Links are followed, as Helm follows them.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    let entries = WalkDir::new(from).follow_links(true).into_iter();
    for entry in entries.filter_entry(|it| it.file_name() != ".git") {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliases_of_one_chart_each_get_their_own_locked_version() {
        let db = |version: &str| Dependency {
            name: "db".into(),
            version: Some(version.into()),
            repository: None,
            ..Dependency::default()
        };
        let locked = [db("1.4.0"), db("2.1.0")];
        assert_eq!(locked_version(&db("2.x"), 1, &locked), Some("2.1.0"));
        assert_eq!(locked_version(&db("2.x"), 1, &[]), None);
    }
}
