//! `helm template`. It needs a chart, values and a description of the cluster, and no cluster.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::values::ChartInput;
use crate::kube::KindKey;
use crate::manifest::{self, Document, Installation};
use crate::package::helm::run::run_helm;
use crate::package::{Files, Result};
use crate::process::{Cmd, CommandError, Commands};

pub struct ClusterDescription {
    pub kube_version: String,
    /// As `.Capabilities.APIVersions` has them.
    pub api_versions: Vec<String>,
    /// Whether each kind is namespaced.
    pub scopes: BTreeMap<KindKey, bool>,
}

/// What a chart's `.Release.IsUpgrade` says.
#[derive(Clone, Copy, PartialEq)]
pub enum RenderMode {
    Install,
    Upgrade,
}

#[derive(Clone, Copy)]
pub struct RenderRequest<'a> {
    /// The package's. It names the file that Helm writes.
    pub key: &'a str,
    pub chart: &'a ChartInput,
    pub release: &'a str,
    pub namespace: &'a str,
    pub mode: RenderMode,
    /// Only this takes a cluster: that of the runner's kubeconfig.
    pub with_lookup: bool,
}

impl<'a> RenderRequest<'a> {
    pub fn new(
        key: &'a str,
        chart: &'a ChartInput,
        at: &'a Installation,
        mode: RenderMode,
    ) -> Self {
        Self {
            key,
            chart,
            release: &at.release,
            namespace: &at.namespace,
            mode,
            with_lookup: false,
        }
    }

    pub fn with_lookup(mut self) -> Self {
        self.with_lookup = true;
        self
    }
}

pub struct Renderer<'a> {
    pub cluster: ClusterDescription,
    pub files: &'a Files,
    pub commands: &'a Commands<'a>,
}

impl Renderer<'_> {
    /// A render that is recorded as a command.
    pub async fn run(&self, request: RenderRequest<'_>) -> Result<Vec<Document>> {
        let (cmd, file) = self.command(request)?;
        run_helm(cmd, Duration::ZERO, self.commands).await?;
        Ok(manifest::read(&file)?)
    }

    /// A render that is only looked at. It is not recorded, so any number may run side by side.
    pub async fn query(&self, request: RenderRequest<'_>) -> Result<Vec<Document>> {
        let (cmd, file) = self.command(request)?;
        CommandError::check(&self.commands.query(cmd).await?)?;
        Ok(manifest::read(&file)?)
    }

    /// The command, and the file that it writes.
    fn command(&self, request: RenderRequest) -> Result<(Cmd, PathBuf)> {
        let Self { cluster, files, .. } = self;
        let file = files.path(&format!("{}.yaml", request.key));
        let api_versions = files.write("api-versions", cluster.api_versions.join(","))?;
        let template = Cmd::new("helm")
            .args(["template", request.release])
            .args(request.chart.arguments(files))
            .args(["--namespace", request.namespace, "--include-crds"])
            .arg_if(request.mode == RenderMode::Upgrade, "--is-upgrade")
            .arg_if(request.with_lookup, "--dry-run=server")
            .args(["--kube-version", &cluster.kube_version]);
        // Through the shell, since the list of APIs would make the command a page long.
        let quoted = |path: &Path| Cmd::new(path).line();
        let line = format!(
            "{} --api-versions \"$(cat {})\" > {}",
            template.line(),
            quoted(&api_versions),
            quoted(&file)
        );
        Ok((Cmd::shell(&line, &files.working_dir), file))
    }
}
