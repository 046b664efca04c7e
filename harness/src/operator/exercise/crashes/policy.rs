//! The ValidatingAdmissionPolicy that holds the operator back.

use serde_json::{Value, json};

use super::write::{Verb, Write};
use crate::kube::{Id, Object};

const NAME: &str = "kindwalk-crash-points";
pub const KINDS: [&str; 2] = [
    "validatingadmissionpolicy",
    "validatingadmissionpolicybinding",
];

/// For one copy, the writes that the operator may make.
pub struct Hold<'a> {
    pub marker: &'a str,
    pub allowed: Vec<Write>,
}

pub fn ids() -> [Id; 2] {
    KINDS.map(|kind| Id::new(kind, None, NAME))
}

/// The server refuses a dry run of this once the policy for that `round` is in force.
pub fn probe(round: &str) -> Object {
    let name = format!("{NAME}-{round}");
    let body = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    Object::from_manifest(Id::new("configmap", Some("default"), &name), body)
}

/// The policy and its binding. They concern only the pods with these UIDs.
pub fn manifests(holds: &[Hold], pods: &[&str], round: &str) -> [Value; 2] {
    let uid = "'authentication.kubernetes.io/pod-uid'";
    let is_held = format!(
        "has(request.userInfo.extra) && {uid} in request.userInfo.extra && request.userInfo.extra[{uid}][0] in {}",
        json!(pods)
    );
    let is_probe = format!("variables.name == {:?}", probe(round).name());
    let refusals = holds.iter().map(|it| {
        format!(
            "variables.isHeld && {} && !({})",
            it.concerns(),
            it.allows()
        )
    });
    let validations = refusals.chain([is_probe]).map(|refusal| {
        let message = "kindwalk holds this write back, to kill the operator before it";
        json!({"expression": format!("!({refusal})"), "message": message, "reason": "Forbidden"})
    });
    let rule = |resources: &[&str]| json!([{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE", "DELETE"], "resources": resources}]);
    let policy = json!({
        "failurePolicy": "Ignore",
        "matchConstraints": {"resourceRules": rule(&["*/*"]), "excludeResourceRules": rule(&["leases", "events"])},
        "variables": [
            {"name": "isHeld", "expression": is_held},
            {"name": "meta", "expression": "request.operation == 'DELETE' ? oldObject.metadata : object.metadata"},
            {"name": "name", "expression": "has(variables.meta.name) ? string(variables.meta.name) : ''"},
        ],
        "validations": Vec::from_iter(validations),
    });
    let binding = json!({"policyName": NAME, "validationActions": ["Deny"]});
    [("ValidatingAdmissionPolicy", policy), ("ValidatingAdmissionPolicyBinding", binding)].map(|(kind, spec)| {
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": NAME}, "spec": spec})
    })
}

impl Hold<'_> {
    fn concerns(&self) -> String {
        let (meta, names) = ("variables.meta", format!("contains({:?})", self.marker));
        format!(
            "(variables.name.{names} \
             || has({meta}.labels) && {meta}.labels.exists(key, {meta}.labels[key].{names}) \
             || has({meta}.ownerReferences) && {meta}.ownerReferences.exists(owner, owner.name.{names}))"
        )
    }

    /// An object may be updated until it bears the trace of the last update that is allowed.
    fn allows(&self) -> String {
        let is_last = |(at, write): &(usize, &Write)| {
            (self.allowed[at + 1..].iter()).all(|it| (it.verb, &it.id) != (write.verb, &write.id))
        };
        let allowed = self
            .allowed
            .iter()
            .enumerate()
            .filter(is_last)
            .map(|(_, write)| {
                let operation = match write.verb {
                    Verb::Create => "CREATE",
                    Verb::Update => "UPDATE",
                    Verb::Delete => "DELETE",
                };
                let mut tests = format!(
                    "request.operation == '{operation}' && request.resource.resource == {:?}",
                    write.resource
                );
                tests.extend(
                    write
                        .name
                        .iter()
                        .map(|name| format!(" && variables.name == {name:?}")),
                );
                tests.extend(write.trace.iter().map(|trace| format!(" && !({trace})")));
                tests
            });
        let no_change = "request.operation == 'UPDATE' && object == oldObject".to_owned();
        Vec::from_iter(allowed.chain([no_change])).join(" || ")
    }
}
