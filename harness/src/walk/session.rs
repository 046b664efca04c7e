//! One running cluster, and all that stays the same while steps run on it.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::failure::{Result, WalkFailure};
use super::{RunConfig, lifecycle, outline};
use crate::api::Mirror;
use crate::cluster::Cluster;
use crate::model::{Capabilities, Event, Snapshot, Status, Work};
use crate::package::{ActionContext, Files, Packages, Versions};
use crate::record::Recorder;
use crate::scenario::{Action, KubernetesVersion, Plan, Scenario, Source};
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
        scenario: Scenario,
        config: &'a RunConfig,
        cluster: &'a Cluster,
        used_for: ClusterUse,
        packages: &mut Packages,
    ) -> Result<(Self, Snapshot)> {
        let (runner, tools, files) = (
            &cluster.runner,
            &config.tools,
            Files::new(&cluster.scratch, &scenario.folder),
        );
        let mut helm_major = 0;
        let prepare = async {
            if uses_helm(&scenario) {
                let helm = tools.get(Tool::Helm, None, runner).await?;
                helm_major = helm.version.major;
                cluster.link(&helm)?;
            }
            packages
                .fetch_all(&scenario, runner, &files, &cluster.scratch)
                .await?;
            Ok::<_, WalkFailure>(
                tools
                    .find(Tool::Kubectl, scenario.cluster.kubernetes, runner)
                    .await,
            )
        };
        let boot = async { Ok(cluster.start(&scenario, tools).await?) };
        let ((info, mirror), kubectl) = tokio::try_join!(boot, prepare)?;
        let version: Option<KubernetesVersion> = info.kubernetes.parse().ok();
        let link_kubectl = async {
            let is_near =
                |minor: u32| version.is_none_or(|version| version.minor.abs_diff(minor) <= 1);
            match kubectl.filter(|kubectl| is_near(kubectl.version.minor)) {
                Some(kubectl) => Ok(cluster.link(&kubectl)?),
                None => Ok::<_, WalkFailure>(
                    cluster.link(&tools.get(Tool::Kubectl, version, runner).await?)?,
                ),
            }
        };
        let first_read = async {
            mirror.discover().await?;
            Ok(mirror.sync().await?)
        };
        let ((), first) = tokio::try_join!(link_kubectl, first_read)?;
        let kubernetes = info.kubernetes.clone();
        runner.recorder.emit(Event::ClusterReady(info));
        let versions = Versions {
            kubernetes,
            helm_major,
        };
        Ok((
            Self {
                plan,
                scenario,
                config,
                cluster,
                mirror,
                files,
                versions,
                used_for,
            },
            first,
        ))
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

    pub fn spent(&self, work: Work, since: Instant) {
        self.emit(lifecycle::spent(work, since));
    }

    pub fn capabilities(&self) -> Capabilities {
        self.config.choice.provider.capabilities()
    }

    pub fn runs_containers(&self) -> bool {
        self.capabilities().runs_containers
    }

    pub fn action_context(&self, timeout: Duration) -> ActionContext<'_> {
        ActionContext::new(
            &self.scenario,
            &self.versions,
            &self.cluster.runner,
            &self.mirror,
            &self.files,
            timeout,
        )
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
                Err(WalkFailure::new(Status::Error, format!("The cluster broke down: {error}")))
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
    let in_package = scenario
        .packages
        .values()
        .any(|package| match &package.source {
            Source::Chart(_) => true,
            Source::Render(script) => script.contains("helm"),
            Source::Manifests(_) | Source::Kustomize(_) => false,
        });
    let mut actions = outline::steps(scenario).filter_map(|(_, step)| step.action.as_ref());
    in_package
        || actions
            .any(|action| matches!(action, Action::Run(script) if script.text.contains("helm")))
}
