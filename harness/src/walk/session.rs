//! One running cluster, and all that stays the same while steps run on it.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::failure::{Result, WalkFailure};
use super::{RunConfig, lifecycle, outline};
use crate::api::Mirror;
use crate::cluster::Cluster;
use crate::model::{Acceptance, Capabilities, Event, Snapshot, Work};
use crate::package::{ActionContext, Fetcher, Files, Packages, Versions};
use crate::record::Recorder;
use crate::scenario::{Action, KubernetesVersion, Package, Plan, Scenario, Source};
use crate::tools::Tool;

pub(super) struct Session<'a> {
    pub plan: &'a Plan,
    /// The plan, with this cluster's scratch folder and node name filled in.
    pub scenario: Scenario,
    pub config: &'a RunConfig,
    pub cluster: &'a Cluster,
    pub mirror: Mirror,
    files: Files,
    versions: Versions,
    used_for: ClusterUse,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClusterUse {
    Walk,
    /// `compareFresh`'s second cluster. Its hooks, checks and findings are not recorded.
    Comparison,
}

impl<'a> Session<'a> {
    /// Boots the cluster, and meanwhile finds the tools, fetches the packages and opens the watches.
    /// The snapshot is the cluster's first.
    pub async fn start(
        plan: &'a Plan,
        config: &'a RunConfig,
        cluster: &'a Cluster,
        used_for: ClusterUse,
        packages: &mut Packages,
    ) -> Result<(Self, Snapshot)> {
        let (runner, tools, offline) = (&cluster.runner, &config.tools, config.offline);
        let scenario = plan.instantiate(&cluster.scratch, &cluster.first_node());
        let scenario = scenario.map_err(|error| WalkFailure::error(error.to_string()))?;
        let files = Files::new(&cluster.scratch, &scenario.folder);
        let mut versions = Versions::default();
        let prepare = async {
            if uses_helm(&scenario) {
                let helm = tools.get(Tool::Helm, None, runner).await?;
                versions.helm_major = helm.version.major;
                cluster.link(&helm)?;
            }
            let fetcher = Fetcher {
                runner,
                files: &files,
                offline,
                variables: &config.variables,
            };
            packages.fetch_all(&scenario, fetcher).await?;
            let kubectl = tools.find(Tool::Kubectl, scenario.cluster.kubernetes, runner);
            Ok::<_, WalkFailure>(kubectl.await)
        };
        let boot = async { Ok(cluster.start(&scenario, tools).await?) };
        let ((info, mirror), kubectl) = tokio::try_join!(boot, prepare)?;
        let version: Option<KubernetesVersion> = info.kubernetes.parse().ok();
        let link_kubectl = async {
            // kubectl supports servers one minor version older or newer.
            let is_near = |minor: u32| version.is_none_or(|it| it.minor.abs_diff(minor) <= 1);
            let kubectl = match kubectl.filter(|kubectl| is_near(kubectl.version.minor)) {
                Some(kubectl) => kubectl,
                None => tools.get(Tool::Kubectl, version, runner).await?,
            };
            Ok::<_, WalkFailure>(cluster.link(&kubectl)?)
        };
        let first_read = async {
            mirror.discover().await?;
            Ok(mirror.sync().await?)
        };
        let ((), first) = tokio::try_join!(link_kubectl, first_read)?;
        versions.kubernetes = info.kubernetes.clone();
        runner.recorder.emit(Event::ClusterReady(info));
        let session = Self {
            plan,
            scenario,
            config,
            cluster,
            mirror,
            files,
            versions,
            used_for,
        };
        Ok((session, first))
    }

    pub fn recorder(&self) -> &Recorder {
        &self.cluster.runner.recorder
    }

    /// Cancelled when the walk is interrupted.
    pub fn stop(&self) -> &CancellationToken {
        &self.cluster.runner.stop
    }

    pub fn emit(&self, event: Event) {
        if self.used_for == ClusterUse::Walk {
            self.recorder().emit(event);
        }
    }

    pub fn emit_all(&self, events: Vec<Event>) {
        events.into_iter().for_each(|event| self.emit(event));
    }

    pub fn spent(&self, work: Work, since: Instant) {
        self.emit(lifecycle::spent(work, since));
    }

    pub fn acceptances(&self) -> Vec<Acceptance> {
        [&self.scenario.accept[..], &self.config.accept].concat()
    }

    pub fn capabilities(&self) -> Capabilities {
        self.config.choice.provider.capabilities()
    }

    pub fn runs_containers(&self) -> bool {
        self.capabilities().runs_containers
    }

    pub fn action_context(&self, timeout: Duration) -> ActionContext<'_> {
        ActionContext {
            scenario: &self.scenario,
            versions: &self.versions,
            runner: &self.cluster.runner,
            mirror: &self.mirror,
            files: &self.files,
            offline: self.config.offline,
            variables: &self.config.variables,
            timeout,
            started: tokio::time::Instant::now().into(),
            output: Default::default(),
            logs_read_to: Default::default(),
        }
    }

    /// Abandons `work` when the cluster stops answering, or `grace` after an interruption.
    pub async fn guard<T>(
        &self,
        grace: Duration,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let stopped = async {
            self.stop().cancelled().await;
            tokio::time::sleep(grace).await;
        };
        let outcome = tokio::select! {
            biased;
            error = self.cluster.broken() => {
                Err(WalkFailure::error(format!("The cluster broke down: {error}")))
            }
            outcome = work => outcome,
            error = self.mirror.api().disconnected() => Err(error.into()),
            () = stopped => Err(WalkFailure::interrupted()),
        };
        if self.stop().is_cancelled() {
            return Err(WalkFailure::interrupted());
        }
        outcome
    }
}

fn uses_helm(scenario: &Scenario) -> bool {
    let in_package = |package: &Package| match &package.source {
        Source::Chart(_) => true,
        Source::Render(script) => script.contains("helm"),
        Source::Manifests(_) | Source::Kustomize(_) => false,
    };
    let in_script = |it: &Action| matches!(it, Action::Run(run) if run.text.contains("helm"));
    let mut actions = outline::steps(scenario).filter_map(|(_, step)| step.action.as_ref());
    scenario.packages.values().any(in_package) || actions.any(in_script)
}
