//! After a delete, any other object remains.

use super::draft::{Resolution, Restate};
use super::facts::Remnant;
use super::{Draft, Facts, Outcome, by_count};
use crate::model::{Id, Severity, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let (mut tests, mut hooks, mut others) = (Vec::new(), Vec::new(), Vec::new());
    for id in facts.remnants(Remnant::Object)? {
        let planned = declared.hooks.iter().filter(|hook| hook.id == id);
        let mut phases: Vec<String> = planned.map(|hook| hook.phase.to_string()).collect();
        let annotated = facts
            .after
            .object(&id)
            .and_then(|o| o.annotation("helm.sh/hook"));
        let annotated = annotated.into_iter().flat_map(|list| list.split(','));
        phases.extend(annotated.map(|phase| phase.trim().to_lowercase()));
        match &phases[..] {
            [] => others.push(id),
            _ if phases.iter().all(|phase| phase.starts_with("test")) => tests.push(id),
            _ => hooks.push(id),
        }
    }
    let groups: [(Vec<Id>, Restate); 3] =
        [(hooks, of_hooks), (others, of_package), (tests, of_tests)];
    let groups = groups.into_iter().filter(|(ids, _)| !ids.is_empty());
    Some(groups.map(|(ids, draft)| draft(facts, ids)).collect())
}

fn of_hooks(facts: &Facts, subjects: Vec<Id>) -> Draft {
    let advice = "An uninstall does not remove hook objects. Give them `helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded`.";
    draft(facts, subjects, "the package's hooks", advice, of_hooks)
}

fn of_package(facts: &Facts, subjects: Vec<Id>) -> Draft {
    let advice = "Give what is made at run time an owner reference to an object of the package, or remove it in a delete hook.";
    draft(facts, subjects, "the package", advice, of_package)
}

/// Only who runs the tests gets these.
fn of_tests(facts: &Facts, subjects: Vec<Id>) -> Draft {
    let advice = "Helm keeps a test's objects, so that `helm test --logs` can read them. To remove them once the test has \
                  passed, give them `helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded`.";
    Draft {
        severity: Some(Severity::Note),
        ..draft(facts, subjects, "the package's tests", advice, of_tests)
    }
}

fn draft(
    facts: &Facts,
    subjects: Vec<Id>,
    whose: &str,
    advice: &'static str,
    restate: Restate,
) -> Draft {
    Draft {
        message: format!(
            "After the delete, {} of {whose} {}: {}.",
            counted(subjects.len(), "object"),
            by_count(subjects.len(), "remains", "remain"),
            listed(&subjects, 5)
        ),
        evidence: subjects.iter().map(|id| facts.traced(id)).collect(),
        subjects,
        advice,
        severity: None,
        resolution: Resolution::SubjectsGone(restate),
    }
}
