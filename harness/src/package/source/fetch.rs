//! Brings a package's source to this machine. That needs no cluster.

use std::path::{Path, PathBuf};

use super::dependencies::Builder;
use super::git::{self, Extent};
use super::preflight::check_pin;
use super::pull::{self, PullError};
use crate::complaint::Obstacle;
use crate::manifest::Installation;
use crate::manifest::chart::ChartMetadata;
use crate::package::files::failed;
use crate::package::helm::flags::HelmFlags;
use crate::package::helm::{chart_files, crd_switch};
use crate::package::{Fetcher, PackageError, Result};
use crate::process::{Cmd, CommandError};
use crate::scenario::{Chart, ChartRef, Location, Package, Source};
use crate::tools::sha256_file;
use crate::yaml;

#[derive(Clone, Default)]
pub struct Fetched {
    /// The chart, the manifests or the local kustomization.
    pub paths: Vec<PathBuf>,
    /// Only for a source that is one file.
    pub sha256: Option<String>,
    pub chart: Option<ChartMetadata>,
    /// `KEY=true`, if the chart leaves its CRDs out unless it gets that.
    pub crd_switch: Option<String>,
    pub helm_flags: HelmFlags,
}

impl Fetched {
    pub fn installation(&self, key: &str, package: &Package) -> Installation {
        let name = self.chart.as_ref().map_or(key, |it| &it.name);
        Installation {
            release: package.release.as_deref().unwrap_or(name).to_owned(),
            namespace: package.namespace.clone(),
        }
    }
}

pub struct Fetch<'a> {
    pub key: &'a str,
    pub package: &'a Package,
    pub fetcher: &'a Fetcher<'a>,
}

impl Fetch<'_> {
    pub async fn run(&self) -> Result<Fetched> {
        let mut fetched = Fetched::default();
        match &self.package.source {
            Source::Chart(chart) => fetched = self.chart(chart).await?,
            Source::Manifests(locations) => {
                for location in locations {
                    fetched.paths.push(match location {
                        Location::Path(path) => self.local(path, Extent::Inputs).await?,
                        Location::Url(_) => self.fetcher.location(location).await?,
                    });
                }
            }
            Source::Kustomize(Location::Url(url)) => self.fetcher.need_network(url)?,
            Source::Kustomize(Location::Path(path)) => {
                fetched.paths = vec![self.local(path, Extent::Repository).await?];
            }
            Source::Render(_) => {}
        }
        if let [file] = &fetched.paths[..]
            && file.is_file()
        {
            let digest = sha256_file(file).map_err(failed("read", file))?;
            verify(self.key, self.package, &digest)?;
            fetched.sha256 = Some(digest);
        }
        Ok(fetched)
    }

    async fn chart(&self, chart: &Chart) -> Result<Fetched> {
        let (key, package, fetcher) = (self.key, self.package, self.fetcher);
        let helm_flags = HelmFlags::sort(key, &package.helm_args, fetcher.runner).await?;
        let pull_flags = helm_flags.of("pull");
        let path = match chart {
            Chart::Local(path) => self.local(path, Extent::Inputs).await?,
            Chart::Remote(chart) => self.pull(chart, pull_flags).await?,
        };
        let show = Cmd::new("helm").args(["show", "chart"]).arg(&path);
        let shown = fetcher.runner.query(&show).await?;
        CommandError::check(&shown)?;
        let builder = Builder {
            fetcher,
            key,
            package,
            pull_flags,
        };
        let path = builder.build(&path, 0).await?;
        let defaults = chart_files::read(&path, "values.yaml").unwrap_or_default();
        Ok(Fetched {
            paths: vec![path],
            sha256: None,
            chart: Some(ChartMetadata::as_shown(&shown.output)),
            crd_switch: crd_switch::turned_on(&yaml::one_value(&defaults).unwrap_or_default()),
            helm_flags,
        })
    }

    async fn pull(&self, chart: &ChartRef, flags: &[String]) -> Result<PathBuf> {
        let Self { key, package, .. } = self;
        let (obstacle, said) = match self.fetcher.pull(chart, &package.access, flags).await {
            Ok(archive) => return Ok(archive),
            Err(PullError::Package(error)) => return Err(error),
            Err(PullError::Refused(obstacle, said)) => (obstacle, said),
        };
        let why = pull::explain(&obstacle, &said, chart, &package.access);
        let why = format!("The chart of the package {key} cannot be fetched: {why}");
        Err(match obstacle {
            Obstacle::NoSuchChart if !package.is_previous => PackageError::Failed(why),
            _ => PackageError::Environment(why),
        })
    }

    /// The path itself, or a copy of it as the package's `ref` has it.
    async fn local(&self, path: &Path, extent: Extent) -> Result<PathBuf> {
        let (key, Some(git_ref)) = (self.key, &self.package.git_ref) else {
            return Ok(path.to_owned());
        };
        let folder = self.fetcher.files.folder(key)?;
        let exported = git::export(path, git_ref, extent, &folder, self.fetcher.runner).await;
        let why = |error| format!("The package {key} cannot be taken from Git: {error}");
        exported.map_err(|error| PackageError::Environment(why(error)))
    }
}

pub fn verify(key: &str, package: &Package, digest: &str) -> Result<()> {
    // Not a refusal: `exit: nonzero` must not accept a package that is not the pinned one.
    check_pin(package, digest).map_err(|why| {
        PackageError::Failed(format!("The package {key} is not the pinned one: {why}"))
    })
}
