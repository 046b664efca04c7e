//! Brings a package's source to this machine. That needs no cluster.

use std::path::{Path, PathBuf};

use super::files::failed;
use super::preflight::check_pin;
use super::{ActionError, Files, Result, chart_files, crd_switch};
use crate::model::Installation;
use crate::process::{Cmd, Runner};
use crate::scenario::{Chart, Location, Package, Source};
use crate::tools::{download, sha256_file};

#[derive(Clone, Debug, Default)]
pub(super) struct Fetched {
    /// The chart, or the manifests.
    pub paths: Vec<PathBuf>,
    /// Only for a source that is one file.
    pub sha256: Option<String>,
    pub chart_name: Option<String>,
    pub chart_version: Option<String>,
    /// `KEY=true`, if the chart leaves its CRDs out unless it gets that.
    pub crd_switch: Option<String>,
}

impl Fetched {
    pub fn installation(&self, key: &str, package: &Package) -> Installation {
        let release = package.release.as_ref().or(self.chart_name.as_ref());
        Installation {
            release: release.map_or(key, String::as_str).to_owned(),
            namespace: package.namespace.clone(),
        }
    }
}

pub struct Fetcher<'a> {
    pub runner: &'a Runner,
    pub files: &'a Files,
    pub offline: bool,
}

impl Fetcher<'_> {
    pub(super) async fn package(&self, key: &str, package: &Package) -> Result<Fetched> {
        let mut fetched = Fetched::default();
        match &package.source {
            Source::Chart(chart) => {
                let path = self.chart(key, chart).await?;
                let show = Cmd::new("helm").args(["show", "chart"]).arg(&path);
                let shown = self.runner.query(&show).await?;
                ActionError::check_exit(&shown)?;
                let defaults = chart_files::default_values(&path);
                fetched.crd_switch = defaults.as_ref().and_then(crd_switch::turned_on);
                let field = |name: &str| {
                    let mut lines = shown.output.lines();
                    let value = lines.find_map(|line| line.strip_prefix(name))?;
                    Some(value.trim_matches(['"', '\'']).to_owned())
                };
                (fetched.chart_name, fetched.chart_version) = (field("name: "), field("version: "));
                fetched.paths.push(path);
            }
            Source::Manifests(locations) => {
                for location in locations {
                    fetched.paths.push(self.location(location).await?);
                }
            }
            Source::Kustomize(Location::Url(url)) => self.need_network(url)?,
            Source::Kustomize(_) | Source::Render(_) => {}
        }
        if let [file] = &fetched.paths[..]
            && file.is_file()
        {
            let digest = sha256_file(file).map_err(failed("read", file))?;
            verify(key, package, &digest)?;
            fetched.sha256 = Some(digest);
        }
        Ok(fetched)
    }

    pub async fn location(&self, location: &Location) -> Result<PathBuf> {
        match location {
            Location::Path(path) => Ok(path.clone()),
            Location::Url(url) => {
                let file = self.files.path("download.yaml");
                download(url, &file, self.offline, self.runner).await?;
                Ok(file)
            }
        }
    }

    async fn chart(&self, key: &str, chart: &Chart) -> Result<PathBuf> {
        let (reference, repo, version) = match chart {
            Chart::Local(path) => return Ok(path.clone()),
            Chart::Remote(chart) => (&chart.reference, &chart.repo, &chart.version),
        };
        self.need_network(reference)?;
        let folder = self.files.path(&format!("{key}-chart"));
        std::fs::create_dir(&folder).map_err(failed("create", &folder))?;
        let pull = Cmd::new("helm")
            .args(["pull", "--destination"])
            .arg(&folder)
            .args(repo.iter().flat_map(|repo| ["--repo", repo]))
            .args(version.iter().flat_map(|version| ["--version", version]))
            .arg_if(reference.starts_with('-'), "--")
            .arg(reference)
            // Helm takes a name for a path if there is such a path.
            .dir(&folder);
        match ActionError::check_exit(&self.runner.run(&pull).await?) {
            Err(ActionError::Exited { why, .. } | ActionError::Failed(why)) => {
                Err(ActionError::Environment(format!(
                    "The chart of the package {key} cannot be fetched: {why}"
                )))
            }
            pulled => pulled.and_then(|()| only_file(&folder)),
        }
    }

    pub(super) fn need_network(&self, what: &str) -> Result<()> {
        if self.offline {
            return Err(ActionError::Environment(format!(
                "{what} must be downloaded, and --offline forbids that. Point the package at a local copy."
            )));
        }
        Ok(())
    }
}

pub(super) fn verify(key: &str, package: &Package, digest: &str) -> Result<()> {
    // Not a refusal: `exit: nonzero` must not accept a package that is not the pinned one.
    check_pin(package, digest).map_err(|why| {
        ActionError::Failed(format!("The package {key} is not the pinned one: {why}"))
    })
}

fn only_file(folder: &Path) -> Result<PathBuf> {
    let not_found = || Err(std::io::ErrorKind::NotFound.into());
    let entries = folder.read_dir();
    let entry = entries.and_then(|mut entries| entries.next().unwrap_or_else(not_found));
    Ok(entry.map_err(failed("find the chart in", folder))?.path())
}
