use crate::finding::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "user-object-not-ready",
    severity: Severity::Error,
    summary: "A custom resource of the user's was ready before a step and is not after it, or a new one does not get ready",
    example: "Version 2 of an operator reads a field that objects of version 1 lack, and fails in every reconcile. Its pod stays up.",
    advice: "Read the operator's log for that object. The new version must go on serving what the released one accepted.",
    follows_from: &[
        "user-object-damaged",
        "crd-not-upgraded",
        "crd-breaking-change",
    ],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

/// What the user's own step does to an object is not the package's fault.
fn judge(facts: &Facts) -> Outcome {
    let (step, unready) = (facts.package?, facts.user_state.unready.as_ref()?);
    let all = unready
        .iter()
        .map(|(id, why)| (id.clone(), Unready(Evidence(why.clone()))));
    Some(vec![Draft::within(Some(step.operation), all)])
}

/// For one more object like `object`, which was ready.
pub fn of_new_object(object: &Id, why: &str) -> Draft {
    Draft::within(None, [(object.clone(), Unready(Evidence(why.into())))])
}

#[derive(Clone, Debug, PartialEq)]
struct Unready(Evidence<String>);

impl Violation<Option<Operation>> for Unready {
    fn word(all: &[(Id, Self)], operation: &Option<Operation>) -> Text {
        let clauses = all.iter().map(|(id, Self(Evidence(why)))| match operation {
            Some(_) => format!("the user's {id} is no longer ready: {why}"),
            None => format!("like the user's {id} does not get ready: {why}"),
        });
        let opening = operation.map(|it| format!("After the {},", it.noun()));
        Text::listing(opening.as_deref().unwrap_or("A new object"), clauses)
    }
}

#[cfg(test)]
mod tests {
    use crate::finding::fixture::{Package, Step, Walk};

    #[test]
    fn only_a_packages_step_is_to_blame() {
        let (mut walk, package) = (Walk::new(), Package::new("configmap/default/a: {}"));
        walk.install(&package).end();
        let unready = vec![(
            "site.example.org/default/blog".into(),
            "Ready is False".into(),
        )];
        let end = |step: Step| {
            step.with_user_state(|it| it.unready = Some(unready.clone()))
                .end()
        };
        assert!(end(walk.user()).raised().is_empty());
        assert_eq!(
            end(walk.upgrade(&package.key("v2"))).raised()[0].message,
            "After the upgrade, the user's site.example.org/default/blog is no longer ready: Ready is False."
        );
    }
}
