//! One running cluster, and all that stays the same while steps run on it.

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use super::failure::{Result, WalkFailure};
use super::lifecycle::{self, Booted};
use super::outlook::Outlook;
use super::pulls::NodePulls;
use super::{RunConfig, exploring};
use crate::action::explore::Sources;
use crate::action::{ActionContext, Packages};
use crate::api::Mirror;
use crate::cluster::Cluster;
use crate::deploy::{DeployContext, Versions};
use crate::kube::Snapshot;
use crate::package::{FetchedPackages, Fetcher, Files, Preview};
use crate::process::{Commands, Runner};
use crate::record::{Acceptance, Capabilities, Event, Recorder, Work};
use crate::scenario::{HelmUse, KubernetesVersion, Plan, Scenario, Step};
use crate::tools::{Program, Tool, ToolError};

pub(super) struct Session<'a> {
    pub plan: Plan,
    /// The plan, with this cluster's scratch folder and node name filled in.
    pub scenario: Scenario,
    pub config: &'a RunConfig,
    pub cluster: &'a Cluster,
    pub mirror: Mirror,
    pub pulls: NodePulls,
    files: Files,
    versions: Versions,
    is_recorded: bool,
}

#[derive(Clone, Copy)]
pub(super) enum ClusterUse<'a> {
    Walk(&'a Outlook),
    /// `compareFresh`'s second cluster. Its hooks, checks and findings are not recorded.
    Comparison,
}

impl<'a> Session<'a> {
    /// Finds the tools and fetches the packages, while `boot` starts the cluster. The snapshot is the
    /// cluster's first.
    pub async fn start(
        plan: &Plan,
        config: &'a RunConfig,
        cluster: &'a Cluster,
        boot: impl Future<Output = Result<Booted>>,
        used_for: ClusterUse<'_>,
        packages: &mut Packages,
    ) -> Result<(Self, Snapshot)> {
        let (runner, tools) = (&cluster.runner, &config.tools);
        let scenario = lifecycle::instantiate(plan, cluster)?;
        let files = Files::new(&cluster.scratch, &scenario.folder);
        let mut versions = Versions::default();
        let prepare = async {
            let (fetcher, fetched) = (fetcher(config, runner, &files), &mut packages.fetched);
            versions.helm_major = fetch(&scenario, config, cluster, &fetcher, fetched).await?;
            // Only a cluster that runs containers boots for long enough to look ahead.
            let has_long_boot = config.choice.provider.capabilities().runs_containers;
            if let ClusterUse::Walk(_) = used_for
                && let Some((action, purpose)) =
                    exploring::during_boot(&scenario, config.until.as_deref(), has_long_boot)
            {
                let sources = Sources {
                    scenario: &scenario,
                    fetched,
                    fetcher: &fetcher,
                };
                packages
                    .explorations
                    .start_ahead(&action, purpose, sources)
                    .await;
            }
            let kubectl = tools.find(Tool::Kubectl, scenario.cluster.kubernetes, runner);
            let kubectl = kubectl.await;
            if let ClusterUse::Walk(outlook) = used_for {
                let preview = match has_long_boot {
                    true => Preview::of(&scenario, fetched, &fetcher).await,
                    false => Preview::default(),
                };
                let images = preview.images();
                let _ = outlook.preview.set(preview);
                if has_long_boot {
                    cluster.pull_images(&images).await;
                }
                outlook.images.get_or_init(|| images);
            }
            Ok::<_, WalkFailure>(kubectl)
        };
        let ((info, mirror), kubectl) = tokio::try_join!(boot, prepare)?;
        packages.explorations.end_early_look();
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
            plan: plan.clone(),
            scenario,
            config,
            cluster,
            mirror,
            pulls: NodePulls::default(),
            files,
            versions,
            is_recorded: matches!(used_for, ClusterUse::Walk(_)),
        };
        Ok((session, first))
    }

    /// Takes the scenario and its packages as their files have them now. The cluster stays as it is.
    pub async fn read_again(&mut self, packages: &mut Packages) -> Result<()> {
        let (config, cluster) = (self.config, self.cluster);
        let plan = self.plan.read_again()?;
        let scenario = lifecycle::instantiate(&plan, cluster)?;
        super::preflight(&plan).map_err(WalkFailure::error)?;
        let mut fetched = FetchedPackages::default();
        config.downloads.forget();
        let fetcher = fetcher(config, &cluster.runner, &self.files);
        self.versions.helm_major =
            fetch(&scenario, config, cluster, &fetcher, &mut fetched).await?;
        packages.replace_sources(fetched);
        (self.plan, self.scenario) = (plan, scenario);
        Ok(())
    }

    /// The `if` that leaves the step out of this walk. One that cannot be evaluated here leaves nothing out.
    pub fn false_condition(&self, step: &Step) -> Option<String> {
        let mut conditions = step.conditions.iter();
        let found = conditions.find(|it| matches!(it.holds(&self.versions.kubernetes), Ok(false)));
        found.map(ToString::to_string)
    }

    pub fn recorder(&self) -> &Recorder {
        &self.cluster.runner.recorder
    }

    /// Cancelled when the walk is interrupted.
    pub fn stop(&self) -> &CancellationToken {
        &self.cluster.runner.stop
    }

    pub fn emit(&self, event: impl Into<Event>) {
        if self.is_recorded {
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

    pub fn deploy_context<'b>(&'b self, runner: &'b Runner, limit: Duration) -> DeployContext<'b> {
        DeployContext {
            commands: Commands::new(runner, &self.files.working_dir, &self.pulls.clock, limit),
            mirror: &self.mirror,
            files: &self.files,
            renders: &self.config.renders,
            versions: &self.versions,
            runs_containers: self.runs_containers(),
            may_wait_for_pulls: false.into(),
            logs_read_to: Default::default(),
        }
    }

    pub fn action_context<'b>(
        &'b self,
        deploy: &'b DeployContext,
        packages: &'b mut Packages,
    ) -> ActionContext<'b> {
        ActionContext {
            scenario: &self.scenario,
            packages,
            fetcher: fetcher(self.config, deploy.commands.runner, &self.files),
            deploy,
            cluster: self.cluster,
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

fn fetcher<'a>(config: &'a RunConfig, runner: &'a Runner, files: &'a Files) -> Fetcher<'a> {
    Fetcher {
        runner,
        files,
        offline: config.offline,
        variables: &config.variables,
        downloads: &config.downloads,
    }
}

/// Returns Helm's major version, or 0 if the walk has no Helm.
async fn fetch(
    scenario: &Scenario,
    config: &RunConfig,
    cluster: &Cluster,
    fetcher: &Fetcher<'_>,
    packages: &mut FetchedPackages,
) -> Result<u32> {
    let helm = helm_for(scenario, config, cluster).await?;
    if let Some(helm) = &helm {
        cluster.link(helm)?;
    }
    packages.fetch_all(scenario, fetcher).await?;
    Ok(helm.map_or(0, |helm| helm.version.major))
}

/// Every script gets the Helm that there is, but none is installed without a sign that it is needed.
async fn helm_for(
    scenario: &Scenario,
    config: &RunConfig,
    cluster: &Cluster,
) -> Result<Option<Program>> {
    let (tools, runner) = (&config.tools, &cluster.runner);
    let get = || tools.get(Tool::Helm, None, runner);
    Ok(match scenario.helm_use() {
        HelmUse::Never => None,
        HelmUse::Certain => Some(get().await?),
        _ if tools.is_chosen(Tool::Helm) => Some(get().await?),
        HelmUse::Possible => tools.find(Tool::Helm, None, runner).await,
        HelmUse::Likely => {
            let tell = |error: &ToolError| {
                let text = format!("A script may call Helm, and there is none: {error}");
                runner.recorder.notice(&text);
            };
            get().await.inspect_err(tell).ok()
        }
    })
}
