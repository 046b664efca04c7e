use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "second-release-collides",
    severity: Severity::Note,
    summary: "A second release, in another namespace, would claim the same objects. Not for a package that extends the whole cluster, as with a CRD or a webhook",
    example: "A ClusterRole is named after the release alone. Two teams that install the chart under the same name, each in its own namespace, collide.",
    advice: "If a cluster may have several, put `.Release.Namespace` into the names of these objects, but never rename a CRD or a \
             claim, which deletes its data. Otherwise say in the install guide that there can be only one.",
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

/// A cluster has one of each package with these, whatever their names.
const EXTENSIONS: [&str; 5] = [
    "mutatingwebhookconfiguration",
    "validatingwebhookconfiguration",
    "apiservice",
    "csidriver",
    "ingressclass",
];

fn extends_the_cluster(package: &Declared) -> bool {
    let mut kinds = package.manifests.keys().map(|id| id.kind());
    !package.crds.is_empty() || kinds.any(|kind| EXTENSIONS.contains(&kind))
}

fn judge(version: &Version) -> Outcome {
    let variation = version.declared.variation.as_ref()?;
    if extends_the_cluster(version.declared) && !version.checked_rules.contains(&RULE.id.into()) {
        return Some(Vec::new());
    }
    let shared = variation.shared_between_namespaces.iter();
    Some(vec![Draft::of(shared.map(|id| (id.clone(), Collides)))])
}

#[derive(Clone, Debug, PartialEq)]
struct Collides;

impl Violation for Collides {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let ids = listed(ids(all), 3);
        let message =
            format!("A release of the same name in another namespace would also claim {ids}.");
        Text::new(message, [])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    #[test]
    fn only_what_both_renders_have_collides() {
        let app = Package::new("clusterrole/app: {}").rendering(|_| {});
        Walk::new().install(&app).end().assert_near_miss(&RULE);
        let app = app.rendering(|renders| {
            renders.shared_between_namespaces = ["clusterrole/app".into()].into()
        });
        let words =
            "A release of the same name in another namespace would also claim clusterrole/app.";
        Walk::new()
            .install(&app)
            .end()
            .assert_finding(&RULE, &["clusterrole/app"], words);
    }

    #[test]
    fn a_package_that_extends_the_cluster_is_only_for_a_scenario_that_asks() {
        for extension in [
            "crd/gears.example.org",
            "validatingwebhookconfiguration/guard",
        ] {
            let app = Package::new(&format!("{{clusterrole/app: {{}}, {extension}: {{}}}}"))
                .rendering(|it| it.shared_between_namespaces = ["clusterrole/app".into()].into());
            Walk::new().install(&app).end().assert_near_miss(&RULE);
            let mut asking = Walk::new();
            asking.checked_rules.push(RULE.id.into());
            asking.install(&app).end().assert_raises(&[RULE.id]);
        }
    }
}
