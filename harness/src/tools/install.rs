//! One install: fetch into a draft, see that it runs, move it into place.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use tempfile::TempDir;

use super::cache::LockedCache;
use super::conda::Conda;
use super::package::{Package, Source, version_to_install};
use super::release::Releases;
use super::tool::Need;
use super::{Origin, Program, Tool, ToolError, Version, probe};
use crate::process::Runner;

pub(super) struct Installer<'a> {
    pub cache: &'a LockedCache,
    pub conda: Option<Conda>,
    pub releases: &'a Releases,
    pub runner: &'a Runner,
}

impl Installer<'_> {
    pub async fn install(&self, need: Need) -> Result<Program, ToolError> {
        let installed = self.try_each_source(need).await;
        match installed {
            Err(_) if self.runner.stop.is_cancelled() => Err(ToolError::Stopped),
            other => other,
        }
    }

    async fn try_each_source(&self, need: Need) -> Result<Program, ToolError> {
        let mut failures = Vec::new();
        if let Some(conda) = &self.conda {
            match self.through_conda(conda, need).await {
                // conda-forge lacks many versions and systems, and the makers have them all.
                Err(failure @ (ToolError::Conda(_) | ToolError::Unusable { .. }))
                    if !self.runner.stop.is_cancelled() =>
                {
                    failures.push(failure);
                }
                settled => return settled,
            }
        }
        self.through_release(need).await.map_err(|failure| {
            failures.push(failure);
            let wanted = need.to_string();
            ToolError::Install { wanted, failures }
        })
    }

    async fn through_conda(&self, conda: &Conda, need: Need) -> Result<Program, ToolError> {
        let draft = self.cache.draft()?;
        let (package, version) = (
            Package::of(need.tool),
            version_to_install(need, Source::Conda),
        );
        conda
            .fetch(package, version, draft.path(), self.cache, self.runner)
            .await?;
        self.accept(draft, need, &format!("conda-forge with {}", conda.name()))
            .await
    }

    async fn through_release(&self, need: Need) -> Result<Program, ToolError> {
        let draft = self.cache.draft()?;
        let (package, version) = (
            Package::of(need.tool),
            version_to_install(need, Source::Release),
        );
        self.releases
            .fetch(package, version, draft.path(), self.runner)
            .await?;
        self.accept(
            draft,
            need,
            "its makers' release, checked against their SHA-256",
        )
        .await
    }

    async fn accept(&self, draft: TempDir, need: Need, source: &str) -> Result<Program, ToolError> {
        let (tool, package) = (need.tool, Package::of(need.tool));
        let versions = package
            .tools()
            .map(|tool| self.try_out(tool, draft.path(), source));
        let versions = futures::future::try_join_all(versions).await?;
        let version = match versions[..] {
            [first, ..] if need.is_met_by(first) && versions.iter().all(|v| *v == first) => first,
            _ => {
                let told = crate::model::listed(&versions, versions.len());
                let what = format!("{} from {source}", package.name());
                return Err(ToolError::unusable(
                    what,
                    format!("it is {told}, not {need}"),
                ));
            }
        };
        let folder = self.cache.publish(draft, package, version)?;
        for tool in package.tools() {
            probe::remember(tool, &folder.join(tool.name()), version);
        }
        let notice = format!("Installed {} {version} from {source}.", package.name());
        self.runner.recorder.notice(notice);
        Ok(Program {
            tool,
            path: folder.join(tool.name()),
            version,
            origin: Origin::Cache,
        })
    }

    async fn try_out(&self, tool: Tool, draft: &Path, source: &str) -> Result<Version, ToolError> {
        let path = draft.join(tool.name());
        fs::set_permissions(&path, Permissions::from_mode(0o755))
            .map_err(ToolError::writing(&path))?;
        let version = probe::version(tool, &path, self.runner).await;
        version.map_err(|reason| ToolError::unusable(format!("{tool} from {source}"), reason))
    }
}
