//! The pod that a workload of any kind makes, and the selectors that pick pods.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::{Selector, SelectorExt};
use serde::Deserialize;
use serde_json::Value;

use super::{Id, Object, items, text};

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

    /// Whether it mounts the claim. A StatefulSet names claims `TEMPLATE-NAME-ORDINAL`.
    pub fn uses_claim(&self, claim: &Id) -> bool {
        let mut volumes = items(&self.spec["volumes"]).iter();
        self.owner.namespace() == claim.namespace()
            && volumes.any(|volume| volume["persistentVolumeClaim"]["claimName"] == claim.name())
            || self.made_claim(claim)
    }

    /// Whether the claim comes from one of a StatefulSet's `volumeClaimTemplates`.
    pub fn made_claim(&self, claim: &Id) -> bool {
        let mut templates = items(&self.owner.spec()["volumeClaimTemplates"]).iter();
        self.owner.namespace() == claim.namespace()
            && templates.any(|template| {
                let (name, set) = (text(&template["metadata"]["name"]), self.owner.id.name());
                let ordinal = claim.name().strip_prefix(&format!("{name}-{set}-"));
                ordinal.is_some_and(|ordinal| ordinal.parse::<u32>().is_ok())
            })
    }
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
