//! Brings a package's source to this machine. That needs no cluster.

use std::path::{Path, PathBuf};

use super::dependencies::Builder;
use super::git::{self, Extent};
use super::preflight::check_pin;
use super::pull::PullError;
use crate::complaint::Obstacle;
use crate::manifest::Installation;
use crate::package::files::failed;
use crate::package::helm::flags::HelmFlags;
use crate::package::helm::{chart_files, crd_switch};
use crate::package::{Fetcher, PackageError, Result};
use crate::process::{Cmd, CommandError};
use crate::scenario::{Chart, Location, Package, Source};
use crate::tools::sha256_file;

#[derive(Clone, Debug, Default)]
pub struct Fetched {
    /// The chart, the manifests or the local kustomization.
    pub paths: Vec<PathBuf>,
    /// Only for a source that is one file.
    pub sha256: Option<String>,
    pub chart_name: Option<String>,
    pub chart_version: Option<String>,
    /// `KEY=true`, if the chart leaves its CRDs out unless it gets that.
    pub crd_switch: Option<String>,
    pub helm_flags: HelmFlags,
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

impl Fetcher<'_> {
    pub async fn package(&self, key: &str, package: &Package) -> Result<Fetched> {
        let mut fetched = Fetched::default();
        match &package.source {
            Source::Chart(chart) => {
                fetched.helm_flags = HelmFlags::sort(key, &package.helm_args, self.runner).await?;
                let pull_flags = fetched.helm_flags.of("pull");
                let path = self.chart(key, package, chart, pull_flags).await?;
                let show = Cmd::new("helm").args(["show", "chart"]).arg(&path);
                let shown = self.runner.query(&show).await?;
                CommandError::check(&shown)?;
                let builder = Builder {
                    fetcher: self,
                    key,
                    package,
                    pull_flags,
                };
                let path = builder.build(&path, 0).await?;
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
                    fetched.paths.push(match location {
                        Location::Path(path) => {
                            self.local(key, package, path, Extent::Inputs).await?
                        }
                        Location::Url(_) => self.location(location).await?,
                    });
                }
            }
            Source::Kustomize(Location::Url(url)) => self.need_network(url)?,
            Source::Kustomize(Location::Path(path)) => {
                let path = self.local(key, package, path, Extent::Repository).await?;
                fetched.paths.push(path);
            }
            Source::Render(_) => {}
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

    async fn chart(
        &self,
        key: &str,
        package: &Package,
        chart: &Chart,
        flags: &[String],
    ) -> Result<PathBuf> {
        let chart = match chart {
            Chart::Local(path) => return self.local(key, package, path, Extent::Inputs).await,
            Chart::Remote(chart) => chart,
        };
        let refusal = match self.pull(chart, &package.access, flags).await {
            Ok(archive) => return Ok(archive),
            Err(PullError::Package(error)) => return Err(error),
            Err(PullError::Refused(refusal)) => refusal,
        };
        let why = refusal.explain(chart, &package.access);
        let why = format!("The chart of the package {key} cannot be fetched: {why}");
        Err(match refusal.obstacle {
            Obstacle::NoSuchChart if !package.is_previous => PackageError::Failed(why),
            _ => PackageError::Environment(why),
        })
    }

    /// The path itself, or a copy of it as the package's `ref` has it.
    async fn local(
        &self,
        key: &str,
        package: &Package,
        path: &Path,
        extent: Extent,
    ) -> Result<PathBuf> {
        let Some(git_ref) = &package.git_ref else {
            return Ok(path.to_owned());
        };
        let folder = self.files.folder(key)?;
        let exported = git::export(path, git_ref, extent, &folder, self.runner).await;
        exported.map_err(|error| {
            PackageError::Environment(format!(
                "The package {key} cannot be taken from Git: {error}"
            ))
        })
    }
}

pub fn verify(key: &str, package: &Package, digest: &str) -> Result<()> {
    // Not a refusal: `exit: nonzero` must not accept a package that is not the pinned one.
    check_pin(package, digest).map_err(|why| {
        PackageError::Failed(format!("The package {key} is not the pinned one: {why}"))
    })
}
