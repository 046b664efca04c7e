//! Looks for a suitable program: on PATH, then in the cache, then by installing one.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::cache::Cache;
use super::conda::Conda;
use super::install::Installer;
use super::release::Releases;
use super::tool::Need;
use super::{Home, Origin, Program, Tool, ToolError, obtainable, probe};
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

/// The programs that were looked at and would not do, each with the reason.
type PassedOver = Vec<String>;

impl Tools {
    pub fn new(home: Home, offline: bool) -> Self {
        Self {
            cache: Cache::of(&home),
            offline,
            path: std::env::var_os("PATH").unwrap_or_default(),
            helm: std::env::var_os("KINDWALK_HELM").filter(|choice| !choice.is_empty()),
            releases: Releases::default(),
        }
    }

    /// A program that suits a cluster of that version. It is installed if there is none.
    pub async fn get(
        &self,
        tool: Tool,
        kubernetes: Option<KubernetesVersion>,
        runner: &Runner,
    ) -> Result<Program, ToolError> {
        let need = self.need(tool, kubernetes, runner).await;
        let passed_over = match self.search(need, runner).await {
            Ok(program) => return Ok(program),
            Err(passed_over) => passed_over,
        };
        if runner.stop.is_cancelled() {
            return Err(ToolError::Stopped);
        }
        if let Some(choice) = self.choice(tool) {
            let absent = || "there is no such program".to_owned();
            return Err(ToolError::HelmChoice {
                choice: choice.to_string_lossy().into_owned(),
                reason: passed_over.into_iter().next().unwrap_or_else(absent),
            });
        }
        obtainable(tool).map_err(ToolError::Unobtainable)?;
        if self.offline {
            return Err(ToolError::OfflineTool {
                wanted: need.to_string(),
                passed_over: passed_over.iter().map(|why| format!(" {why}.")).collect(),
            });
        }
        let lock = self.cache.lock(runner).await?;
        // Whoever held the lock may have installed it.
        if let Ok(program) = self.search(need, runner).await {
            return Ok(program);
        }
        let installer = Installer {
            cache: &lock,
            conda: Conda::among(|name| self.on_path(name.as_ref()).into_iter().next()),
            releases: &self.releases,
            runner,
        };
        installer.install(need).await
    }

    /// As [`Tools::get`], but it never installs.
    pub async fn find(
        &self,
        tool: Tool,
        kubernetes: Option<KubernetesVersion>,
        runner: &Runner,
    ) -> Option<Program> {
        let need = self.need(tool, kubernetes, runner).await;
        self.search(need, runner).await.ok()
    }

    /// With no version asked for, the rest of the control plane follows the API server's minor.
    async fn need(
        &self,
        tool: Tool,
        mut kubernetes: Option<KubernetesVersion>,
        runner: &Runner,
    ) -> Need {
        if kubernetes.is_none() && matches!(tool, Tool::KubeControllerManager | Tool::KubeScheduler)
        {
            let tool = Tool::KubeApiserver;
            let server = self.search(Need { tool, kubernetes }, runner).await;
            kubernetes = server.ok().map(|server| KubernetesVersion {
                patch: None,
                ..server.version.into()
            });
        }
        Need { tool, kubernetes }
    }

    async fn search(&self, need: Need, runner: &Runner) -> Result<Program, PassedOver> {
        let tool = need.tool;
        let places = match self.choice(tool) {
            Some(choice) => vec![(Origin::Path, self.on_path(choice))],
            None => vec![
                (Origin::Path, self.on_path(tool.name().as_ref())),
                (Origin::Cache, self.cache.programs(need)),
            ],
        };
        let mut passed_over = PassedOver::new();
        for (origin, paths) in places {
            for path in paths {
                match probe::version(tool, &path, runner).await {
                    Ok(version) if need.is_met_by(version) => {
                        return Ok(Program {
                            tool,
                            path,
                            version,
                            origin,
                        });
                    }
                    Ok(version) => passed_over.push(format!("{} is {version}", path.display())),
                    Err(why) => passed_over.push(format!("{} fails: {why}", path.display())),
                }
            }
        }
        Err(passed_over)
    }

    fn choice(&self, tool: Tool) -> Option<&OsStr> {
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
