//! The `kind` provider: real nodes, in containers.

mod admission;
mod audit;
mod boot_failure;
mod config;
mod create;
mod delete;
mod ended_pods;
mod images;
mod inotify;
mod logs;
mod node_image;
mod node_pull;
mod nodes;
mod shared_volumes;
mod tuning;

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::api;
use crate::cluster::backend::{Backend, Log};
use crate::cluster::diagnosis::Section;
use crate::cluster::ready::Created;
use crate::cluster::registry::Entry;
use crate::cluster::{ClusterConfig, ClusterError, Context, Diagnosis, Engine, Health, kubeconfig};
use crate::kube::{ImageRef, Images};
use crate::process::Runner;
use crate::tools::{Tool, Tools};
use config::Config;
use images::ImageStore;

#[derive(Default)]
pub struct Kind {
    has_audit_log: AtomicBool,
    /// They end when this is dropped.
    tasks: Mutex<JoinSet<()>>,
}

#[async_trait]
impl Backend for Kind {
    async fn detect(&self, runner: &Runner) -> Result<Option<Engine>, ClusterError> {
        let engine = Engine::detect(runner).await.map(Some);
        engine.map_err(|why| ClusterError::NoEngine { why })
    }

    async fn diagnose(&self, tools: &Tools, runner: &Runner) -> Vec<Diagnosis> {
        let kind = Diagnosis::of_tool(Tool::Kind, tools, runner);
        match tokio::join!(Engine::detect(runner), kind) {
            (Ok(Engine { name, version, .. }), kind) => {
                let detail = format!("{name} {version} answers");
                let engine = Section::Engine.line("engine", Health::Good, detail);
                let limits = inotify::Host::of(name.cli(runner)).await.diagnose();
                [engine, kind].into_iter().chain(limits).collect()
            }
            (Err(why), kind) => {
                let remedy = "Start Docker or Podman to run real containers on kind.";
                vec![Section::Engine.blocker("engine", why, remedy), kind]
            }
        }
    }

    async fn create(
        &self,
        cluster: &Context,
        config: &ClusterConfig,
        tools: &Tools,
    ) -> Result<Created, ClusterError> {
        let (spec, runner) = (&config.spec, &cluster.runner);
        let (kind_config, engine) = (Config::new(spec)?, cluster.engine_cli()?);
        let node = cluster.first_node();
        self.has_audit_log
            .store(kind_config.has_our_audit_log(), Ordering::Relaxed);
        let (started, created) = (CancellationToken::new(), CancellationToken::new());
        let create_nodes = async {
            let mut spec = spec.clone();
            // Images in the config ask for a version too.
            if spec.kubernetes.is_some() || kind_config.images().next().is_none() {
                spec.kubernetes = tools.pins.kubernetes_for(spec.kubernetes);
            }
            let image = node_image::prepare(&spec, &kind_config, cluster, tools).await?;
            create::create(cluster, &kind_config, image, config, &started).await?;
            created.cancel();
            kubeconfig::learn_credentials(&cluster.kubeconfig, &runner.recorder)?;
            cluster.api_server_up.cancel();
            let client = api::connect(&cluster.kubeconfig).await?;
            let volumes = shared_volumes::SharedVolumes::new(cluster, engine.name);
            self.tasks.lock().await.spawn(volumes.serve(client.clone()));
            let removals = ended_pods::remove_all(client);
            self.tasks.lock().await.spawn(removals);
            let node_image = node_image::in_use(&node, engine).await;
            Ok::<_, ClusterError>(kind_config.created(node_image))
        };
        let load_images = async {
            let images = ImageStore::of(cluster)?;
            let names = images.pull_or_build(config).await?;
            let archives = images.save(&names).await?;
            if !archives.is_empty() {
                started.cancelled().await;
                let runtimes = tuning::until_runtimes_run(&node, engine);
                created.run_until_cancelled(runtimes).await;
                // kubeadm mostly waits, so load meanwhile. If that fails, it may have been too early.
                if created.is_cancelled() || images.load(&archives).await.is_err() {
                    created.cancelled().await;
                    images.load(&archives).await?;
                }
            }
            images.note_as_loaded(&names).await
        };
        Ok(tokio::try_join!(create_nodes, load_images)?.0)
    }

    async fn pull_images(&self, cluster: &Context, images: &Images) -> Result<(), ClusterError> {
        let needed = Vec::from_iter(images.needed.iter().cloned());
        ImageStore::of(cluster)?.try_to_pull(&needed).await
    }

    async fn preload_images(&self, cluster: &Context, images: &Images) -> Result<(), ClusterError> {
        ImageStore::of(cluster)?.preload(images).await
    }

    fn forget_failed_pull(&self, image: &ImageRef) {
        images::forget_failed_pull(image);
    }

    async fn why_not_ready(&self, cluster: &Context) -> Option<String> {
        boot_failure::explain(cluster, "").await
    }

    async fn logs(&self, cluster: &Context) -> Vec<Log> {
        logs::read(cluster).await
    }

    async fn audit_log(&self, cluster: &Context, offset: u64) -> Option<File> {
        self.has_audit_log.load(Ordering::Relaxed).then_some(())?;
        audit::read(cluster, offset).await
    }

    async fn delete(&self, entry: &Entry, runner: &Runner) -> Result<Option<String>, ClusterError> {
        delete::delete(entry, runner).await
    }
}
