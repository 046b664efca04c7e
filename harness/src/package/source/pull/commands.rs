//! The commands of Helm that reach a chart's server.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempPath;

use super::downloads::{Answer, Download};
use super::refusal::PullError;
use super::source::Source;
use crate::complaint::Obstacle;
use crate::outage::outlast;
use crate::package::files::{failed, only_archive};
use crate::package::{Fetcher, Result};
use crate::process::{Cmd, Finished};
use crate::record::masking::without_login;

/// Helm gives up on a repository after two minutes, and on a registry never.
const TIMEOUT: Duration = Duration::from_secs(180);
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub(super) struct Helm<'a> {
    pub fetcher: &'a Fetcher<'a>,
    pub source: &'a Source,
    /// Where the archive goes.
    pub folder: &'a Path,
}

/// Helm's files for one repository. Dropping it removes them, since they may hold the login.
pub(super) struct Repository {
    config: TempPath,
    cache: PathBuf,
    index: TempPath,
}

impl Repository {
    fn given_to(&self, cmd: Cmd) -> Cmd {
        let cmd = cmd.arg("--repository-config").arg(&self.config);
        cmd.arg("--repository-cache").arg(&self.cache)
    }

    pub fn set_index(&self, index: &[u8]) -> Result<()> {
        std::fs::write(&self.index, index).map_err(failed("write", &self.index))
    }
}

impl Helm<'_> {
    /// It has no index yet.
    pub fn repository(&self) -> Result<Repository> {
        let cache = self.fetcher.files.folder("index")?;
        Ok(Repository {
            config: self.settings("repositories.yaml", &self.source.repository_config())?,
            index: removed_on_drop(&cache.join(format!("{}-index.yaml", self.source.name())))?,
            cache,
        })
    }

    pub async fn update(&self, repository: &Repository) -> Answer {
        let url = without_login(&self.source.url);
        let recorder = &self.fetcher.runner.recorder;
        recorder.notice(format!("Fetching the index of {url}."));
        let update = repository.given_to(Cmd::new("helm").args(["repo", "update"]));
        // Helm 3 exits with 0 though it got no index.
        let index = || Download::read(&repository.index).ok();
        let (index, _) = self.run(update.dir(&repository.cache), index).await?;
        Ok(Arc::new(index))
    }

    /// The newest version in the range, by the index that is there.
    pub async fn resolve(
        &self,
        repository: &Repository,
        name: &str,
        range: &str,
    ) -> Option<String> {
        #[derive(Deserialize)]
        struct Found {
            name: String,
            version: String,
        }
        let name = self.in_repository(name);
        let file = self.fetcher.files.path("found.json");
        let search = Cmd::new("helm").args(["search", "repo", &name]);
        let search = search.args(["--version", range, "--output", "json"]);
        let search = repository.given_to(search).stdout_to(&file);
        self.fetcher.runner.query(&search).await.ok()?;
        let found: Vec<Found> = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
        Some(found.into_iter().find(|it| it.name == name)?.version)
    }

    pub async fn pull_listed(
        &self,
        repository: &Repository,
        name: &str,
        version: Option<&str>,
    ) -> Answer {
        let pull = repository.given_to(self.pull_command(version));
        self.pull(pull.arg(self.in_repository(name))).await
    }

    /// For an OCI chart or an archive's URL.
    pub async fn pull_address(&self, version: Option<&str>) -> Answer {
        let url = &self.source.url;
        let pull = self.pull_command(version);
        if self.source.login.is_none() {
            return self.pull(pull.arg(url)).await;
        }
        if let Some(config) = self.source.registry_config() {
            let config = self.settings("registry.json", &config)?;
            let pull = pull.arg("--registry-config").arg(&config).arg(url);
            return self.pull(pull).await;
        }
        // Helm takes a login from a file only for a repository, so the archive gets an index.
        let (repository, name, version) = (self.repository()?, "chart", "0.0.0");
        let listed = json!({"name": name, "version": version, "apiVersion": "v2", "urls": [url]});
        let index = json!({"apiVersion": "v1", "entries": {name: [listed]}});
        repository.set_index(index.to_string().as_bytes())?;
        self.pull_listed(&repository, name, Some(version)).await
    }

    fn in_repository(&self, name: &str) -> String {
        format!("{}/{name}", self.source.name())
    }

    fn pull_command(&self, version: Option<&str>) -> Cmd {
        let pull = Cmd::new("helm")
            .args(["pull", "--destination"])
            .arg(self.folder);
        let pull = pull.args(self.source.pull_flags());
        let pull = pull.args(version.iter().flat_map(|version| ["--version", version]));
        // Helm takes a name for a path if there is such a path.
        pull.dir(self.folder)
    }

    async fn pull(&self, pull: Cmd) -> Answer {
        let (archive, finished) = self.run(pull, || Some(only_archive(self.folder))).await?;
        let archive = archive?;
        let download = Download::read(&archive).map_err(failed("read", &archive))?;
        if !download.content.starts_with(&GZIP_MAGIC) {
            return Err(PullError::Refused(Obstacle::NoArchive, finished.describe()));
        }
        Ok(Arc::new(download))
    }

    /// Runs it again while the network fails. It has succeeded if `brought` then finds something.
    async fn run<T>(
        &self,
        cmd: Cmd,
        brought: impl Fn() -> Option<T>,
    ) -> Result<(T, Finished), PullError> {
        let (runner, cmd) = (self.fetcher.runner, cmd.timeout(TIMEOUT));
        let attempt = || async {
            let finished = runner.run(&cmd).await?;
            match finished.exit.is_success().then(&brought).flatten() {
                Some(found) => Ok((found, finished)),
                None => Err(PullError::of(&finished, &self.source.url)),
            }
        };
        outlast(runner, attempt, |it| it.as_ref().err()?.outage()).await
    }

    fn settings(&self, name: &str, content: &Value) -> Result<TempPath> {
        let Fetcher { runner, files, .. } = self.fetcher;
        if self.source.login.is_some() {
            runner.recorder.notice(format!(
                "Helm gets the login for {} in a file, which is removed after the pull.",
                without_login(&self.source.url)
            ));
        }
        removed_on_drop(&files.write(name, crate::yaml::to_json(content))?)
    }
}

fn removed_on_drop(path: &Path) -> Result<TempPath> {
    TempPath::try_from_path(path).map_err(failed("find", path))
}
