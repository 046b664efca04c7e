//! Waits, by watch, until a new cluster is ready and has stopped changing by itself.

use std::fmt::Debug;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod, ServiceAccount};
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::runtime::{reflector, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;

use super::{Cluster, ClusterError};
use crate::model::ClusterInfo;
use crate::record::Recorder;

const READY_WITHIN: Duration = Duration::from_secs(300);
const REWATCH_AFTER: Duration = Duration::from_millis(100);
const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

pub struct Expected {
    pub nodes: usize,
    pub static_pods: usize,
    /// Without a pod network, which the scenario then installs, nodes and pods cannot get ready.
    pub has_network: bool,
}

pub async fn wait(
    cluster: &Cluster,
    client: &Client,
    expected: &Expected,
) -> Result<ClusterInfo, ClusterError> {
    let waiter = Waiter {
        client,
        recorder: &cluster.runner().recorder,
        lacking: Mutex::new("the API server".to_owned()),
    };
    let ready = async {
        let nodes = waiter.all(expected).await;
        let version = client.apiserver_version().await?.git_version;
        let mut nodes: Vec<String> = nodes.iter().map(|node| node.name_any()).collect();
        nodes.sort();
        Ok(ClusterInfo {
            name: cluster.name().to_owned(),
            kubernetes: version.trim_start_matches('v').to_owned(),
            nodes,
            node_image: None,
        })
    };
    let ready = tokio::time::timeout(READY_WITHIN, ready).await;
    ready.unwrap_or_else(|_| {
        let what = waiter.lacking.into_inner();
        Err(ClusterError::NotReady {
            seconds: READY_WITHIN.as_secs(),
            what: what.unwrap_or_else(PoisonError::into_inner),
        })
    })
}

struct Waiter<'a> {
    client: &'a Client,
    recorder: &'a Recorder,
    lacking: Mutex<String>,
}

impl Waiter<'_> {
    /// In the order in which they come true, so that each is judged after its causes.
    async fn all(&self, expected: &Expected) -> Vec<Arc<Node>> {
        let nodes = self.until("", |nodes| nodes_lack(nodes, expected)).await;
        self.until("metadata.name=default", namespaces_lack::<ServiceAccount>)
            .await;
        self.until(
            "metadata.name=kube-root-ca.crt",
            namespaces_lack::<ConfigMap>,
        )
        .await;
        self.until("metadata.name=admin", admin_role_lacks).await;
        if expected.has_network && expected.static_pods > 0 {
            self.until("", deployments_lack).await;
            self.until("", daemon_sets_lack).await;
            self.until("", |pods| pods_lack(pods, expected)).await;
        }
        nodes
    }

    /// Watches until `lacks` names nothing, and returns the objects that it then saw.
    async fn until<K>(
        &self,
        fields: &str,
        lacks: impl Fn(&[Arc<K>]) -> Option<String>,
    ) -> Vec<Arc<K>>
    where
        K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static,
    {
        let (store, writer) = reflector::store();
        let config = watcher::Config::default().fields(fields);
        let watch = watcher(Api::<K>::all(self.client.clone()), config);
        let mut events = reflector(writer, watch).boxed();
        while let Some(event) = events.next().await {
            match event {
                Ok(watcher::Event::Init | watcher::Event::InitApply(_)) => {}
                Ok(_) => match lacks(&store.state()) {
                    Some(what) => self.report(what),
                    None => break,
                },
                Err(error) => {
                    self.report(format!("the API server ({error})"));
                    tokio::time::sleep(REWATCH_AFTER).await;
                }
            }
        }
        store.state()
    }

    fn report(&self, what: String) {
        let mut lacking = self.lacking.lock().unwrap_or_else(PoisonError::into_inner);
        if *lacking != what {
            self.recorder.waiting(&what);
            *lacking = what;
        }
    }
}

fn nodes_lack(nodes: &[Arc<Node>], expected: &Expected) -> Option<String> {
    if nodes.len() < expected.nodes {
        return Some("the nodes to join".into());
    }
    let is_ready = |node: &Node| {
        let conditions = node.status.iter().flat_map(|s| &s.conditions);
        let mut taints = node.spec.iter().flat_map(|spec| &spec.taints).flatten();
        conditions
            .flatten()
            .any(|c| c.type_ == "Ready" && c.status == "True")
            && !taints.any(|taint| taint.key.starts_with("node.kubernetes.io/"))
    };
    let late = nodes
        .iter()
        .filter(|n| expected.has_network && !is_ready(n));
    let late = late.map(|node| node.name_any()).min()?;
    Some(format!("node {late} to be ready"))
}

fn namespaces_lack<K: Resource<DynamicType = ()>>(objects: &[Arc<K>]) -> Option<String> {
    let has = |namespace| {
        objects
            .iter()
            .any(|o| o.meta().namespace.as_deref() == Some(namespace))
    };
    let late = SYSTEM_NAMESPACES.into_iter().find(|name| !has(*name))?;
    Some(format!("the {} of namespace {late}", K::kind(&())))
}

/// Rules flow from `view` through `edit` to `admin`, so the right to read pods' logs arrives last.
fn admin_role_lacks(roles: &[Arc<ClusterRole>]) -> Option<String> {
    let rules = roles.iter().flat_map(|role| &role.rules).flatten();
    let mut resources = rules.flat_map(|rule| &rule.resources).flatten();
    (!resources.any(|resource| resource == "pods/log")).then(|| "the built-in roles".into())
}

fn deployments_lack(deployments: &[Arc<Deployment>]) -> Option<String> {
    let is_ready = |deployment: &Deployment| {
        let wanted = deployment.spec.replicas;
        deployment.status.as_ref().is_some_and(|status| {
            status.observed_generation == deployment.metadata.generation
                && status.available_replicas.unwrap_or(0) == wanted.unwrap_or(1)
        })
    };
    let late = deployments.iter().filter(|d| !is_ready(d));
    Some(format!("{} to be ready", late.map(|d| d.name_any()).min()?))
}

fn daemon_sets_lack(sets: &[Arc<DaemonSet>]) -> Option<String> {
    let is_ready = |set: &DaemonSet| {
        set.status.as_ref().is_some_and(|status| {
            status.observed_generation == set.metadata.generation
                && status.number_ready == status.desired_number_scheduled
        })
    };
    let late = sets.iter().filter(|set| !is_ready(set));
    Some(format!("{} to be ready", late.map(|s| s.name_any()).min()?))
}

fn pods_lack(pods: &[Arc<Pod>], expected: &Expected) -> Option<String> {
    let is_mirror = |pod: &&Arc<Pod>| {
        pod.annotations()
            .contains_key("kubernetes.io/config.mirror")
    };
    if pods.iter().filter(is_mirror).count() < expected.static_pods {
        return Some("the control plane's pods to be listed".into());
    }
    let is_ready = |pod: &Pod| {
        let mut conditions = pod.status.iter().flat_map(|s| &s.conditions).flatten();
        pod.metadata.deletion_timestamp.is_none()
            && conditions.any(|c| c.type_ == "Ready" && c.status == "True")
    };
    let late = pods.iter().filter(|pod| !is_ready(pod));
    Some(format!(
        "pod {} to be ready",
        late.map(|p| p.name_any()).min()?
    ))
}
