//! Waits, by watch, until a new cluster is ready and has stopped changing by itself.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod, ServiceAccount};
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::runtime::{reflector, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::{ClusterError, Context};
use crate::model::ClusterInfo;
use crate::record::Recorder;

const READY_TIMEOUT: Duration = Duration::from_secs(300);
const RETRY_DELAY: Duration = Duration::from_millis(100);
const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

pub struct Expected {
    pub nodes: usize,
    pub static_pods: usize,
    /// Without a pod network, which the scenario then installs, nodes and pods cannot get ready.
    pub has_network: bool,
}

pub async fn wait(
    cluster: &Context,
    client: &Client,
    expected: &Expected,
) -> Result<ClusterInfo, ClusterError> {
    let waiter = Waiter {
        client,
        recorder: &cluster.runner().recorder,
        waiting_for: Mutex::new("the API server".to_owned()),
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
    let ready = tokio::time::timeout(READY_TIMEOUT, ready).await;
    ready.map_err(|_| ClusterError::not_ready(READY_TIMEOUT, &waiter.waiting_for.lock()))?
}

struct Waiter<'a> {
    client: &'a Client,
    recorder: &'a Recorder,
    waiting_for: Mutex<String>,
}

impl Waiter<'_> {
    /// Waits in the order in which Kubernetes creates them, since an empty list would count as ready.
    async fn all(&self, expected: &Expected) -> Vec<Arc<Node>> {
        let nodes = self.until("", |nodes| pending_nodes(nodes, expected)).await;
        let (account, root_ca) = ("metadata.name=default", "metadata.name=kube-root-ca.crt");
        self.until(account, pending_in_namespaces::<ServiceAccount>)
            .await;
        self.until(root_ca, pending_in_namespaces::<ConfigMap>)
            .await;
        self.until("metadata.name=admin", pending_admin_role).await;
        if expected.has_network && expected.static_pods > 0 {
            self.until("", pending_deployments).await;
            self.until("", pending_daemon_sets).await;
            self.until("", |pods| pending_pods(pods, expected)).await;
        }
        nodes
    }

    /// Watches until `pending` names nothing to wait for, and returns the objects at that point.
    async fn until<K>(
        &self,
        fields: &str,
        pending: impl Fn(&[Arc<K>]) -> Option<String>,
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
                Ok(_) => match pending(&store.state()) {
                    Some(what) => self.report(what),
                    None => break,
                },
                Err(error) => {
                    self.report(format!("the API server ({error})"));
                    tokio::time::sleep(RETRY_DELAY).await;
                }
            }
        }
        store.state()
    }

    fn report(&self, what: String) {
        let mut waiting_for = self.waiting_for.lock();
        if *waiting_for != what {
            self.recorder.waiting(&what);
            *waiting_for = what;
        }
    }
}

/// The first name, in alphabetical order, of an object that is not ready.
fn first_unready<K: Resource>(objects: &[Arc<K>], is_ready: impl Fn(&K) -> bool) -> Option<String> {
    let unready = objects.iter().filter(|object| !is_ready(object));
    unready.map(|object| object.name_any()).min()
}

fn pending_nodes(nodes: &[Arc<Node>], expected: &Expected) -> Option<String> {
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
    let node = first_unready(nodes, is_ready).filter(|_| expected.has_network)?;
    Some(format!("node {node} to be ready"))
}

fn pending_in_namespaces<K: Resource<DynamicType = ()>>(objects: &[Arc<K>]) -> Option<String> {
    let namespaces: Vec<String> = objects.iter().filter_map(|o| o.namespace()).collect();
    let has = |name: &str| namespaces.iter().any(|namespace| namespace == name);
    let missing = SYSTEM_NAMESPACES.into_iter().find(|name| !has(name))?;
    Some(format!("the {} of namespace {missing}", K::kind(&())))
}

/// Rules flow from `view` through `edit` to `admin`, so the right to read pods' logs arrives last.
fn pending_admin_role(roles: &[Arc<ClusterRole>]) -> Option<String> {
    let rules = roles.iter().flat_map(|role| &role.rules).flatten();
    let mut resources = rules.flat_map(|rule| &rule.resources).flatten();
    (!resources.any(|resource| resource == "pods/log")).then(|| "the built-in roles".into())
}

fn pending_deployments(deployments: &[Arc<Deployment>]) -> Option<String> {
    let is_ready = |deployment: &Deployment| {
        let wanted = deployment.spec.replicas;
        deployment.status.as_ref().is_some_and(|status| {
            status.observed_generation == deployment.metadata.generation
                && status.available_replicas.unwrap_or(0) == wanted.unwrap_or(1)
        })
    };
    first_unready(deployments, is_ready).map(|name| format!("{name} to be ready"))
}

fn pending_daemon_sets(sets: &[Arc<DaemonSet>]) -> Option<String> {
    let is_ready = |set: &DaemonSet| {
        set.status.as_ref().is_some_and(|status| {
            status.observed_generation == set.metadata.generation
                && status.number_ready == status.desired_number_scheduled
        })
    };
    first_unready(sets, is_ready).map(|name| format!("{name} to be ready"))
}

fn pending_pods(pods: &[Arc<Pod>], expected: &Expected) -> Option<String> {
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
    first_unready(pods, is_ready).map(|name| format!("pod {name} to be ready"))
}
