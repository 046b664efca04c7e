//! Looks for a suitable program: on PATH, then in the cache, then by installing one.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::cache::Cache;
use super::conda::Conda;
use super::install::Installer;
use super::package::Source;
use super::release::Releases;
use super::tool::Requirement;
use super::version::parse_version;
use super::wanted::Wanted;
use super::{Home, Pins, Program, Tool, ToolError, Version, identify, installable};
use crate::process::Runner;

#[derive(Clone, Debug)]
pub struct Tools {
    pub(super) cache: Cache,
    pub(super) offline: bool,
    /// kindwalk's own PATH. A walk's has the chosen programs in front.
    pub(super) path: OsString,
    /// `KINDWALK_HELM`: a program or a version.
    pub(super) helm: Option<OsString>,
    pub pins: Pins,
    pub(super) releases: Releases,
}

/// The programs that were found but are unsuitable, each with the reason.
type Rejected = Vec<String>;

impl Tools {
    pub fn new(home: Home, offline: bool, pins: Pins) -> Self {
        Self {
            cache: Cache::of(&home),
            offline,
            path: std::env::var_os("PATH").unwrap_or_default(),
            helm: std::env::var_os("KINDWALK_HELM").filter(|choice| !choice.is_empty()),
            pins,
            releases: Releases("https://".into()),
        }
    }

    /// A program that suits a cluster of that version. It is installed if there is none.
    pub async fn get(
        &self,
        tool: Tool,
        kubernetes: Option<Version>,
        runner: &Runner,
    ) -> Result<Program, ToolError> {
        let wanted = self.wanted(tool, kubernetes, runner).await;
        if let Some(version) = wanted.pinned.filter(|it| !wanted.is_met_by(*it)) {
            return Err(ToolError::HelmChoice {
                choice: version.to_string(),
                reason: format!("kindwalk needs {}", wanted.requirement),
            });
        }
        if tool == Tool::Helm && !self.is_chosen(tool) {
            let passed_over = self.helms_passed_over(runner).await;
            passed_over.iter().for_each(|it| runner.recorder.notice(it));
        }
        let rejected = match self.search(wanted, runner).await {
            Ok(program) => return Ok(program),
            Err(rejected) => rejected,
        };
        if runner.stop.is_cancelled() {
            return Err(ToolError::Stopped);
        }
        if let Some(choice) = self.chosen_program(tool) {
            let absent = || "there is no such program".to_owned();
            return Err(ToolError::HelmChoice {
                choice: choice.to_string_lossy().into_owned(),
                reason: rejected.into_iter().next().unwrap_or_else(absent),
            });
        }
        installable(tool).map_err(ToolError::Unsupported)?;
        if self.offline {
            return Err(ToolError::OfflineTool {
                wanted: wanted.to_string(),
                rejected: rejected.iter().map(|why| format!(" {why}.")).collect(),
            });
        }
        let cache = self.cache.lock(runner).await?;
        // Whoever held the lock may have installed it.
        if let Ok(program) = self.search(wanted, runner).await {
            return Ok(program);
        }
        let installer = Installer {
            wanted,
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
        kubernetes: Option<Version>,
        runner: &Runner,
    ) -> Option<Program> {
        let wanted = self.wanted(tool, kubernetes, runner).await;
        self.search(wanted, runner).await.ok()
    }

    /// A sentence for each Helm that would have been taken, but for a flaw of its version.
    pub async fn helms_passed_over(&self, runner: &Runner) -> Vec<String> {
        let tool = Tool::Helm;
        let (wanted, mut sentences) = (self.wanted(tool, None, runner).await, Vec::new());
        for path in self.candidates(wanted) {
            match identify::program(tool, &path, runner).await {
                Ok(program) if tool.flaw(program.version).is_none() => break,
                Ok(program) => {
                    sentences.push(format!("{}, so it is not used.", described(&program)))
                }
                Err(_) => {}
            }
        }
        sentences.dedup();
        sentences
    }

    /// The version that [`Tools::get`] would give. It installs nothing.
    pub async fn version(&self, tool: Tool, kubernetes: Version, runner: &Runner) -> Version {
        let wanted = self.wanted(tool, Some(kubernetes), runner).await;
        let found = self.search(wanted, runner).await;
        // Conda's versions are upstream releases too.
        found.map_or(wanted.version_to_install(Source::Conda), |it| it.version)
    }

    /// With no version asked for, the rest of the control plane follows the API server's minor.
    async fn wanted(&self, tool: Tool, kubernetes: Option<Version>, runner: &Runner) -> Wanted {
        let mut kubernetes = self.pins.kubernetes_for(kubernetes);
        if kubernetes.is_none() && matches!(tool, Tool::KubeControllerManager | Tool::KubeScheduler)
        {
            let tool = Tool::KubeApiserver;
            let server = Wanted::new(Requirement { tool, kubernetes }, &self.pins);
            let server = self.search(server, runner).await;
            kubernetes = server.ok().map(|server| Version {
                patch: None,
                ..server.version
            });
        }
        let mut wanted = Wanted::new(Requirement { tool, kubernetes }, &self.pins);
        if let Some(choice) = self.choice(tool) {
            wanted.pinned = as_version(choice);
        }
        wanted
    }

    async fn search(&self, wanted: Wanted, runner: &Runner) -> Result<Program, Rejected> {
        let tool = wanted.requirement.tool;
        let mut rejected = Rejected::new();
        for path in self.candidates(wanted) {
            match identify::program(tool, &path, runner).await {
                Ok(program) if wanted.is_met_by(program.version) => return Ok(program),
                Ok(program) => rejected.push(described(&program)),
                Err(why) => rejected.push(format!("{} fails: {why}", path.display())),
            }
        }
        Err(rejected)
    }

    fn candidates(&self, wanted: Wanted) -> Vec<PathBuf> {
        let tool = wanted.requirement.tool;
        if let Some(program) = self.chosen_program(tool) {
            return self.on_path(program);
        }
        let mut paths = self.on_path(tool.name().as_ref());
        if let (Tool::Helm, Some(version)) = (tool, wanted.pinned) {
            // People who have two Helms call one of them `helm3`.
            paths.extend(self.on_path(format!("{tool}{}", version.major).as_ref()));
        }
        paths.extend(self.cache.programs(wanted.requirement));
        paths
    }

    /// Whether the user has said which one to take, so that no other will do.
    pub fn is_chosen(&self, tool: Tool) -> bool {
        self.choice(tool).is_some() || self.pins.tools.contains_key(&tool)
    }

    fn choice(&self, tool: Tool) -> Option<&OsStr> {
        self.helm.as_deref().filter(|_| tool == Tool::Helm)
    }

    fn chosen_program(&self, tool: Tool) -> Option<&OsStr> {
        self.choice(tool).filter(|it| as_version(it).is_none())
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

fn described(program: &Program) -> String {
    let (path, version) = (program.path.display(), program.version);
    match program.tool.flaw(version) {
        Some(flaw) => format!("{path} is {version}, which {flaw}"),
        None => format!("{path} is {version}"),
    }
}

fn as_version(choice: &OsStr) -> Option<Version> {
    parse_version(choice.to_str()?)
}
