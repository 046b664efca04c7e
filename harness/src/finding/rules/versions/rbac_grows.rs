use std::collections::{BTreeMap, BTreeSet};

use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule};
use crate::kube::rbac::{Permission, granted_by};
use crate::kube::resource_name;
use crate::record::Severity;
use crate::wording::listed;

pub static RULE: Rule = Rule {
    id: "rbac-grows",
    severity: Severity::Note,
    summary: "The new version may do more than the old. The finding lists what",
    example: "Version 2's ClusterRole may also read Secrets.",
    advice: "List the new rights in the upgrade guide: those who review them, or write the roles themselves, need to know.",
    judge,
    ..Rule::DEFAULTS
};

/// The package counts as a whole, since its roles and accounts may have been renamed.
fn judge(facts: &Facts) -> Outcome {
    let (old, new) = facts.versions()?;
    let (had, has) = (
        granted_by(&old.manifests, &facts.before.snapshot),
        granted_by(&new.manifests, &facts.after.snapshot),
    );
    let mut verbs: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for gained in has
        .iter()
        .filter(|it| !had.contains(it) && !had.iter().any(|old| old.covers(it)))
    {
        verbs
            .entry(describe(gained))
            .or_default()
            .insert(&gained.verb);
    }
    let release = new.installation.id();
    let faults = verbs
        .into_iter()
        .map(|(what, verbs)| (release.clone(), format!("{} {what}", listed(verbs, 9))));
    Some(vec![Draft::listing(
        new.version
            .as_ref()
            .map_or("The new version may also".into(), |it| {
                format!("Version {it} may also")
            }),
        faults.collect(),
    )])
}

fn describe(permission: &Permission) -> String {
    let Permission {
        namespace,
        group,
        resource,
        name,
        ..
    } = permission;
    let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
    let resource = resource_name(resource, group, subresource);
    let name = name
        .as_ref()
        .map_or(String::new(), |name| format!(" named {name}"));
    let place = namespace
        .as_ref()
        .map_or("across the cluster".into(), |it| format!("in {it}"));
    format!("{resource}{name} {place}")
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
