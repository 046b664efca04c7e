//! The pod that a workload of any kind makes, and the selectors that pick pods.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{Container, PodSpec, ServiceSpec, Volume, VolumeMount};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};
use kube::core::{Selector, SelectorExt};
use serde_json::Value;

use crate::kube::{Id, Object, each, items, or_empty, text};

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
    pub metadata: &'a ObjectMeta,
    pub spec: &'a PodSpec,
    /// The JSON pointer to `spec`.
    pub(super) spec_pointer: &'static str,
}

impl<'a> PodTemplate<'a> {
    /// `None` only for an object of another kind, whatever is wrong with this one.
    pub fn of(owner: &'a Object) -> Option<Self> {
        let (metadata, spec) = match owner.id.kind() {
            "pod" => ("/metadata", "/spec"),
            "cronjob" => (
                "/spec/jobTemplate/spec/template/metadata",
                "/spec/jobTemplate/spec/template/spec",
            ),
            _ => ("/spec/template/metadata", "/spec/template/spec"),
        };
        WORKLOAD_KINDS.contains(&owner.id.kind()).then(|| Self {
            owner,
            metadata: owner.typed(metadata),
            spec: owner.typed(spec),
            spec_pointer: spec,
        })
    }

    /// Init containers first.
    pub fn containers(&self) -> impl Iterator<Item = &'a Container> + use<'a> {
        each(&self.spec.init_containers).chain(&self.spec.containers)
    }

    pub fn volumes(&self) -> impl Iterator<Item = &'a Volume> + use<'a> {
        each(&self.spec.volumes)
    }

    /// The ID of an object in the pod's namespace.
    pub fn neighbour(&self, kind: &str, name: &str) -> Id {
        Id::new(kind, self.owner.namespace(), name)
    }

    pub fn account(&self) -> Id {
        let names = [&self.spec.service_account_name, &self.spec.service_account];
        let name = names.into_iter().flatten().find(|name| !name.is_empty());
        self.neighbour("serviceaccount", name.map_or("default", String::as_str))
    }

    /// Whether a volume holds its account's token. The server adds one to a pod, but not to a template.
    pub fn has_token_volume(&self) -> bool {
        let projected = self.volumes().flat_map(|it| &it.projected);
        let mut sources = projected.flat_map(|it| each(&it.sources));
        sources.any(|it| it.service_account_token.is_some())
    }

    /// Whether its containers are meant to keep running.
    pub fn is_long_running(&self) -> bool {
        matches!(or_empty(&self.spec.restart_policy), "" | "Always")
    }

    /// For a Service, a NetworkPolicy, or another kind with a `selector`, such as a PodDisruptionBudget.
    pub fn is_selected_by(&self, object: &Object) -> bool {
        let labels = self.metadata.labels.as_ref();
        selects(
            object,
            self.owner.namespace(),
            labels.unwrap_or(&BTreeMap::new()),
        )
    }

    /// Whether the selector fits the workload's own labels, which its pods do not inherit.
    pub fn is_owner_selected_by(&self, object: &Object) -> bool {
        selects(
            object,
            self.owner.namespace(),
            self.owner.typed("/metadata/labels"),
        )
    }

    /// Whether a container mounts the claim. The kubelet sets up no other volume.
    pub fn uses_claim(&self, claim: &Id) -> bool {
        let volumes = self.volumes();
        let named = volumes.filter(|it| claim_name(it) == Some(claim.name()));
        let mut names = named
            .map(|it| &*it.name)
            .chain(self.claim_template_of(claim));
        let is_mounted = |name| self.containers().flat_map(mounts).any(|it| it.0 == name);
        self.owner.namespace() == claim.namespace() && names.any(is_mounted)
    }

    /// The claims among its volumes, mounted or not. Kubernetes makes one for an ephemeral volume.
    pub fn claims(self) -> impl Iterator<Item = Id> + use<'a> {
        self.volumes().filter_map(move |volume| {
            let name = match volume.ephemeral {
                Some(_) => &format!("{}-{}", self.owner.name(), volume.name),
                None => claim_name(volume)?,
            };
            Some(self.neighbour("persistentvolumeclaim", name))
        })
    }

    /// The name of the claim behind a volume.
    pub fn claim_of(&self, volume: &str) -> Option<&'a str> {
        claim_name(self.volumes().find(|it| it.name == volume)?)
    }

    /// The names of a StatefulSet's `volumeClaimTemplates`.
    pub fn claim_templates(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let templates = items(&self.owner.spec()["volumeClaimTemplates"]).iter();
        templates.map(|it| text(&it["metadata"]["name"]))
    }

    /// Whether the claim comes from one of a StatefulSet's `volumeClaimTemplates`.
    pub fn made_claim(&self, claim: &Id) -> bool {
        self.owner.namespace() == claim.namespace() && self.claim_template_of(claim).is_some()
    }

    /// The name of that template. A StatefulSet names its claims `TEMPLATE-SET-ORDINAL`.
    fn claim_template_of(&self, claim: &Id) -> Option<&'a str> {
        self.claim_templates().find(|name| {
            let prefix = format!("{name}-{}-", self.owner.id.name());
            let ordinal = claim.name().strip_prefix(&prefix);
            ordinal.is_some_and(|it| it.parse::<u32>().is_ok())
        })
    }
}

pub(super) fn claim_name(volume: &Volume) -> Option<&str> {
    Some(&volume.persistent_volume_claim.as_ref()?.claim_name)
}

/// The name of each volume that a container uses, with its mount unless it is a device.
pub(super) fn mounts(container: &Container) -> impl Iterator<Item = (&str, Option<&VolumeMount>)> {
    let mounts = each(&container.volume_mounts).map(|it| (&*it.name, Some(it)));
    mounts.chain(each(&container.volume_devices).map(|it| (&*it.name, None)))
}

/// The pods that a Service, a NetworkPolicy or the like is for, as it is written.
pub fn pod_selector(object: &Object) -> &Value {
    object
        .body
        .pointer(selector_pointer(object))
        .unwrap_or(&Value::Null)
}

/// Whether the object's selector fits those labels in that namespace. Only a monitor looks beyond its own.
pub fn selects(by: &Object, namespace: Option<&str>, labels: &BTreeMap<String, String>) -> bool {
    let others = &by.spec()["namespaceSelector"];
    let is_in_reach = match items(&others["matchNames"]) {
        _ if others["any"] == true => true,
        [] => namespace == by.namespace(),
        names => names.iter().any(|it| it.as_str() == namespace),
    };
    is_in_reach && selector(by).is_some_and(|it| it.matches(labels))
}

fn selector_pointer(object: &Object) -> &'static str {
    match object.id.kind() {
        "networkpolicy" => "/spec/podSelector",
        _ => "/spec/selector",
    }
}

/// An absent selector picks nothing. An empty one picks every pod of its namespace, but for a Service's.
fn selector(object: &Object) -> Option<Selector> {
    if object.id.kind() == "service" {
        let wanted = object.typed::<ServiceSpec>("/spec").selector.clone();
        return wanted.filter(|it| !it.is_empty()).map(Selector::from_iter);
    }
    let selector: &Option<LabelSelector> = object.typed(selector_pointer(object));
    selector.clone()?.try_into().ok()
}

/// Whether the kubelet makes it for the pod, and removes it with the pod.
pub fn is_volume_of_the_pod(volume: &Volume) -> bool {
    volume.config_map.is_some()
        || volume.secret.is_some()
        || volume.projected.is_some()
        || volume.downward_api.is_some()
        || volume.empty_dir.is_some()
}
