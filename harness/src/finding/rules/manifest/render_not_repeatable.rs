use std::collections::BTreeMap;

use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule};
use crate::kube::Id;
use crate::record::Severity;
use crate::wording::listed;

pub static RULE: Rule = Rule {
    id: "render-not-repeatable",
    severity: Severity::Note,
    summary: "Two renders differ, or the chart depends on `lookup`, which finds nothing under `helm template` and Argo CD",
    example: "A chart draws a password and keeps it with `lookup`. Argo CD renders with no cluster, so it draws another whenever it renders \
              anew: for a new revision, on a hard refresh, or once its cache expires.",
    advice: "Offer values that fix these fields, such as the name of an existing Secret, and point users of `helm template` and Argo CD to them.",
    follows_from: &["secret-regenerated"],
    reads_only_manifests: true,
    judge,
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let (package, step) = (facts.deployed()?, facts.package?);
    let renders = package.variation.as_ref()?;
    // Argo CD does not compare hooks.
    let is_compared = |id: &&Id| package.manifests.get(id).is_none_or(|it| !it.is_hook());
    let mut paths: BTreeMap<&Id, Vec<&str>> = BTreeMap::new();
    for field in renders.generated.iter().filter(|it| is_compared(&&it.id)) {
        paths.entry(&field.id).or_default().push(&field.path);
    }
    let fields = paths.into_iter().map(|(id, paths)| {
        (
            id,
            format!(
                "{id} differs at {} from one render to the next",
                listed(paths, 3)
            ),
        )
    });
    let names = renders
        .generated_names
        .iter()
        .filter(is_compared)
        .map(|id| (id, format!("{id} has another name in each render")));
    let looked_up = step
        .dry_runs
        .looked_up
        .iter()
        .filter(is_compared)
        .map(|id| (id, format!("{id} depends on `lookup`")));
    let faults = fields
        .chain(names)
        .chain(looked_up)
        .map(|(id, clause)| (id.clone(), clause));
    Some(vec![Draft::listing(
        "The chart does not render the same each time:",
        faults.collect(),
    )])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const SECRET: &str = "secret/default/login";

    #[test]
    fn a_generated_or_a_looked_up_value() {
        let app = Package::new(&format!("{SECRET}: {{}}")).rendering(|_| {});
        Walk::new().install(&app.clone().generating(SECRET, "password")).end().assert_finding(
            &RULE,
            &[SECRET],
            "The chart does not render the same each time: secret/default/login differs at data.password from one render to the next.",
        );
        let review = Walk::new()
            .install(&app)
            .with(|step| step.dry_runs.looked_up.push(SECRET.into()))
            .end();
        assert!(
            review
                .only(&RULE)
                .message
                .ends_with("secret/default/login depends on `lookup`.")
        );
    }

    #[test]
    fn a_hook_may_differ() {
        let app = Package::new(&format!(
            "{SECRET}: {{metadata: {{annotations: {{helm.sh/hook: test}}}}}}"
        ));
        Walk::new()
            .install(&app.generating(SECRET, "password"))
            .end()
            .assert_near_miss(&RULE);
    }
}
