//! The pod that a workload of any kind makes, and the selectors that pick pods.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::Value;

use crate::kube::{Id, Object, items, text};

pub const WORKLOAD_KINDS: [&str; 8] = [
    "deployment",
    "statefulset",
    "daemonset",
    "replicaset",
    "replicationcontroller",
    "cronjob",
    "job",
    "pod",
];

/// A workload's template, or a pod itself.
#[derive(Clone, Copy)]
pub struct PodTemplate<'a> {
    pub owner: &'a Object,
    pub metadata: &'a Value,
    pub spec: &'a Value,
}

impl<'a> PodTemplate<'a> {
    pub fn of(owner: &'a Object) -> Option<Self> {
        let template = match owner.id.kind() {
            "pod" => &owner.body,
            "cronjob" => &owner.spec()["jobTemplate"]["spec"]["template"],
            kind if WORKLOAD_KINDS.contains(&kind) => &owner.spec()["template"],
            _ => return None,
        };
        Some(Self {
            owner,
            metadata: &template["metadata"],
            spec: &template["spec"],
        })
    }

    pub fn labels(&self) -> &'a Value {
        &self.metadata["labels"]
    }

    /// Init containers first.
    pub fn containers(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        let lists = [&self.spec["initContainers"], &self.spec["containers"]];
        lists.into_iter().flat_map(items)
    }

    /// The ID of an object in the pod's namespace.
    pub fn neighbour(&self, kind: &str, name: &str) -> Id {
        Id::new(kind, self.owner.namespace(), name)
    }

    pub fn account(&self) -> Id {
        let names = ["serviceAccountName", "serviceAccount"].map(|key| text(&self.spec[key]));
        let name = names.into_iter().find(|name| !name.is_empty());
        self.neighbour("serviceaccount", name.unwrap_or("default"))
    }

    /// Whether a volume holds its account's token. The server adds one to a pod, but not to a template.
    pub fn has_token_volume(&self) -> bool {
        self.spec["volumes"]
            .to_string()
            .contains("serviceAccountToken")
    }

    /// Whether its containers are meant to keep running.
    pub fn is_long_running(&self) -> bool {
        matches!(text(&self.spec["restartPolicy"]), "" | "Always")
    }

    /// Whether a Service selects it.
    pub fn is_behind(&self, service: &Object) -> bool {
        let selector = service.spec()["selector"].as_object();
        self.owner.namespace() == service.namespace()
            && selector.is_some_and(|wanted| {
                !wanted.is_empty() && wanted.iter().all(|(k, v)| self.labels()[k] == *v)
            })
    }

    /// Whether a container mounts the claim. The kubelet sets up no other volume.
    pub fn uses_claim(&self, claim: &Id) -> bool {
        let volumes = items(&self.spec["volumes"]).iter();
        let named = volumes.filter(|it| it["persistentVolumeClaim"]["claimName"] == claim.name());
        let mut names = named
            .map(|volume| &volume["name"])
            .chain(self.claim_template_of(claim));
        let is_mounted = |name: &Value| {
            self.containers()
                .flat_map(mounts)
                .any(|it| it["name"] == *name)
        };
        self.owner.namespace() == claim.namespace() && names.any(is_mounted)
    }

    /// Whether the claim comes from one of a StatefulSet's `volumeClaimTemplates`.
    pub fn made_claim(&self, claim: &Id) -> bool {
        self.owner.namespace() == claim.namespace() && self.claim_template_of(claim).is_some()
    }

    /// The name of that template. A StatefulSet names its claims `TEMPLATE-SET-ORDINAL`.
    fn claim_template_of(&self, claim: &Id) -> Option<&'a Value> {
        let templates = items(&self.owner.spec()["volumeClaimTemplates"]).iter();
        templates.map(|it| &it["metadata"]["name"]).find(|name| {
            let prefix = format!("{}-{}-", text(name), self.owner.id.name());
            claim
                .name()
                .strip_prefix(&prefix)
                .is_some_and(|it| it.parse::<u32>().is_ok())
        })
    }
}

/// A container's volume mounts and devices.
pub fn mounts(container: &Value) -> impl Iterator<Item = &Value> {
    [&container["volumeMounts"], &container["volumeDevices"]]
        .into_iter()
        .flat_map(items)
}

/// Whether a selector with `matchLabels` and `matchExpressions` picks these labels. An absent
/// selector picks nothing, and an empty one everything.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let parsed = LabelSelector::deserialize(selector).ok();
    let labels = labels.as_object().into_iter().flatten();
    let labels = labels.map(|(key, value)| (key.clone(), text(value).to_owned()));
    (parsed.and_then(|parsed| Selector::try_from(parsed).ok()))
        .is_some_and(|selector| selector.matches(&labels.collect()))
}
