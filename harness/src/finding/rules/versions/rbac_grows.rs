use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat;

use crate::finding::rules::prelude::*;
use crate::kube::rbac::{Permission, granted_by};
use crate::kube::resource_name;

pub static RULE: Rule = Rule {
    id: "rbac-grows",
    severity: Severity::Note,
    summary: "The new version may do more than the old. The finding lists what",
    example: "Version 2's ClusterRole may also read Secrets.",
    advice: "List the new rights in the upgrade guide: those who review them, or write the roles themselves, need to know.",
    judge: Judge::Versions(judge),
    ..Rule::DEFAULTS
};

/// The package counts as a whole, since its roles and accounts may have been renamed.
fn judge(old: &Version, new: &Version) -> Outcome {
    let [had, mut has] = [old, new].map(|it| granted_by(&it.declared.manifests, &it.cluster));
    has.retain(|it| !had.contains(it) && !had.iter().any(|old| old.covers(it)));
    let gained = repeat(new.declared.installation.id()).zip(has);
    Some(vec![Draft::within(new.declared.version.clone(), gained)])
}

impl Violation<Option<String>> for Permission {
    fn word(all: &[(Id, Self)], version: &Option<String>) -> Text {
        let mut verbs: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
        for (_, it) in all {
            verbs.entry(describe(it)).or_default().insert(&it.verb);
        }
        let clause = |(what, verbs)| format!("{} {what}", listed(verbs, 9));
        let opening = match version {
            Some(version) => &format!("Version {version} may also"),
            None => "The new version may also",
        };
        Text::listing(opening, verbs.into_iter().map(clause))
    }
}

fn describe(it: &Permission) -> String {
    let (resource, subresource) = it.resource.split_once('/').unwrap_or((&it.resource, ""));
    let resource = resource_name(resource, &it.group, subresource);
    let name = it.name.as_ref().map(|name| format!(" named {name}"));
    let place = it.namespace.as_ref().map(|it| format!("in {it}"));
    let place = place.as_deref().unwrap_or("across the cluster");
    format!("{resource}{} {place}", name.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    /// Each version is a kind of binding, and the verbs that it grants on Secrets.
    fn upgrade(old: (&str, &str), new: (&str, &str)) -> Review {
        let version = |name: &str, (binding, verbs): (&str, &str)| {
            Package::new(&format!(
            "{{clusterrole/{name}: {{rules: [{{apiGroups: [''], resources: [secrets], verbs: {verbs}}}]}}, {binding}/{name}: {{roleRef: {{name: {name}}}}}}}"
        )).key(name)
        };
        let mut walk = Walk::new();
        walk.install(&version("old", old)).end();
        walk.upgrade(&version("new", new)).end()
    }

    #[test]
    fn a_new_verb_or_a_wider_scope_is_listed() {
        let (here, everywhere) = ("rolebinding/default", "clusterrolebinding");
        let said = |old, new| upgrade(old, new).only(&RULE).message.clone();
        assert_eq!(
            said((here, "[get]"), (here, "[get, list, watch]")),
            "The new version may also list and watch secrets in default."
        );
        assert_eq!(
            said((here, "[get]"), (everywhere, "[get]")),
            "The new version may also get secrets across the cluster."
        );
    }

    #[test]
    fn renamed_or_narrower_roles_raise_nothing() {
        upgrade(
            ("clusterrolebinding", "['*']"),
            ("rolebinding/default", "[get]"),
        )
        .assert_near_miss(&RULE);
    }
}
