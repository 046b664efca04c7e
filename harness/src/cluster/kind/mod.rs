//! The `kind` provider: real nodes, in containers.

mod config;
mod create;
mod delete;
mod images;
mod logs;
mod node_image;
mod tuning;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

pub use delete::delete;

use super::backend::{Backend, Log};
use super::{Cluster, ClusterError, Engine, kubeconfig, ready};
use crate::api;
use crate::model::ClusterInfo;
use crate::process::{Cmd, Finished, Runner};
use crate::scenario::Scenario;
use crate::tools::{Tool, Tools};
use config::Config;
use images::Images;

pub struct Kind {
    engine: Engine,
    /// The images that the nodes have from us.
    loaded: Mutex<Vec<String>>,
}

impl Kind {
    pub fn new(engine: Engine) -> Self {
        Self {
            engine,
            loaded: Mutex::default(),
        }
    }

    fn images<'a>(&'a self, cluster: &'a Cluster) -> Images<'a> {
        Images {
            engine: &self.engine,
            cluster,
        }
    }

    async fn boot(
        &self,
        cluster: &Cluster,
        scenario: &Scenario,
        tools: &Tools,
    ) -> Result<ClusterInfo, ClusterError> {
        let (spec, runner, engine) = (&scenario.cluster, cluster.runner(), self.engine.name);
        let config = Config::new(spec)?;
        let images = self.images(cluster);
        let (begun, nodes_exist) = (CancellationToken::new(), CancellationToken::new());
        let nodes = async {
            let image = node_image::choose(spec, &config, engine, runner).await?;
            let version = node_image::version(image.as_deref(), &config).or(spec.kubernetes);
            cluster.link(&tools.get(Tool::Kind, version, runner).await?)?;
            create::create(
                cluster,
                &self.engine,
                &config,
                image.as_deref(),
                &scenario.folder,
                &begun,
            )
            .await?;
            nodes_exist.cancel();
            kubeconfig::learn_credentials(cluster.kubeconfig(), &runner.recorder)?;
            cluster.api_server_up().cancel();
            let client = api::connect(cluster.kubeconfig()).await?;
            let expected = config.expected();
            let (info, node_image, ()) = tokio::join!(
                ready::wait(cluster, &client, &expected),
                node_image::in_use(cluster, engine),
                tuning::build_schemas(&client)
            );
            Ok(ClusterInfo {
                node_image,
                ..info?
            })
        };
        let loaded = async {
            let mut loaded = self.loaded.lock().await;
            let names = images.obtain(scenario).await?;
            if let Some(archive) = images.save(&names).await? {
                begun.cancelled().await;
                let runtimes = tuning::until_runtimes_run(cluster, engine);
                nodes_exist.run_until_cancelled(runtimes).await;
                // kubeadm mostly waits, so load meanwhile. If that fails, the nodes may be why.
                let is_early = !nodes_exist.is_cancelled();
                if !is_early || images.load(&archive).await.is_err() {
                    nodes_exist.cancelled().await;
                    images.load(&archive).await?;
                }
            }
            loaded.extend(names);
            Ok::<_, ClusterError>(())
        };
        Ok(tokio::try_join!(nodes, loaded)?.0)
    }
}

impl Backend for Kind {
    fn start<'a>(
        &'a self,
        cluster: &'a Cluster,
        scenario: &'a Scenario,
        tools: &'a Tools,
    ) -> BoxFuture<'a, Result<ClusterInfo, ClusterError>> {
        self.boot(cluster, scenario, tools).boxed()
    }

    fn load_images<'a>(
        &'a self,
        cluster: &'a Cluster,
        wanted: &'a [String],
    ) -> BoxFuture<'a, Result<(), ClusterError>> {
        Box::pin(async move {
            let (images, mut loaded) = (self.images(cluster), self.loaded.lock().await);
            let names = images.present(wanted, &loaded).await?;
            if let Some(archive) = images.save(&names).await? {
                images.load(&archive).await?;
            }
            loaded.extend(names);
            Ok(())
        })
    }

    fn logs<'a>(&'a self, cluster: &'a Cluster) -> BoxFuture<'a, Vec<Log>> {
        logs::read(cluster, self.engine.name).boxed()
    }
}

/// Runs a command on the record, which must succeed for `task` to be done.
async fn must_run(
    runner: &Runner,
    cmd: &Cmd,
    task: &str,
    remedy: &'static str,
) -> Result<(), ClusterError> {
    let finished = runner.run(cmd).await.and_then(Finished::success);
    finished.map(drop).map_err(|source| ClusterError::Command {
        task: task.to_owned(),
        source,
        remedy,
    })
}
