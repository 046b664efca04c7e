//! Waits, by watch, until a new cluster is ready and has stopped changing by itself.

use std::fmt::Debug;
use std::time::Duration;

use futures::StreamExt;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod, ServiceAccount};
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::runtime::{reflector, watcher};
use kube::{Api, Client, Resource};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{ClusterError, Context};
use crate::model::{ClusterInfo, Kind, Object, Readiness, items, readiness, text};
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
        let mut nodes: Vec<String> = nodes.iter().map(|node| node.name().into()).collect();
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
    async fn all(&self, expected: &Expected) -> Vec<Object> {
        let nodes = |nodes: &[Object]| pending_nodes(nodes, expected);
        let nodes = self.until::<Node>("", nodes).await;
        let accounts = |all: &[Object]| missing_in_namespaces("ServiceAccount", all);
        self.until::<ServiceAccount>("metadata.name=default", accounts)
            .await;
        let root_cas = |all: &[Object]| missing_in_namespaces("ConfigMap", all);
        let root_ca = "metadata.name=kube-root-ca.crt";
        self.until::<ConfigMap>(root_ca, root_cas).await;
        self.until::<ClusterRole>("metadata.name=admin", pending_admin_role)
            .await;
        if expected.has_network && expected.static_pods > 0 {
            self.until::<Deployment>("", first_unready).await;
            self.until::<DaemonSet>("", first_unready).await;
            let pods = |pods: &[Object]| pending_pods(pods, expected);
            self.until::<Pod>("", pods).await;
        }
        nodes
    }

    /// Watches until `pending` names nothing to wait for, and returns the objects at that point.
    async fn until<K>(
        &self,
        fields: &str,
        pending: impl Fn(&[Object]) -> Option<String>,
    ) -> Vec<Object>
    where
        K: Resource<DynamicType = ()>
            + Clone
            + Debug
            + Serialize
            + DeserializeOwned
            + Send
            + Sync
            + 'static,
    {
        let kind = Kind {
            group: K::group(&()).into(),
            kind: K::kind(&()).into(),
            ..Kind::default()
        };
        let (store, writer) = reflector::store();
        let objects = || Vec::from_iter(store.state().iter().map(|o| Object::new(&kind, json!(o))));
        let config = watcher::Config::default().fields(fields);
        let watch = watcher(Api::<K>::all(self.client.clone()), config);
        let mut events = reflector(writer, watch).boxed();
        while let Some(event) = events.next().await {
            match event {
                Ok(watcher::Event::Init | watcher::Event::InitApply(_)) => {}
                Ok(_) => match pending(&objects()) {
                    Some(what) => self.report(what),
                    None => break,
                },
                Err(error) => {
                    self.report(format!("the API server ({error})"));
                    tokio::time::sleep(RETRY_DELAY).await;
                }
            }
        }
        objects()
    }

    fn report(&self, what: String) {
        let mut waiting_for = self.waiting_for.lock();
        if *waiting_for != what {
            self.recorder.waiting(&what);
            *waiting_for = what;
        }
    }
}

fn first_unready(objects: &[Object]) -> Option<String> {
    let unready = objects.iter().filter(|o| readiness(o) != Readiness::Ready);
    Some(format!("{} to be ready", unready.map(Object::name).min()?))
}

fn pending_nodes(nodes: &[Object], expected: &Expected) -> Option<String> {
    if nodes.len() < expected.nodes {
        return Some("the nodes to join".into());
    }
    let is_ready = |node: &Object| {
        let mut taints = items(&node.spec()["taints"]).iter();
        node.is("Ready") && !taints.any(|t| text(&t["key"]).starts_with("node.kubernetes.io/"))
    };
    let unready = nodes.iter().filter(|node| !is_ready(node));
    let node = unready.map(Object::name).min()?;
    (expected.has_network).then(|| format!("node {node} to be ready"))
}

fn missing_in_namespaces(kind: &str, objects: &[Object]) -> Option<String> {
    let has = |name: &str| objects.iter().any(|o| o.namespace() == Some(name));
    let missing = SYSTEM_NAMESPACES.into_iter().find(|name| !has(name))?;
    Some(format!("the {kind} of namespace {missing}"))
}

/// Rules flow from `view` through `edit` to `admin`, so the right to read pods' logs arrives last.
fn pending_admin_role(roles: &[Object]) -> Option<String> {
    let rules = roles.iter().flat_map(|role| items(&role.body["rules"]));
    let mut resources = rules.flat_map(|rule| items(&rule["resources"]));
    (!resources.any(|resource| resource == "pods/log")).then(|| "the built-in roles".into())
}

fn pending_pods(pods: &[Object], expected: &Expected) -> Option<String> {
    let is_mirror = |pod: &&Object| pod.annotation("kubernetes.io/config.mirror").is_some();
    if pods.iter().filter(is_mirror).count() < expected.static_pods {
        return Some("the control plane's pods to be listed".into());
    }
    first_unready(pods).map(|what| format!("pod {what}"))
}
