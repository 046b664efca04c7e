use crate::finding::DataCheck;
use crate::finding::rules::prelude::*;
use crate::kube::error_lines;
use crate::wording::shortened;

pub static RULE: Rule = Rule {
    id: "data-lost",
    severity: Severity::Error,
    summary: "The command that reads the user's data back passed before a step, and fails after it",
    example: "Version 2 of a database's chart moves the data folder. An empty database starts on the same claim, and every pod is ready.",
    advice: "Keep the data on a claim, and have the new version read it where the old one wrote it, with the same login. If it \
             must move, migrate it in an init container, or refuse to start.",
    cases: &[GOING_BACK],
    follows_from: &[
        "data-deleted",
        "data-stranded",
        "delete-removes-data",
        "reinstall-meets-old-data",
    ],
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

const GOING_BACK: Case = Case::warning(
    "a rollback or a reinstall",
    "Keep the claim, and the Secret that opens it, in a form that the earlier version can read. If that cannot be, have \
     the guide tell users to take a backup first.",
);

fn judge(facts: &Facts) -> Outcome {
    let DataCheck::Fails(seen) = facts.user_state.data.as_ref()? else {
        return Some(Vec::new());
    };
    let operation = facts.package.map_or(Operation::Run, |it| it.operation);
    let case = matches!(operation, Operation::Rollback | Operation::Install).then_some(&GOING_BACK);
    let lost = subjects(facts)
        .into_iter()
        .map(|id| (id, Lost(Evidence(seen.clone()))));
    let draft = Draft::within(operation, lost);
    Some(vec![draft.in_case(case).indivisible()])
}

/// The claims that may have held it, or else the release.
fn subjects(facts: &Facts) -> Vec<Id> {
    let all = facts.before.ids().chain(facts.after.ids());
    let is_at_hand = |id: &&Id| match facts.package {
        Some(_) => facts.owns(id) || facts.ownership.owner(id).is_none(),
        None => true,
    };
    let claims = all
        .filter(|id| id.kind() == "persistentvolumeclaim")
        .filter(is_at_hand);
    let mut subjects = distinct(claims.cloned());
    if subjects.is_empty() {
        let installation = facts.package.map(|it| &it.declared.installation);
        subjects.push(installation.map_or("release/*".into(), |it| {
            Id::new("release", Some(&it.namespace), &it.release)
        }));
    }
    subjects
}

#[derive(Clone, Debug, PartialEq)]
struct Lost(Evidence<String>);

impl Violation<Operation> for Lost {
    fn word(all: &[(Id, Self)], operation: &Operation) -> Text {
        let Self(Evidence(seen)) = &all[0].1;
        let step = match operation {
            Operation::Install => "reinstall",
            Operation::Restart => "restart",
            other => other.noun(),
        };
        // The last line is often only a wrapper's, such as that of `kubectl exec`.
        let error = error_lines(seen)
            .first()
            .map(|it| it.0)
            .or(seen.lines().next());
        let error = shortened(error.unwrap_or_default());
        let message = format!(
            "After the {step}, the user's data cannot be read back: {}.",
            error.trim_end_matches('.')
        );
        Text::new(message, seen.lines().map(str::to_owned))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    fn after(operation: Operation, check: DataCheck) -> Option<(Severity, Vec<Id>, String)> {
        let (mut walk, package) = (
            Walk::new(),
            Package::new("persistentvolumeclaim/default/db: {}"),
        );
        walk.install(&package).end();
        let step = walk.step(operation, &package);
        let review = step.with_user_state(|it| it.data = Some(check)).end();
        assert!(review.was_tried(&RULE));
        let found = review.raised_by(RULE.id)?;
        Some((
            found.severity,
            found.subjects.clone(),
            found.message.clone(),
        ))
    }

    #[test]
    fn it_quotes_the_commands_own_error() {
        let seen = "exit 1: ERROR: no table t\ncommand terminated with exit code 1";
        let fails = || DataCheck::Fails(seen.into());
        assert_eq!(
            after(Operation::Upgrade, fails()).unwrap(),
            (
                Severity::Error,
                vec!["persistentvolumeclaim/default/db".into()],
                "After the upgrade, the user's data cannot be read back: exit 1: ERROR: no table t.".into()
            )
        );
        assert_eq!(
            after(Operation::Rollback, fails()).unwrap().0,
            Severity::Warning
        );
        assert_eq!(after(Operation::Upgrade, DataCheck::Holds), None);
    }
}
