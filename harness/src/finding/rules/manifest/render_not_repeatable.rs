use std::collections::BTreeMap;
use std::iter::repeat;

use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "render-not-repeatable",
    severity: Severity::Note,
    summary: "Two renders differ, or the chart depends on `lookup`, which finds nothing under `helm template` and Argo CD",
    example: "A chart draws a password and keeps it with `lookup`. Argo CD renders with no cluster, so it draws another whenever it renders \
              anew: for a new revision, on a hard refresh, or once its cache expires.",
    advice: "Offer values that fix these fields, such as the name of an existing Secret, and point users of `helm template` and Argo CD to them.",
    cases: &[MISSED],
    follows_from: &["secret-regenerated"],
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

const MISSED: Case = Case::warning(
    "what `lookup` would have found, under Argo CD",
    "`lookup` finds nothing there, so these objects lack what they get through Helm. Offer a value that takes its place.",
);

fn judge(version: &Version) -> Outcome {
    let variation = version.declared.variation.as_ref()?;
    let mut paths: BTreeMap<&Id, Vec<String>> = BTreeMap::new();
    for field in &variation.generated {
        paths.entry(&field.id).or_default().push(field.path.clone());
    }
    let fields = paths.into_iter().map(|(id, it)| (id, Varies::Fields(it)));
    let names = variation.generated_names.iter().zip(repeat(Varies::Name));
    let looked_up = version.looked_up.iter().zip(repeat(Varies::WithLookup));
    // Argo CD does not compare hooks.
    let manifests = &version.declared.manifests;
    let is_hook = |id| manifests.get(id).is_some_and(Object::is_hook);
    let found = fields.chain(names).chain(looked_up);
    let compared = found.filter_map(|(id, it)| (!is_hook(id)).then(|| (id.clone(), it)));
    let missed = version
        .missed_lookups
        .iter()
        .map(|(id, paths)| (id.clone(), Missed(paths.clone())));
    Some(vec![
        Draft::of(missed).in_case(&MISSED),
        Draft::of(compared),
    ])
}

#[derive(Clone, Debug, PartialEq)]
struct Missed(Vec<String>);

impl Violation for Missed {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, Self(paths))| match paths.is_empty() {
            true => format!("{id} is not rendered"),
            false => format!("{id} lacks what Helm would give it at {}", listed(paths, 3)),
        });
        Text::listing("`lookup` finds nothing on this route, so", clauses)
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Varies {
    Fields(Vec<String>),
    Name,
    WithLookup,
}

impl Violation for Varies {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, it)| match it {
            Self::Fields(paths) => {
                let paths = listed(paths, 3);
                format!("{id} differs at {paths} from one render to the next")
            }
            Self::Name => format!("{id} has another name in each render"),
            Self::WithLookup => format!("{id} depends on `lookup`"),
        });
        Text::listing("The chart does not render the same each time:", clauses)
    }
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
