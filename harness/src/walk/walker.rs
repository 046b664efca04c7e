//! One running cluster, and all that a walk has learnt of it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use super::{RunConfig, WalkFailure};
use crate::api::{Api, Mirror};
use crate::check::SavedState;
use crate::cluster::Cluster;
use crate::finding::{Findings, Ownership};
use crate::model::{Event, ImageInfo, Inventory, Provider};
use crate::package::{ActionContext, Files, Packages};
use crate::record::Recorder;
use crate::scenario::{Action, KubernetesVersion, Plan, Scenario, Source};
use crate::tools::Tool;

pub(super) struct Walker<'a> {
    pub plan: &'a Plan,
    pub scenario: &'a Scenario,
    pub config: &'a RunConfig,
    pub cluster: &'a Cluster,
    pub mirror: std::rc::Rc<Mirror>,
    pub files: std::rc::Rc<Files>,
    pub packages: Packages<'a>,
    pub baseline: Inventory,
    /// The inventory after the last step.
    pub latest: Inventory,
    pub ownership: Ownership,
    pub findings: Findings,
    pub saved: BTreeMap<String, SavedState>,
    pub images: BTreeSet<ImageInfo>,
    /// The UIDs of objects that an earlier step waited for in vain.
    pub given_up: HashSet<String>,
    /// The API server is gone.
    pub is_lost: bool,
    /// On the cluster of a comparison, only commands go on the record.
    pub is_main: bool,
}

impl<'a> Walker<'a> {
    /// Boots the cluster, and meanwhile finds the tools, fetches the packages and opens the watches.
    pub async fn start(
        plan: &'a Plan,
        scenario: &'a Scenario,
        config: &'a RunConfig,
        cluster: &'a Cluster,
        mut packages: Packages<'a>,
        is_main: bool,
    ) -> Result<Self, WalkFailure> {
        let (runner, tools, files) = (
            cluster.runner(),
            &config.tools,
            Files::new(cluster.scratch(), &scenario.folder),
        );
        let prepare = async {
            if uses_helm(scenario) {
                let helm = tools.get(Tool::Helm, None, runner).await?;
                packages.helm_major = helm.version.major;
                cluster.link(&helm)?;
            }
            packages
                .fetch_all(runner, &files, cluster.scratch())
                .await?;
            Ok::<_, WalkFailure>(
                tools
                    .find(Tool::Kubectl, scenario.cluster.kubernetes, runner)
                    .await,
            )
        };
        let boot = async { Ok(cluster.start(scenario, tools).await?) };
        let watch = async {
            cluster.api_server_up().cancelled().await;
            let api = Api::connect(cluster.kubeconfig()).await?;
            let mirror = Mirror::new(api, runner.recorder.clone());
            // A head start only: a server that is not ready may refuse, or know few of its kinds.
            let _ = mirror.discover().await;
            Ok(mirror)
        };
        let (info, kubectl, mirror) = tokio::try_join!(boot, prepare, watch)?;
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
        packages.kubernetes.clone_from(&info.kubernetes);
        runner.recorder.emit(Event::ClusterReady(info));
        let baseline = Inventory::of(first);
        Ok(Self {
            plan,
            scenario,
            config,
            cluster,
            mirror: mirror.into(),
            files: files.into(),
            packages,
            latest: baseline.clone(),
            baseline,
            ownership: Ownership::default(),
            findings: Findings::default(),
            saved: BTreeMap::new(),
            images: BTreeSet::new(),
            given_up: HashSet::new(),
            is_lost: false,
            is_main,
        })
    }

    pub fn recorder(&self) -> &'a Recorder {
        &self.cluster.runner().recorder
    }

    pub fn tell(&self, event: Event) {
        if self.is_main {
            self.recorder().emit(event);
        }
    }

    pub fn is_simulated(&self) -> bool {
        self.config.choice.provider == Provider::Local
    }

    pub fn act<'b>(
        &self,
        mirror: &'b Mirror,
        files: &'b Files,
        timeout: Duration,
    ) -> ActionContext<'b>
    where
        'a: 'b,
    {
        ActionContext::new(self.cluster.runner(), mirror, files, timeout)
    }

    pub fn take_baseline(&mut self) {
        self.baseline = self.latest.clone();
        self.tell(Event::Baseline(self.baseline.summary(&self.baseline)));
    }

    /// Not when the last inventory is out of date: unknown is never absent.
    pub fn tell_end_state(&self) {
        if !self.is_lost && !self.cluster.runner().stop.is_cancelled() {
            let leftovers = self.ownership.leftovers(&self.latest, &self.baseline);
            self.tell(Event::EndState {
                leftovers,
                images: self.images.iter().cloned().collect(),
            });
        }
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
    let mut actions = super::outline::steps(scenario).filter_map(|(_, step)| step.action.as_ref());
    in_package
        || actions
            .any(|action| matches!(action, Action::Run(script) if script.text.contains("helm")))
}
