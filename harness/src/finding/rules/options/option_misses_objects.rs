use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "option-misses-objects",
    severity: Severity::Warning,
    summary: "Pull secrets, a registry, tolerations, a node selector, a storage class or a namespace reach some of the \
              objects that they should, and not all",
    example: "`imagePullSecrets` reach the Deployment, and not the upgrade hook's Job. With a private registry, every upgrade hangs.",
    advice: "Use the value in these templates too, through the helper that the others use. If they are meant to differ, \
             give them a value of their own.",
    cases: &[METADATA, CONTAINER, OWN_NAMESPACE, NO_NAMESPACE],
    judge: Judge::Options,
    ..Rule::DEFAULTS
};

pub const METADATA: Case = Case::note(
    "labels and annotations",
    "Add them to these templates too, or say in values.yaml which objects get them.",
);

pub const CONTAINER: Case = Case::note(
    "a container with no `securityContext`, beside one that gets the chart's",
    "Give it one too, unless it has a value of its own for that. Pod Security judges every container of a pod.",
);

pub const OWN_NAMESPACE: Case = Case::note(
    "an object with a value of its own for its namespace",
    "If it belongs with the others, have that value fall back to the chart's namespace and not to the release's.",
);

pub const NO_NAMESPACE: Case = Case::note(
    "an object with no `metadata.namespace`, among others that have one",
    "Add it. Helm does not mind, but `helm template | kubectl apply` puts the object in another namespace than the rest.",
);
