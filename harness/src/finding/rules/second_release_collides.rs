use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule};
use crate::model::{Severity, listed};

pub static RULE: Rule = Rule {
    id: "second-release-collides",
    severity: Severity::Note,
    summary: "A second release, in another namespace, would claim the same objects",
    example: "A ClusterRole is named after the release alone. Two teams that install the chart under the same name, each in its own namespace, collide.",
    advice: "If a cluster may have several, put `.Release.Namespace` into the names of these objects, but never rename a CRD or a \
             claim, which deletes its data. Otherwise say in the install guide that there can be only one.",
    reads_only_manifests: true,
    judge,
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let shared = &facts
        .deployed()?
        .renders
        .as_ref()?
        .shared_between_namespaces;
    let message = format!(
        "A release of the same name in another namespace would also claim {}.",
        listed(shared, 3)
    );
    Some(vec![Draft::new(shared, message, [])])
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
}
