//! The order in which Helm installs kinds.

use super::Document;

const INSTALL_ORDER: &str = "\
    PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume \
    PersistentVolumeClaim CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding \
    ClusterRoleBindingList Role RoleList RoleBinding RoleBindingList Service DaemonSet Pod \
    ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob \
    IngressClass Ingress APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration";

pub(super) fn kind_rank(kind: &str) -> usize {
    let rank = INSTALL_ORDER.split(' ').position(|known| known == kind);
    rank.unwrap_or(usize::MAX)
}

/// Stable. Kinds that Helm does not know come last, in the order in which they were written.
pub fn sort_for_install(documents: &mut [Document]) {
    documents.sort_by_cached_key(|document| kind_rank(&document.kind));
}
