//! Waits until a new cluster is ready and has stopped changing by itself.

use std::sync::Arc;
use std::time::Duration;

use super::{ClusterError, Context};
use crate::api::{ApiError, Mirror};
use crate::clock::Deadline;
use crate::kube::{Id, Object, Readiness, Snapshot, StoreState, items, readiness, text};
use crate::record::ClusterInfo;

const READY_TIMEOUT: Duration = Duration::from_secs(300);
const DISCOVERY_INTERVAL: Duration = Duration::from_millis(100);
const SYSTEM_NAMESPACES: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];
/// The kinds that are read here. Until one is listed, it would look as if nothing were pending.
const KINDS: [&str; 7] = [
    "node",
    "serviceaccount",
    "configmap",
    "clusterrole",
    "deployment",
    "daemonset",
    "pod",
];

/// What a provider has created.
#[derive(Default)]
pub struct Created {
    /// With none, there is only an API server, which is ready.
    pub nodes: usize,
    pub node_image: Option<String>,
    pub static_pods: usize,
    /// Without a pod network, which the scenario then installs, nodes and pods cannot get ready.
    pub lacks_network: bool,
}

pub async fn wait(
    cluster: &Context,
    mirror: &Mirror,
    created: Created,
) -> Result<ClusterInfo, ClusterError> {
    let deadline = Deadline::after(READY_TIMEOUT);
    let is_watched = |kind: &&str| mirror.now().store(kind).is_some();
    // A server that has just started may refuse, or know few of its kinds.
    while !KINDS.iter().all(is_watched) {
        let failure = match mirror.discover().await {
            // It is too old, which no wait will change.
            Err(error @ ApiError::Refused { code: 406, .. }) => return Err(error.into()),
            Err(error) => format!(" ({error})"),
            Ok(()) => String::new(),
        };
        if deadline.has_passed() {
            let what = format!("the API server{failure}");
            return Err(ClusterError::NotReady(READY_TIMEOUT, what));
        }
        tokio::time::sleep(DISCOVERY_INTERVAL).await;
    }
    let mut what = String::new();
    let ready = mirror.until(&deadline, |now| {
        let Some(pending) = pending(now, &created) else {
            return Some(now.all("node").map(|node| node.name().into()).collect());
        };
        if what != pending {
            cluster.runner.recorder.waiting(&pending);
            what = pending;
        }
        None
    });
    let nodes = ready.await;
    Ok(ClusterInfo {
        name: cluster.name.clone(),
        nodes: nodes.ok_or(ClusterError::NotReady(READY_TIMEOUT, what))?,
        kubernetes: mirror.api().version().await?,
        node_image: created.node_image,
    })
}

/// What to wait for next, in the order in which Kubernetes gets there.
fn pending(now: &Snapshot, created: &Created) -> Option<String> {
    if created.nodes == 0 {
        return None;
    }
    for kind in KINDS {
        match now.store(kind).map(|store| &store.state) {
            Some(StoreState::Current) => {}
            Some(StoreState::Unreadable(why)) => return Some(format!("the API server ({why})")),
            _ => return Some("the API server".into()),
        }
    }
    if now.all("node").count() < created.nodes {
        return Some("the nodes to join".into());
    }
    if let Some(node) = now.all("node").find(|node| !is_schedulable(node))
        && !created.lacks_network
    {
        return Some(format!("node {} to be ready", node.name()));
    }
    for (kind, name) in [
        ("ServiceAccount", "default"),
        ("ConfigMap", "kube-root-ca.crt"),
    ] {
        let id = |namespace| Id::new(&kind.to_lowercase(), Some(namespace), name);
        if let Some(namespace) = SYSTEM_NAMESPACES.iter().find(|n| now.get(&id(n)).is_none()) {
            return Some(format!("the {kind} of namespace {namespace}"));
        }
    }
    // Rules flow from `view` through `edit` to `admin`, so the right to read pods' logs arrives last.
    let admin = now.get(&"clusterrole/admin".into());
    let rules = admin.iter().flat_map(|role| items(&role.body["rules"]));
    let mut resources = rules.flat_map(|rule| items(&rule["resources"]));
    if !resources.any(|resource| resource == "pods/log") {
        return Some("the built-in roles".into());
    }
    if created.lacks_network {
        return None;
    }
    let is_unready = |object: &&Arc<Object>| readiness(object) != Readiness::Ready;
    let mut workloads = now.all("deployment").chain(now.all("daemonset"));
    if let Some(workload) = workloads.find(is_unready) {
        return Some(format!("{} to be ready", workload.name()));
    }
    let is_static = |pod: &&Arc<Object>| pod.annotation("kubernetes.io/config.mirror").is_some();
    if now.all("pod").filter(is_static).count() < created.static_pods {
        return Some("the control plane's pods to be listed".into());
    }
    let pod = now.all("pod").find(is_unready)?;
    Some(format!("pod {} to be ready", pod.name()))
}

fn is_schedulable(node: &Object) -> bool {
    let mut taints = items(&node.spec()["taints"]).iter();
    node.is("Ready") && !taints.any(|t| text(&t["key"]).starts_with("node.kubernetes.io/"))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::kube::{Delta, Kind, KindStore};

    fn kind(name: &str) -> Kind {
        Kind {
            kind: name.into(),
            ..Kind::default()
        }
    }

    fn put(now: &mut Snapshot, id: &str, mut body: Value) {
        let parts: Vec<&str> = id.split('/').collect();
        body["metadata"]["name"] = json!(parts.last());
        body["metadata"]["namespace"] = json!(parts.get(2).map(|_| parts[1]));
        now.apply(&Delta::Put(Object::new(&kind(parts[0]), body).into()));
    }

    #[test]
    fn each_part_of_a_new_cluster_is_waited_for() {
        let mut created = Created {
            nodes: 1,
            static_pods: 1,
            ..Created::default()
        };
        let now = &mut Snapshot::default();
        let expect = |now: &Snapshot, what: &str| assert_eq!(pending(now, &created).unwrap(), what);
        for name in KINDS {
            expect(now, "the API server");
            now.apply(&Delta::KindStore(KindStore {
                kind: kind(name).into(),
                state: StoreState::Current,
                objects: Default::default(),
            }));
        }
        expect(now, "the nodes to join");
        let ready = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
        let mut tainted = ready.clone();
        tainted["spec"] = json!({"taints": [{"key": "node.kubernetes.io/not-ready"}]});
        put(now, "node/a", tainted);
        expect(now, "node a to be ready");
        put(now, "node/a", ready.clone());
        expect(now, "the ServiceAccount of namespace default");
        for name in SYSTEM_NAMESPACES {
            put(now, &format!("serviceaccount/{name}/default"), json!({}));
            put(
                now,
                &format!("configmap/{name}/kube-root-ca.crt"),
                json!({}),
            );
        }
        expect(now, "the built-in roles");
        put(
            now,
            "clusterrole/admin",
            json!({"rules": [{"resources": ["pods/log"]}]}),
        );
        put(now, "deployment/kube-system/dns", json!({}));
        expect(now, "dns to be ready");
        put(
            now,
            "deployment/kube-system/dns",
            json!({"spec": {"replicas": 0}}),
        );
        expect(now, "the control plane's pods to be listed");
        let annotations = json!({"kubernetes.io/config.mirror": "x"});
        let mut pod = json!({"metadata": {"annotations": annotations}});
        put(now, "pod/kube-system/etcd", pod.clone());
        expect(now, "pod etcd to be ready");
        let with_unready_pod = now.clone();
        pod["status"] = ready["status"].clone();
        put(now, "pod/kube-system/etcd", pod);
        assert_eq!(pending(now, &created), None);

        created.lacks_network = true;
        assert_eq!(pending(&with_unready_pod, &created), None);
    }
}
