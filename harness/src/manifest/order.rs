//! The order in which Helm and Argo CD apply kinds, and in which Helm runs hooks.

use super::Document;
use crate::kube::HookPhase;

const INSTALL_ORDER: &str = "\
    PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume \
    PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding \
    ClusterRoleBindingList Role RoleList RoleBinding RoleBindingList Service DaemonSet Pod \
    ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob \
    IngressClass Ingress APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration";

fn kind_rank(kind: &str) -> usize {
    let rank = INSTALL_ORDER.split(' ').position(|known| known == kind);
    rank.unwrap_or(usize::MAX)
}

/// Argo CD has an earlier list of Helm's.
pub fn sync_rank(kind: &str) -> usize {
    match kind == "PriorityClass" || kind.ends_with("WebhookConfiguration") {
        true => usize::MAX,
        false => kind_rank(kind),
    }
}

/// Stable. Kinds that Helm does not know come last, in the order in which they were written.
pub fn sort_for_install(documents: &mut [Document]) {
    documents.sort_by_cached_key(|document| kind_rank(&document.kind));
}

/// By weight, then name, and only then kind.
pub fn hooks_in_order(documents: &[Document], phase: HookPhase) -> Vec<&Document> {
    let in_phase = documents.iter().filter_map(|document| {
        let hook = document.hook.as_ref()?;
        (hook.phases.contains(&phase)).then_some((hook.weight, document))
    });
    let mut hooks: Vec<_> = in_phase.collect();
    hooks.sort_by_key(|&(weight, document)| {
        // To Helm, an object with `generateName` has no name.
        let name = (!document.generated).then_some(&document.name);
        (weight, name, kind_rank(&document.kind), &document.kind)
    });
    hooks.into_iter().map(|(_, document)| document).collect()
}
