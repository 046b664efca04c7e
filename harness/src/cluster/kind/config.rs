//! The kind config: the user's, with the scenario's workers and a control plane tuned for speed.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::cluster::ClusterError;
use crate::cluster::ready::Expected;
use crate::scenario::ClusterSpec;

/// etcd, the API server, the controller manager and the scheduler.
const STATIC_PODS: usize = 4;

/// The fields that kindwalk reads or changes. kind judges the rest.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Config {
    nodes: Vec<Node>,
    kubeadm_config_patches: Vec<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Node {
    #[serde(default)]
    role: Role,
    #[serde(skip_serializing_if = "Option::is_none")]
    image: Option<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Role {
    #[default]
    ControlPlane,
    Worker,
}

impl Config {
    pub fn new(spec: &ClusterSpec) -> Result<Self, ClusterError> {
        let mut config = spec.config.as_deref().map_or(Ok(Self::default()), read)?;
        config.rest.entry("kind").or_insert("Cluster".into());
        let version = config.rest.entry("apiVersion");
        version.or_insert("kind.x-k8s.io/v1alpha4".into());
        config.rest.remove("name");
        if config.nodes.is_empty() {
            config.nodes.push(Node::default());
        }
        for _ in config.count(Role::Worker)..spec.workers {
            config.nodes.push(Node {
                role: Role::Worker,
                image: config.nodes[0].image.clone(),
                ..Node::default()
            });
        }
        // Before the user's patches, which therefore win.
        let tuning = config.tuning().into_iter().map(|patch| patch.to_string());
        config.kubeadm_config_patches.splice(..0, tuning);
        Ok(config)
    }

    /// JSON, which is YAML that no reader takes in two ways.
    pub fn text(&self) -> String {
        format!("{:#}\n", json!(self))
    }

    pub fn names_an_image(&self) -> bool {
        self.nodes.iter().any(|node| node.image.is_some())
    }

    pub fn expected(&self) -> Expected {
        Expected {
            nodes: self.nodes.len(),
            static_pods: STATIC_PODS * self.count(Role::ControlPlane),
            has_network: self.networking("disableDefaultCNI") != Some(&Value::Bool(true))
                && self.networking("kubeProxyMode") != Some(&json!("none")),
        }
    }

    fn count(&self, role: Role) -> usize {
        self.nodes.iter().filter(|node| node.role == role).count()
    }

    fn networking(&self, key: &str) -> Option<&Value> {
        self.rest.get("networking")?.get(key)
    }

    /// kind applies only the patch whose `apiVersion` it uses for the node's Kubernetes.
    fn tuning(&self) -> Vec<Value> {
        // Several control planes need their elections.
        if self.count(Role::ControlPlane) > 1 {
            return Vec::new();
        }
        let etcd = [("unsafe-no-fsync", "true")];
        let scheduler = [("leader-elect", "false")];
        let manager = [
            ("leader-elect", "false"),
            // kind's own, which a list would otherwise replace.
            ("enable-hostpath-provisioner", "true"),
            ("kube-api-qps", "200"),
            ("kube-api-burst", "300"),
        ];
        let patch = |version: &str, args: fn(&[(&str, &str)]) -> Value| {
            json!({
                "apiVersion": format!("kubeadm.k8s.io/{version}"),
                "kind": "ClusterConfiguration",
                "etcd": {"local": {"extraArgs": args(&etcd)}},
                "controllerManager": {"extraArgs": args(&manager)},
                "scheduler": {"extraArgs": args(&scheduler)},
            })
        };
        let mut patches = vec![patch("v1beta3", |args| args.iter().copied().collect())];
        // From v1beta4 the arguments are lists, and ours would replace those that these settings add.
        if !self.rest.contains_key("featureGates") && self.networking("ipFamily").is_none() {
            patches.push(patch("v1beta4", |args| {
                let named = |(name, value): &(&str, &str)| json!({"name": name, "value": value});
                args.iter().map(named).collect()
            }));
        }
        patches
    }
}

fn read(path: &Path) -> Result<Config, ClusterError> {
    let text = std::fs::read_to_string(path).map_err(ClusterError::file("read", path))?;
    serde_yaml::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        ClusterError::KindConfig {
            path: path.to_owned(),
            why: error.to_string(),
        }
    })
}
