//! The kinds that every cluster serves, so that a check can be validated without one.

use std::sync::LazyLock;

use crate::kube::Kind;

/// Each kind's group, name, plural and short names, and whether it is namespaced.
#[rustfmt::skip]
const TABLE: &[(&str, &str, &str, &[&str], bool)] = &[
    ("", "ConfigMap", "configmaps", &["cm"], true),
    ("", "Endpoints", "endpoints", &["ep"], true),
    ("", "Event", "events", &["ev"], true),
    ("", "LimitRange", "limitranges", &["limits"], true),
    ("", "Namespace", "namespaces", &["ns"], false),
    ("", "Node", "nodes", &["no"], false),
    ("", "PersistentVolume", "persistentvolumes", &["pv"], false),
    ("", "PersistentVolumeClaim", "persistentvolumeclaims", &["pvc"], true),
    ("", "Pod", "pods", &["po"], true),
    ("", "PodTemplate", "podtemplates", &[], true),
    ("", "ReplicationController", "replicationcontrollers", &["rc"], true),
    ("", "ResourceQuota", "resourcequotas", &["quota"], true),
    ("", "Secret", "secrets", &[], true),
    ("", "Service", "services", &["svc"], true),
    ("", "ServiceAccount", "serviceaccounts", &["sa"], true),
    ("admissionregistration.k8s.io", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", &[], false),
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy", "validatingadmissionpolicies", &[], false),
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings", &[], false),
    ("admissionregistration.k8s.io", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", &[], false),
    ("apiextensions.k8s.io", "CustomResourceDefinition", "customresourcedefinitions", &["crd", "crds"], false),
    ("apiregistration.k8s.io", "APIService", "apiservices", &[], false),
    ("apps", "ControllerRevision", "controllerrevisions", &[], true),
    ("apps", "DaemonSet", "daemonsets", &["ds"], true),
    ("apps", "Deployment", "deployments", &["deploy"], true),
    ("apps", "ReplicaSet", "replicasets", &["rs"], true),
    ("apps", "StatefulSet", "statefulsets", &["sts"], true),
    ("autoscaling", "HorizontalPodAutoscaler", "horizontalpodautoscalers", &["hpa"], true),
    ("batch", "CronJob", "cronjobs", &["cj"], true),
    ("batch", "Job", "jobs", &[], true),
    ("certificates.k8s.io", "CertificateSigningRequest", "certificatesigningrequests", &["csr"], false),
    ("coordination.k8s.io", "Lease", "leases", &[], true),
    ("discovery.k8s.io", "EndpointSlice", "endpointslices", &[], true),
    ("networking.k8s.io", "Ingress", "ingresses", &["ing"], true),
    ("networking.k8s.io", "IngressClass", "ingressclasses", &[], false),
    ("networking.k8s.io", "NetworkPolicy", "networkpolicies", &["netpol"], true),
    ("node.k8s.io", "RuntimeClass", "runtimeclasses", &[], false),
    ("policy", "PodDisruptionBudget", "poddisruptionbudgets", &["pdb"], true),
    ("rbac.authorization.k8s.io", "ClusterRole", "clusterroles", &[], false),
    ("rbac.authorization.k8s.io", "ClusterRoleBinding", "clusterrolebindings", &[], false),
    ("rbac.authorization.k8s.io", "Role", "roles", &[], true),
    ("rbac.authorization.k8s.io", "RoleBinding", "rolebindings", &[], true),
    ("scheduling.k8s.io", "PriorityClass", "priorityclasses", &["pc"], false),
    ("storage.k8s.io", "CSIDriver", "csidrivers", &[], false),
    ("storage.k8s.io", "CSINode", "csinodes", &[], false),
    ("storage.k8s.io", "CSIStorageCapacity", "csistoragecapacities", &[], true),
    ("storage.k8s.io", "StorageClass", "storageclasses", &["sc"], false),
    ("storage.k8s.io", "VolumeAttachment", "volumeattachments", &[], false),
];

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let kinds = TABLE
        .iter()
        .map(|&(group, kind, plural, aliases, namespaced)| Kind {
            group: group.into(),
            version: "v1".into(),
            kind: kind.into(),
            plural: plural.into(),
            aliases: aliases.iter().map(|&alias| alias.into()).collect(),
            namespaced,
            ..Kind::default()
        });
    kinds.collect()
});

/// The one that kubectl would take `written` for. Without a group, it wins over any custom kind.
pub fn built_in_kind(written: &str) -> Option<&'static Kind> {
    let written = written.to_lowercase();
    KINDS.iter().find(|kind| kind.matches_name(&written))
}
