//! One install: fetch into a staging folder, check that the programs run, and move it into place.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::cache::LockedCache;
use super::conda::Conda;
use super::package::{Package, Source};
use super::release::Releases;
use super::wanted::Wanted;
use super::{Program, Tool, ToolError, Version, identify};
use crate::process::Runner;
use crate::wording::listed;

pub(super) struct Installer<'a> {
    pub wanted: Wanted,
    pub cache: LockedCache,
    pub releases: &'a Releases,
    pub runner: &'a Runner,
}

impl Installer<'_> {
    pub async fn install(&self, conda: Option<Conda>) -> Result<Program, ToolError> {
        let mut failures = Vec::new();
        // conda-forge lacks many versions and platforms, which the upstream releases have.
        for conda in conda.iter().map(Some).chain([None]) {
            match self.install_with(conda).await {
                Ok(program) => return Ok(program),
                Err(_) if self.runner.stop.is_cancelled() => return Err(ToolError::Stopped),
                Err(failure @ ToolError::Write { .. }) if conda.is_some() => return Err(failure),
                Err(failure) => failures.push(failure),
            }
        }
        let wanted = self.wanted.to_string();
        Err(ToolError::Install { wanted, failures })
    }

    /// Without a conda client, this downloads the upstream release.
    async fn install_with(&self, conda: Option<&Conda>) -> Result<Program, ToolError> {
        let (wanted, cache, runner) = (self.wanted, &self.cache, self.runner);
        let tool = wanted.requirement.tool;
        let package = Package::of(tool);
        let staging = cache.staging_dir()?;
        let folder = staging.path();
        let source = if let Some(conda) = conda {
            let version = wanted.version_to_install(Source::Conda);
            conda.fetch(package, version, folder, cache, runner).await?;
            format!("conda-forge with {}", conda.name)
        } else {
            let version = wanted.version_to_install(Source::Release);
            self.releases
                .fetch(package, version, folder, runner)
                .await?;
            "its makers' release, checked against their SHA-256".into()
        };
        let asked = package
            .tools
            .iter()
            .map(|t| self.version_in(*t, folder, &source));
        let versions = futures::future::try_join_all(asked).await?;
        let is_right = |one| wanted.is_met_by(one) && versions.iter().all(|v| *v == one);
        let Some(version) = versions.first().copied().filter(|first| is_right(*first)) else {
            let what = format!("{} from {source}", package.name);
            let found = listed(&versions, versions.len());
            let reason = format!("it is {found}, not {wanted}");
            return Err(ToolError::Unusable { what, reason });
        };
        let folder = cache.publish(staging, package, version)?;
        let installed = |tool: Tool| identify::remember(tool, folder.join(tool.name()), version);
        package.tools.iter().for_each(|tool| drop(installed(*tool)));
        let notice = format!("Installed {} {version} from {source}.", package.name);
        runner.recorder.notice(notice);
        Ok(installed(tool))
    }

    async fn version_in(
        &self,
        tool: Tool,
        folder: &Path,
        source: &str,
    ) -> Result<Version, ToolError> {
        let path = folder.join(tool.name());
        fs::set_permissions(&path, Permissions::from_mode(0o755))
            .map_err(ToolError::writing(&path))?;
        let version = identify::program(tool, &path, self.runner)
            .await
            .map(|p| p.version);
        version.map_err(|reason| ToolError::unusable(format!("{tool} from {source}"), reason))
    }
}
