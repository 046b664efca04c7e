//! Builds a chart's dependencies in a private copy.
//!
//! `helm dependency build` would need each login in a file, would send one registry's login to all
//! others, and would leave out the dependencies of a `file://` dependency. So each is fetched by itself.

use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::WalkDir;

use super::chart_metadata::{CHART_FILE, Dependency};
use super::files::failed;
use super::pull::{Obstacle, only_file};
use super::{ActionError, Fetcher, Result};
use crate::model::listed;
use crate::process::Cmd;
use crate::scenario::{Access, ChartRef, Package};

/// Past this, `file://` dependencies must form a circle.
const MAX_DEPTH: usize = 12;

pub(super) struct Builder<'a> {
    pub fetcher: &'a Fetcher<'a>,
    pub key: &'a str,
    pub package: &'a Package,
    /// The user's own, for `helm pull`.
    pub pull_flags: &'a [String],
}

/// What `helm dependency list` finds in `charts/`.
#[derive(Clone, Copy, PartialEq)]
enum Vendored {
    Missing,
    WrongVersion,
    Archive,
    Folder,
}

impl Builder<'_> {
    /// The chart's own folder if it lacks nothing, or else a copy that lacks nothing.
    pub async fn build(&self, chart: &Path, depth: usize) -> Result<PathBuf> {
        if depth > MAX_DEPTH {
            return Err(self.cannot("its `file://` dependencies depend on each other in a circle."));
        }
        let declared = Dependency::declared_by(chart);
        if declared.is_empty() {
            return Ok(chart.to_owned());
        }
        let (locked, vendored) = (Dependency::locked_by(chart), self.vendored(chart).await?);
        let all = declared.iter().zip(vendored).enumerate();
        let all = Vec::from_iter(
            all.map(|(index, (it, vendored))| (index, pinned(it, index, &locked), vendored)),
        );
        // The archives of one chart are replaced together, whatever aliases they have.
        let is_wanted = |name: &str| {
            all.iter()
                .any(|(_, it, vendored)| it.name == name && needs_building(it, *vendored, chart))
        };
        let wanted = Vec::from_iter(all.iter().filter(|(_, it, _)| is_wanted(&it.name)));
        if wanted.is_empty() {
            return Ok(chart.to_owned());
        }
        let copy = self.fetcher.files.folder(self.key)?;
        copy_folder(chart, &copy)
            .map_err(|error| self.cannot(&format!("the chart cannot be copied: {error}.")))?;
        let (mut archives, mut pulled) = (Vec::new(), Vec::new());
        for (index, dependency, vendored) in wanted {
            match self.archive(dependency, chart, depth).await {
                Ok(archive) => {
                    archives.push((&*dependency.name, archive));
                    pulled.extend(dependency.folder(chart).is_none().then_some(*index));
                }
                Err(ActionError::Environment(_)) if *vendored != Vendored::Missing => {
                    self.fetcher.runner.recorder.notice(format!(
                        "The dependency {} cannot be fetched, so the walk uses the version in the chart's charts/ folder.",
                        dependency.name
                    ));
                }
                Err(error) => return Err(error),
            }
        }
        let folder = copy.join("charts");
        replace_archives(&archives, &folder).map_err(failed("write", &folder))?;
        // Nobody can mend the lock of an earlier release.
        if !locked.is_empty() && !self.package.is_previous {
            self.check_lock(&copy, &pulled).await?;
        }
        Ok(copy)
    }

    /// `pulled` are the positions of the dependencies that came at their locked version.
    async fn check_lock(&self, chart: &Path, pulled: &[usize]) -> Result<()> {
        let (declared, vendored) = (Dependency::declared_by(chart), self.vendored(chart).await?);
        let stale = pulled
            .iter()
            .filter(|&&it| vendored.get(it) == Some(&Vendored::WrongVersion));
        let stale = Vec::from_iter(stale.filter_map(|&it| Some(&declared.get(it)?.name)));
        if stale.is_empty() {
            return Ok(());
        }
        Err(ActionError::Failed(format!(
            "In the package {}, Chart.lock has a version of {} that Chart.yaml does not allow. Run `helm dependency update`.",
            self.key,
            listed(stale, 5)
        )))
    }

    async fn archive(
        &self,
        dependency: &Dependency,
        chart: &Path,
        depth: usize,
    ) -> Result<PathBuf> {
        let Some(folder) = dependency.folder(chart) else {
            return self.pull(dependency).await;
        };
        if !folder.join(CHART_FILE).is_file() {
            let repository = dependency.repository.as_deref().unwrap_or_default();
            return Err(self.cannot(&format!("there is no chart at {repository}.")));
        }
        let built = Box::pin(self.build(&folder, depth + 1)).await?;
        let destination = self.fetcher.files.folder(&dependency.name)?;
        let pack = Cmd::new("helm").arg("package").arg(built);
        let pack = pack.arg("--destination").arg(&destination);
        ActionError::check_exit(&self.fetcher.runner.run(&pack).await?)?;
        only_file(&destination)
    }

    async fn pull(&self, dependency: &Dependency) -> Result<PathBuf> {
        let (name, known) = (&dependency.name, &self.package.repositories);
        let mut url = dependency.repository.as_deref().unwrap_or_default();
        if let Some(alias) = url.strip_prefix('@').or(url.strip_prefix("alias:")) {
            let named = known.iter().find(|it| it.name.as_deref() == Some(alias));
            url = &named.ok_or_else(|| self.cannot(&format!(
                "{name} comes from the repository `{alias}`. Give its URL under `repositories`, or under `chart-repos` in ct.yaml."
            )))?.url;
        }
        let is_oci = url.starts_with("oci://");
        let chart = ChartRef {
            reference: match is_oci {
                true => format!("{}/{name}", url.trim_end_matches('/')),
                false => name.clone(),
            },
            repo: (!is_oci).then(|| url.to_owned()),
            version: dependency.version.clone().filter(|it| !it.is_empty()),
        };
        let mut own = known
            .iter()
            .filter(|it| it.serves(url))
            .map(|it| &it.access);
        let own = own.find(|it| **it != Access::default());
        // The package's settings are for whichever server needs them, so a public one never gets the login.
        let (mut access, offered) = (
            own.cloned().unwrap_or_default(),
            own.unwrap_or(&self.package.access),
        );
        loop {
            let refusal = match self.fetcher.pull(&chart, &access, self.pull_flags).await? {
                Ok(archive) => return Ok(archive),
                Err(refusal) => refusal,
            };
            let tried = access.clone();
            match refusal.obstacle {
                Obstacle::Certificate => access.ca_file.clone_from(&offered.ca_file),
                Obstacle::PlainHttp => access.plain_http = offered.plain_http,
                Obstacle::Login => {
                    access.username_env.clone_from(&offered.username_env);
                    access.password_env.clone_from(&offered.password_env);
                }
                Obstacle::Other => {}
            }
            if access == tried {
                return Err(self.cannot(&refusal.why));
            }
        }
    }

    /// In the order of the chart's dependencies. Only Helm knows which versions a constraint allows.
    async fn vendored(&self, chart: &Path) -> Result<Vec<Vendored>> {
        let list = Cmd::new("helm").args(["dependency", "list"]).arg(chart);
        let listed = self.fetcher.runner.query(&list).await?;
        ActionError::check_exit(&listed)?;
        let statuses = listed
            .output
            .lines()
            .filter_map(|row| row.split('\t').nth(3));
        let statuses = statuses.skip(1).map(|status| match status.trim() {
            // The second is an archive of another chart, whose name starts alike.
            "missing" | "misnamed" => Vendored::Missing,
            "wrong version" => Vendored::WrongVersion,
            "unpacked" => Vendored::Folder,
            _ => Vendored::Archive,
        });
        Ok(statuses.collect())
    }

    fn cannot(&self, why: &str) -> ActionError {
        let key = self.key;
        ActionError::Environment(format!(
            "The dependencies of the package {key} cannot be built: {why}"
        ))
    }
}

/// With the lock's version. Aliases of one chart share a name, so the same position comes first.
fn pinned(dependency: &Dependency, index: usize, locked: &[Dependency]) -> Dependency {
    let mut entries = locked.get(index).into_iter().chain(locked);
    let entry = entries.find(|it| it.name == dependency.name);
    Dependency {
        version: entry.unwrap_or(dependency).version.clone(),
        ..dependency.clone()
    }
}

/// An archive of a `file://` dependency may be older than its folder.
fn needs_building(dependency: &Dependency, vendored: Vendored, chart: &Path) -> bool {
    let is_unpacked = vendored == Vendored::Folder
        || chart
            .join("charts")
            .join(&dependency.name)
            .join(CHART_FILE)
            .is_file();
    let has_source = dependency
        .repository
        .as_ref()
        .is_some_and(|it| !it.is_empty());
    let is_current = match dependency.folder(chart) {
        Some(folder) => vendored != Vendored::Missing && !folder.is_dir(),
        None => vendored == Vendored::Archive,
    };
    has_source && !is_unpacked && !is_current
}

fn replace_archives(archives: &[(&str, PathBuf)], folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        if archives.iter().any(|(name, _)| is_archive_of(name, &file)) {
            fs::remove_file(&path)?;
        }
    }
    archives.iter().try_for_each(|(_, archive)| {
        fs::rename(
            archive,
            folder.join(archive.file_name().unwrap_or_default()),
        )
    })
}

fn is_archive_of(chart: &str, file: &str) -> bool {
    let version = file.strip_prefix(chart).and_then(|it| it.strip_prefix('-'));
    let version = version.and_then(|it| it.trim_start_matches('v').strip_suffix(".tgz"));
    let major = version.and_then(|it| it.split('.').next());
    major.is_some_and(|it| it.parse::<u64>().is_ok())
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
    fn an_archive_of_a_chart_with_a_longer_name_is_not_replaced() {
        assert!(is_archive_of("db", "db-1.2.0-rc.1.tgz"));
        assert!(is_archive_of("db", "db-v1.2.0.tgz"));
        assert!(!is_archive_of("db", "db-proxy-1.2.0.tgz"));
        assert!(!is_archive_of("db", "db-2fa-1.2.0.tgz"));
    }

    #[test]
    fn aliases_of_one_chart_each_get_their_own_locked_version() {
        let db = |version: &str| Dependency {
            name: "db".into(),
            version: Some(version.into()),
            repository: None,
        };
        let locked = [db("1.4.0"), db("2.1.0")];
        assert_eq!(pinned(&db("2.x"), 1, &locked).version.unwrap(), "2.1.0");
        assert_eq!(pinned(&db("2.x"), 1, &[]).version.unwrap(), "2.x");
    }
}
