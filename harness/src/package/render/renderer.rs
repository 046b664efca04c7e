//! `helm template`. It needs a chart, values and a description of the cluster, and no cluster.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::route::as_taken_by;
use super::shared::{Question, SharedRenders};
use super::values::ChartInput;
use crate::kube::KindKey;
use crate::manifest::{self, Document, FurtherRenders};
use crate::package::helm::run::run_helm;
use crate::package::{Files, Result, failed};
use crate::process::{Cmd, CommandError, Commands};
use crate::record::Recorder;

pub struct ClusterDescription {
    pub kube_version: String,
    /// As `.Capabilities.APIVersions` has them.
    pub api_versions: Vec<String>,
    /// Whether each kind is namespaced.
    pub scopes: BTreeMap<KindKey, bool>,
}

/// What a chart's `.Release.IsUpgrade` says.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RenderMode {
    Install,
    Upgrade,
}

#[derive(Clone, Copy)]
pub struct RenderRequest<'a> {
    pub chart: &'a ChartInput,
    pub namespace: &'a str,
    pub mode: RenderMode,
    /// Only this takes a cluster: that of the runner's kubeconfig.
    pub with_lookup: bool,
    /// It is to be compared with another of the same, so it must not be that one.
    is_repeat: bool,
}

impl<'a> RenderRequest<'a> {
    pub fn new(chart: &'a ChartInput, mode: RenderMode) -> Self {
        Self {
            chart,
            namespace: &chart.installation.namespace,
            mode,
            with_lookup: false,
            is_repeat: false,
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
    pub shared: &'a SharedRenders,
}

impl Renderer<'_> {
    /// A render that is recorded as a command.
    pub async fn run(&self, request: RenderRequest<'_>) -> Result<Vec<Document>> {
        let (cmd, file) = self.command(request)?;
        run_helm(cmd, Duration::ZERO, self.commands).await?;
        self.read(&file, request, Some(&self.commands.runner.recorder))
    }

    /// A render that is only looked at. It is not recorded, so any number may run side by side.
    pub async fn query(&self, request: RenderRequest<'_>) -> Result<Vec<Document>> {
        let (cmd, file) = self.command(request)?;
        let render = async || {
            CommandError::check(&self.commands.query(cmd).await?)?;
            fs::read(&file).map_err(failed("read", &file))
        };
        let answer = self.question(request).map(|it| self.shared.answer(it));
        let answer = answer.unwrap_or_default();
        let printed = answer.get_or_try_init(render).await?;
        fs::write(&file, printed).map_err(failed("write", &file))?;
        self.read(&file, request, None)
    }

    /// `None` if the answer holds only for now.
    fn question(&self, request: RenderRequest) -> Option<Question> {
        let RenderRequest {
            chart,
            namespace,
            mode,
            with_lookup,
            is_repeat,
        } = request;
        let (release, cluster) = (&chart.installation.release, &self.cluster);
        let kubernetes = (&cluster.kube_version, &cluster.api_versions);
        let flags = (
            release,
            namespace,
            mode,
            is_repeat,
            chart.skips_crds,
            kubernetes,
        );
        (!with_lookup).then(|| Question::new(chart, &format!("{flags:?}")))?
    }

    fn read(
        &self,
        file: &Path,
        request: RenderRequest,
        recorder: Option<&Recorder>,
    ) -> Result<Vec<Document>> {
        let (
            ChartInput {
                via, installation, ..
            },
            scopes,
        ) = (request.chart, &self.cluster.scopes);
        Ok(as_taken_by(
            *via,
            manifest::read(file)?,
            installation,
            scopes,
            recorder,
        )?)
    }

    /// Those that show how `own` varies. With `may_look_up`, one that fails is tried again with `lookup`.
    pub async fn further(
        &self,
        own: RenderRequest<'_>,
        may_look_up: bool,
    ) -> Option<FurtherRenders> {
        let (mut here, mut elsewhere) = (own, own);
        let other_namespace = match own.namespace {
            "second" => "third",
            _ => "second",
        };
        (here.mode, elsewhere.mode) = (RenderMode::Install, RenderMode::Install);
        elsewhere.namespace = other_namespace;
        let install = async |is_repeat| {
            let request = RenderRequest { is_repeat, ..here };
            match self.query(request).await {
                Err(_) if may_look_up => self.query(request.with_lookup()).await.ok(),
                documents => documents.ok(),
            }
        };
        let first = async {
            match own.mode {
                RenderMode::Install => Some(None),
                RenderMode::Upgrade => install(false).await.map(Some),
            }
        };
        let (first, second, elsewhere) = tokio::join!(first, install(true), self.query(elsewhere));
        Some(FurtherRenders {
            first: first?,
            second: second?,
            elsewhere: elsewhere.unwrap_or_default(),
            other_namespace,
        })
    }

    /// The command, and the file that it writes.
    fn command(&self, request: RenderRequest) -> Result<(Cmd, PathBuf)> {
        let Self { cluster, files, .. } = self;
        let file = files.path(&format!("{}.yaml", request.chart.key));
        let api_versions = files.write("api-versions", cluster.api_versions.join(","))?;
        let template = Cmd::new("helm")
            .args(["template", &request.chart.installation.release])
            .args(request.chart.arguments(files))
            .args(["--namespace", request.namespace])
            .arg_if(!request.chart.skips_crds, "--include-crds")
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Clock;
    use crate::manifest::{Contents, Installation};
    use crate::process::{Env, Runner};
    use crate::record::Recorder;
    use crate::tools::{Home, Pins, Tool, Tools};

    const CHART: &str = "{apiVersion: v2, name: shop, version: 1.0.0}";
    const TEMPLATE: &str = r#"
{{- if .Capabilities.APIVersions.Has "shop.test/v1" }}
apiVersion: shop.test/v1
kind: Site
metadata: {name: "{{ .Values.name }}-on-{{ .Capabilities.KubeVersion.Minor }}"}
spec: {token: "{{ randAlphaNum 16 }}"}
{{- end }}"#;

    /// With the Helm that a walk would find or install, and with no kubeconfig.
    async fn runner_with_helm(scratch: &Path) -> Runner {
        let recorder = Recorder::detached(Vec::new());
        let mut runner = Runner::new(Env::scrubbed(), recorder, Default::default());
        let tools = Tools::new(Home::locate().unwrap(), false, Pins::default());
        let helm = tools.get(Tool::Helm, None, &runner).await.unwrap();
        std::os::unix::fs::symlink(helm.path, scratch.join("helm")).unwrap();
        runner.env.prepend_path(scratch);
        runner.env.set("KUBECONFIG", scratch.join("none"));
        runner
    }

    #[tokio::test]
    async fn helm_renders_a_chart_for_a_cluster_that_is_only_described() {
        let scratch = tempfile::tempdir().unwrap();
        let (scratch, folder) = (scratch.path(), scratch.path().join("shop"));
        std::fs::create_dir_all(folder.join("templates")).unwrap();
        std::fs::write(folder.join("Chart.yaml"), CHART).unwrap();
        std::fs::write(folder.join("templates/site.yaml"), TEMPLATE).unwrap();
        let (runner, clock) = (runner_with_helm(scratch).await, Clock::default());
        let renderer = Renderer {
            cluster: ClusterDescription {
                kube_version: "1.31.2".into(),
                api_versions: vec!["shop.test/v1".into()],
                scopes: [("site.shop.test".into(), false)].into(),
            },
            files: &Files::new(scratch, scratch),
            shared: &SharedRenders::default(),
            commands: &Commands::new(&runner, scratch, &clock, Duration::from_secs(600)),
        };
        let chart = |name: &str| ChartInput {
            installation: Installation {
                release: "shop".into(),
                namespace: "default".into(),
            },
            path: folder.clone(),
            set: vec![format!("name={name}")],
            ..ChartInput::default()
        };
        let (blog, wiki, scopes) = (chart("blog"), chart("wiki"), &renderer.cluster.scopes);
        let install = |chart| RenderRequest::new(chart, RenderMode::Install);
        let (of_blog, of_wiki, further) = tokio::join!(
            renderer.run(install(&blog)),
            renderer.query(install(&wiki)),
            renderer.further(install(&blog), false),
        );
        let [of_blog, of_wiki] = [of_blog, of_wiki]
            .map(|it| Contents::new(it.unwrap(), Vec::new(), &blog.installation, scopes).unwrap());
        let objects = |it: &Contents| Vec::from_iter(it.declared(scopes).objects);
        assert_eq!(objects(&of_blog), ["site.shop.test/blog-on-31".into()]);
        assert_eq!(objects(&of_wiki), ["site.shop.test/wiki-on-31".into()]);
        let further = further.unwrap();
        let as_upgrade = RenderRequest::new(&blog, RenderMode::Upgrade);
        let again = renderer.further(as_upgrade, false).await.unwrap();
        assert_eq!(again.second[0].text, further.second[0].text, "it is shared");
        assert_ne!(again.first.unwrap()[0].text, again.second[0].text);
        let variation = further.variation(&of_blog, scopes);
        assert_eq!(variation.generated[0].path, "spec.token");
        assert_eq!(
            Vec::from_iter(variation.shared_between_namespaces),
            objects(&of_blog)
        );
    }
}
