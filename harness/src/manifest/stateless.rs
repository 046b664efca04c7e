//! Tells whether a package is no more than its objects, so that a delete leaves the cluster as it was.

use k8s_openapi::api::core::v1::Container;

use super::Document;
use crate::kube::{Object, PodTemplate, has_keep_policy, is_volume_of_the_pod};

/// None of these stores data, gives a pod rights, or is acted on by more than Kubernetes itself.
const KINDS: [&str; 10] = [
    "configmap",
    "daemonset",
    "deployment",
    "ingress",
    "networkpolicy",
    "poddisruptionbudget",
    "secret",
    "service",
    "serviceaccount",
    "statefulset",
];

/// Tests do not count, since no install runs them.
pub fn is_stateless(documents: &[Document]) -> bool {
    let mut objects = documents.iter().map(Document::without_namespace);
    objects.all(|it| it.is_some_and(|it| it.is_test() || keeps_nothing(&it)))
}

fn keeps_nothing(object: &Object) -> bool {
    let is_privileged = |it: &Container| {
        it.security_context
            .iter()
            .any(|it| it.privileged == Some(true))
    };
    KINDS.contains(&object.id.kind())
        && !object.is_hook()
        && !has_keep_policy(&object.metadata()["annotations"])
        && PodTemplate::of(object).is_none_or(|pod| {
            pod.volumes().all(is_volume_of_the_pod)
                && pod.claim_templates().next().is_none()
                && !pod.containers().any(is_privileged)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_state(kind: &str, annotations: &str, spec: &str) -> bool {
        let file = tempfile::NamedTempFile::new().unwrap();
        let (version, kind) = kind.split_once(' ').unwrap();
        let metadata = format!("{{name: a, annotations: {{{annotations}}}}}");
        let text =
            format!("apiVersion: {version}\nkind: {kind}\nmetadata: {metadata}\nspec: {{{spec}}}");
        std::fs::write(&file, text).unwrap();
        !is_stateless(&crate::manifest::read(file.path()).unwrap())
    }

    #[test]
    fn whatever_can_outlast_a_delete_is_state() {
        let pod = |spec: &str| {
            has_state(
                "apps/v1 Deployment",
                "",
                &format!("template: {{spec: {{{spec}}}}}"),
            )
        };
        assert!(!pod(
            "containers: [name: a], volumes: [{name: a, emptyDir: {}}]"
        ));
        assert!(!has_state("v1 Pod", "helm.sh/hook: test", ""));
        assert!(pod("volumes: [{name: a, hostPath: {path: /data}}]"));
        assert!(pod(
            "initContainers: [{name: a, securityContext: {privileged: true}}]"
        ));
        let claims = "template: {spec: {}}, volumeClaimTemplates: [metadata: {name: data}]";
        assert!(has_state("apps/v1 StatefulSet", "", claims));
        assert!(has_state("v1 Secret", "helm.sh/hook: pre-install", ""));
        assert!(has_state("v1 Secret", "helm.sh/resource-policy: keep", ""));
        assert!(has_state(
            "rbac.authorization.k8s.io/v1 RoleBinding",
            "",
            ""
        ));
        assert!(has_state("serving.example.org/v1 Service", "", ""));
    }
}
