//! What roles and bindings allow.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::rbac::v1::{PolicyRule, RoleRef, Subject};

use crate::kube::{Id, Object, Request, Snapshot, each, resource_name};

const BINDING_KINDS: [&str; 2] = ["rolebinding", "clusterrolebinding"];

/// One verb on one resource. Each part may be `*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Permission {
    /// `None` for every namespace.
    pub namespace: Option<String>,
    pub group: String,
    /// With its subresource, if any. For a path that is no resource, that path.
    pub resource: String,
    /// `None` for every name.
    pub name: Option<String>,
    pub verb: String,
}

impl Permission {
    pub fn covers(&self, other: &Self) -> bool {
        let is_within = |own: &Option<String>, other| own.is_none() || own == other;
        let matches = |own: &str, other: &str| own == "*" || own == other;
        let suffix = self.resource.strip_prefix('*');
        let is_subresource = suffix.is_some_and(|it| other.resource.ends_with(it));
        is_within(&self.namespace, &other.namespace)
            && is_within(&self.name, &other.name)
            && matches(&self.group, &other.group)
            && matches(&self.verb, &other.verb)
            && (matches(&self.resource, &other.resource) || is_subresource)
    }
}

pub fn role_of(binding: &Object) -> Id {
    let role: &RoleRef = binding.typed("/roleRef");
    match &*role.kind {
        "Role" => Id::new("role", binding.namespace(), &role.name),
        _ => Id::new("clusterrole", None, &role.name),
    }
}

pub fn subjects_of(binding: &Object) -> &[Subject] {
    binding.typed::<Vec<_>>("/subjects")
}

pub fn accounts_of(binding: &Object) -> impl Iterator<Item = Id> {
    let subjects = subjects_of(binding).iter();
    subjects.filter(|it| it.kind == "ServiceAccount").map(|it| {
        let namespace = it.namespace.as_deref().or(binding.namespace());
        Id::new("serviceaccount", namespace, &it.name)
    })
}

/// All that the bindings among a package's manifests grant, those of its hooks too. A role that is
/// not among them, or that aggregates others, is read from the cluster.
pub fn granted_by(manifests: &BTreeMap<Id, Object>, cluster: &Snapshot) -> BTreeSet<Permission> {
    let is_binding = |it: &&Object| BINDING_KINDS.contains(&it.id.kind()) && !it.is_test();
    let grants = manifests.values().filter(is_binding).flat_map(|binding| {
        let id = role_of(binding);
        let declared = manifests.get(&id);
        let declared = declared.filter(|it| it.body["aggregationRule"].is_null());
        permissions(binding, declared.or(cluster.get(&id).map(|role| &**role)))
    });
    grants.collect()
}

/// Whether anything that the package binds a role to may use one of the verbs on one of the resources.
pub fn may(granted: &BTreeSet<Permission>, verbs: &[&str], resources: &[&str]) -> bool {
    granted.iter().any(|it| {
        (it.verb == "*" || verbs.contains(&&*it.verb))
            && (it.resource == "*" && matches!(&*it.group, "*" | "" | "apps")
                || resources.contains(&&*it.resource))
    })
}

/// Whether the cluster's bindings of the request's account allow it now.
pub fn is_allowed(request: &Request, now: &Snapshot) -> bool {
    let wanted = Permission {
        namespace: request.namespace.clone(),
        group: request.group.clone(),
        resource: resource_name(&request.resource, "", &request.subresource),
        name: Some(request.name.clone()),
        verb: request.verb.clone(),
    };
    let mut granted = request.account.iter().flat_map(|it| granted_to(it, now));
    granted.any(|it| it.covers(&wanted))
}

/// What the cluster's bindings allow a ServiceAccount.
pub fn granted_to(account: &Id, now: &Snapshot) -> BTreeSet<Permission> {
    let bindings = BINDING_KINDS.iter().flat_map(|kind| now.all(kind));
    let own = bindings.filter(|it| accounts_of(it).any(|id| id == *account));
    let role = |binding| now.get(&role_of(binding)).map(|role| &**role);
    own.flat_map(|it| permissions(it, role(it))).collect()
}

fn permissions(binding: &Object, role: Option<&Object>) -> Vec<Permission> {
    let mut all = Vec::new();
    let rules = role.map(|role| role.typed::<Vec<PolicyRule>>("/rules"));
    for rule in rules.into_iter().flatten() {
        let in_group = |group| each(&rule.resources).map(move |it| (group, it));
        let resources = each(&rule.api_groups)
            .map(String::as_str)
            .flat_map(in_group);
        let paths = each(&rule.non_resource_urls).map(|path| ("", path));
        let mut names = Vec::from_iter(each(&rule.resource_names).map(Some));
        if names.is_empty() {
            names.push(None);
        }
        for (group, resource) in resources.chain(paths) {
            for verb in &rule.verbs {
                all.extend(names.iter().map(|name| Permission {
                    namespace: binding.namespace().map(str::to_owned),
                    group: group.into(),
                    resource: resource.clone(),
                    name: name.cloned(),
                    verb: verb.clone(),
                }));
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_null_in_a_rule_is_the_empty_text_as_the_api_server_stores_it() {
        let rule = json!({"apiGroups": [null], "resources": ["pods"], "resourceNames": [null], "verbs": ["get"]});
        let role = Object::from_manifest("clusterrole/a".into(), json!({"rules": [rule]}));
        let binding = Object::from_manifest("clusterrolebinding/a".into(), json!({}));
        let granted = permissions(&binding, Some(&role));
        let read = Vec::from_iter(granted.iter().map(|it| (&*it.group, it.name.as_deref())));
        assert_eq!(read, [("", Some(""))]);
    }
}
