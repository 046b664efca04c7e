use crate::finding::Facts;
use crate::finding::leftovers::{Category, leftovers};
use crate::finding::rule::{Case, DELETE_HOOKS, Draft, Outcome, Resolution, Rule, by_count};
use crate::model::{Id, Severity, counted, listed};

pub static RULE: Rule = Rule {
    id: "leftover-object",
    severity: Severity::Warning,
    summary: "After a delete, an object of the package or of its hooks remains, and no other rule covers it",
    example: "An operator writes its certificate to a Secret with no owner reference. The Secret is in no manifest, \
              so the uninstall leaves it.",
    advice: "Give what is made at run time an owner reference to an object of the package, or remove it in a delete hook.",
    cases: &[HOOKS, TESTS],
    preventable_by: DELETE_HOOKS,
    covers_failed_deletes: true,
    judge,
    resolution: Resolution::Step {
        when: "it is gone",
        recheck: |facts, open| draft(facts, &facts.still_present(&open.subjects), open.case),
    },
    ..Rule::DEFAULTS
};

const HOOKS: Case = Case {
    name: "the package's hooks",
    severity: Severity::Warning,
    advice: "An uninstall does not remove hook objects. Give them \
             `helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded`.",
};

/// Only users who run the tests get these objects.
const TESTS: Case = Case {
    name: "the package's tests",
    severity: Severity::Note,
    advice: "Helm keeps a test's objects, so that `helm test --logs` can read them. To remove them once the test has \
             passed, give them `helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded`.",
};

fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let (mut tests, mut hooks, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for id in leftovers(facts, Category::Other)? {
        let planned = declared.hooks.iter().filter(|hook| hook.id == id);
        let mut phases: Vec<String> = planned.map(|hook| hook.phase.to_string()).collect();
        let object = facts.after.object(&id);
        if let Some(list) = object.and_then(|object| object.annotation("helm.sh/hook")) {
            phases.extend(list.split(',').map(|phase| phase.trim().to_lowercase()));
        }
        match &phases[..] {
            [] => others.push(id),
            _ if phases.iter().all(|phase| phase.starts_with("test")) => tests.push(id),
            _ => hooks.push(id),
        }
    }
    Some(vec![
        draft(facts, &hooks, Some(&HOOKS)),
        draft(facts, &others, None),
        draft(facts, &tests, Some(&TESTS)),
    ])
}

fn draft(facts: &Facts, subjects: &[Id], case: Option<&'static Case>) -> Draft {
    let message = format!(
        "After the delete, {} of {} {}: {}.",
        counted(subjects.len(), "object"),
        case.map_or("the package", |case| case.name),
        by_count(subjects.len(), "remains", "remain"),
        listed(subjects, 5)
    );
    let evidence = subjects.iter().map(|id| facts.with_origin(id));
    Draft {
        case,
        ..Draft::new(subjects, message, evidence)
    }
}
