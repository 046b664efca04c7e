//! Looks for a suitable program: on PATH, then in the cache, then by installing one.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::cache::Cache;
use super::conda::Conda;
use super::install::Installer;
use super::release::Releases;
use super::tool::Requirement;
use super::{Home, Program, Tool, ToolError, installable, probe};
use crate::process::Runner;
use crate::scenario::KubernetesVersion;

#[derive(Clone, Debug)]
pub struct Tools {
    pub(super) cache: Cache,
    pub(super) offline: bool,
    /// kindwalk's own PATH. A walk's has the chosen programs in front.
    pub(super) path: OsString,
    pub(super) helm: Option<OsString>,
    pub(super) releases: Releases,
}

/// The programs that were found but are unsuitable, each with the reason.
type Rejected = Vec<String>;

impl Tools {
    pub fn new(home: Home, offline: bool) -> Self {
        Self {
            cache: Cache::of(&home),
            offline,
            path: std::env::var_os("PATH").unwrap_or_default(),
            helm: std::env::var_os("KINDWALK_HELM").filter(|choice| !choice.is_empty()),
            releases: Releases("https://".into()),
        }
    }

    /// A program that suits a cluster of that version. It is installed if there is none.
    pub async fn get(
        &self,
        tool: Tool,
        kubernetes: Option<KubernetesVersion>,
        runner: &Runner,
    ) -> Result<Program, ToolError> {
        let requirement = self.requirement(tool, kubernetes, runner).await;
        let rejected = match self.search(requirement, runner).await {
            Ok(program) => return Ok(program),
            Err(rejected) => rejected,
        };
        if runner.stop.is_cancelled() {
            return Err(ToolError::Stopped);
        }
        if let Some(choice) = self.choice(tool) {
            let absent = || "there is no such program".to_owned();
            return Err(ToolError::HelmChoice {
                choice: choice.to_string_lossy().into_owned(),
                reason: rejected.into_iter().next().unwrap_or_else(absent),
            });
        }
        installable(tool).map_err(ToolError::Unsupported)?;
        if self.offline {
            return Err(ToolError::OfflineTool {
                wanted: requirement.to_string(),
                rejected: rejected.iter().map(|why| format!(" {why}.")).collect(),
            });
        }
        let cache = self.cache.lock(runner).await?;
        // Whoever held the lock may have installed it.
        if let Ok(program) = self.search(requirement, runner).await {
            return Ok(program);
        }
        let installer = Installer {
            requirement,
            cache,
            releases: &self.releases,
            runner,
        };
        let conda = Conda::find(|name| self.on_path(name.as_ref()).into_iter().next());
        installer.install(conda).await
    }

    /// As [`Tools::get`], but it never installs.
    pub async fn find(
        &self,
        tool: Tool,
        kubernetes: Option<KubernetesVersion>,
        runner: &Runner,
    ) -> Option<Program> {
        let requirement = self.requirement(tool, kubernetes, runner).await;
        self.search(requirement, runner).await.ok()
    }

    /// With no version asked for, the rest of the control plane follows the API server's minor.
    async fn requirement(
        &self,
        tool: Tool,
        mut kubernetes: Option<KubernetesVersion>,
        runner: &Runner,
    ) -> Requirement {
        if kubernetes.is_none() && matches!(tool, Tool::KubeControllerManager | Tool::KubeScheduler)
        {
            let tool = Tool::KubeApiserver;
            let server = self.search(Requirement { tool, kubernetes }, runner).await;
            kubernetes = server.ok().map(|server| KubernetesVersion {
                patch: None,
                ..server.version
            });
        }
        Requirement { tool, kubernetes }
    }

    async fn search(&self, requirement: Requirement, runner: &Runner) -> Result<Program, Rejected> {
        let tool = requirement.tool;
        let mut paths = self.on_path(self.choice(tool).unwrap_or(tool.name().as_ref()));
        if self.choice(tool).is_none() {
            paths.extend(self.cache.programs(requirement));
        }
        let mut rejected = Rejected::new();
        for path in paths {
            match probe::program(tool, &path, runner).await {
                Ok(program) if requirement.is_met_by(program.version) => return Ok(program),
                Ok(program) => rejected.push(format!("{} is {}", path.display(), program.version)),
                Err(why) => rejected.push(format!("{} fails: {why}", path.display())),
            }
        }
        Err(rejected)
    }

    /// The program that the user chose with `KINDWALK_HELM`.
    pub fn choice(&self, tool: Tool) -> Option<&OsStr> {
        self.helm.as_deref().filter(|_| tool == Tool::Helm)
    }

    /// Links are not followed: version managers tell programs apart by the name they were run as.
    fn on_path(&self, name: &OsStr) -> Vec<PathBuf> {
        let here = std::env::current_dir().unwrap_or_default();
        which::which_in_all(name, Some(&self.path), here)
            .into_iter()
            .flatten()
            .filter_map(|path| std::path::absolute(path).ok())
            .collect()
    }
}
