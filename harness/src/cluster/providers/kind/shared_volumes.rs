//! Binds the ReadWriteMany and ReadOnlyMany claims that kind's provisioner refuses.

use k8s_openapi::api::core::v1::{ConfigMap, PersistentVolume, PersistentVolumeClaim};
use kube::{Api, Client, ResourceExt};

use crate::cluster::Context;
use crate::cluster::engine::EngineName;
use crate::cluster::providers::reconcile::reconcile_all;
use crate::cluster::providers::requests::untyped;
use crate::cluster::providers::volumes::{self, Order};
use crate::kube::{STORAGE_NAMESPACE, is_shared};
use crate::process::Runner;

/// Not the name of kind's provisioner, which therefore leaves these volumes alone.
const PROVISIONER: &str = "kindwalk/shared-volumes";

pub struct SharedVolumes {
    /// Starts the name of each of the cluster's nodes, which is its container's too.
    node_prefix: String,
    engine: EngineName,
    runner: Runner,
}

impl SharedVolumes {
    pub fn new(cluster: &Context, engine: EngineName) -> Self {
        Self {
            node_prefix: format!("{}-", cluster.name),
            engine,
            runner: cluster.runner.clone(),
        }
    }

    pub async fn serve(self, client: Client) {
        let provision = |client, claim| self.provision(client, claim);
        let reclaim = |client, volume| volumes::reclaim(client, volume, PROVISIONER);
        tokio::join!(
            reconcile_all(untyped::<PersistentVolumeClaim>(&client), provision),
            reconcile_all(untyped::<PersistentVolume>(&client), reclaim),
        );
    }

    async fn provision(&self, client: Client, claim: PersistentVolumeClaim) -> kube::Result<()> {
        // A manifest can write any name into the annotation that names the node.
        let is_ours =
            |order: &Order| is_shared(order.spec) && order.node.starts_with(&self.node_prefix);
        let Some(order) = Order::of(&claim).filter(is_ours) else {
            return Ok(());
        };
        if shares_volumes_itself(&client).await? {
            return Ok(());
        }
        // The kubelet would make a folder that only root can write to.
        let folder = order.folder();
        let mkdir = ["exec", order.node, "mkdir", "-p", "-m", "0777", &folder];
        let made = self.engine.cli(&self.runner).query(&mkdir).await;
        let made = made.and_then(|it| it.success());
        made.map_err(|error| kube::Error::Service(error.into()))?;
        order.create_volume(&client, PROVISIONER).await?;
        self.runner.recorder.notice(format!(
            "kind's provisioner makes no shared volume, so kindwalk gave the claim {} a folder on one node.",
            claim.name_any()
        ));
        Ok(())
    }
}

/// The user has told kind's provisioner of a folder that all nodes have.
async fn shares_volumes_itself(client: &Client) -> kube::Result<bool> {
    let maps = Api::<ConfigMap>::namespaced(client.clone(), STORAGE_NAMESPACE);
    let config = maps.get_opt("local-path-config").await?;
    let config = config.and_then(|it| it.data?.remove("config.json"));
    Ok(config.is_some_and(|it| it.contains("sharedFileSystemPath")))
}
