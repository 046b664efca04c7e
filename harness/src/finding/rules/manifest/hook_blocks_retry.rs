use regex::regex;

use crate::finding::rules::prelude::*;

/// A Job that goes by itself within so many seconds is gone before people try again.
const SHORT_TTL: i64 = 300;

pub static RULE: Rule = Rule {
    id: "hook-blocks-retry",
    severity: Severity::Warning,
    summary: "After one failure, a hook's delete policy leaves it in the way of the next try",
    example: "A migration Job has only the policy `hook-succeeded`. It fails once and stays, and from then on every upgrade meets it, \
              until someone deletes it. Helm 3 says that it exists already, and Helm 4 cannot run or change it.",
    advice: "Add `before-hook-creation` to `helm.sh/hook-delete-policy`. A Job that failed then stays for its logs until the next try.",
    cases: &[AFTER_DELETE],
    judge: Judge::Manifests(judge),
    ..Rule::DEFAULTS
};

const AFTER_DELETE: Case = Case::note(
    "a hook that runs only after the delete",
    "It is in the way only when the release is installed and deleted again. Add `before-hook-creation` to its policy.",
);

fn judge(version: &Version) -> Outcome {
    let (mut found, mut after_delete) = (Vec::new(), Vec::new());
    let variation = version.declared.variation.as_ref();
    for object in version
        .declared
        .manifests
        .values()
        .filter(|it| !it.is_test())
    {
        // Only what runs can fail. Other kinds are applied over what is there, or hold data.
        let Some(hook) = object
            .hook()
            .filter(|_| matches!(object.id.kind(), "job" | "pod"))
        else {
            continue;
        };
        let is_deleted = hook.delete_before
            || hook.delete_on_success && hook.delete_on_failure
            || (object.spec()["ttlSecondsAfterFinished"].as_i64())
                .is_some_and(|it| it <= SHORT_TTL);
        let is_generated = variation.is_some_and(|it| it.generated_hooks.contains(&object.id));
        if !is_deleted && !is_generated && !may_be_renamed(object) && !hook.phases.is_empty() {
            let list = match hook.phases[..] {
                [HookPhase::PostDelete] => &mut after_delete,
                _ => &mut found,
            };
            let has_failed = !hook.delete_on_failure;
            list.push((object.id.clone(), Stays { has_failed }));
        }
    }
    Some(vec![
        Draft::of(found),
        Draft::of(after_delete).in_case(&AFTER_DELETE),
    ])
}

/// A render is always of revision 1, so a 1 in the name may be that. Many digits may be a time.
fn may_be_renamed(hook: &Object) -> bool {
    hook.metadata()["name"].is_null() || regex!(r"\D0*1$|-1-|\d{8}").is_match(hook.name())
}

#[derive(Clone, Debug, PartialEq)]
struct Stays {
    has_failed: bool,
}

impl Violation for Stays {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, it)| {
            let outcome = if it.has_failed { "failed" } else { "succeeded" };
            format!("{id} stays once it has {outcome}, and its delete policy lacks `before-hook-creation`")
        });
        Text::listing("The next try cannot run a hook again:", clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    fn job(name: &str, policy: &str, spec: &str) -> Package {
        Package::new(&format!(
            "job/default/{name}: {{metadata: {{name: {name}, annotations: {{helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: '{policy}'}}}}, spec: {{{spec}}}}}"
        ))
    }

    fn install(package: Package) -> Review {
        Walk::new().install(&package).end()
    }

    #[test]
    fn a_job_that_stays_after_either_outcome_is_in_the_way() {
        for (policy, outcome) in [("hook-succeeded", "failed"), ("hook-failed", "succeeded")] {
            let words = format!(
                "The next try cannot run a hook again: job/default/migrate stays once it has {outcome}, and its delete policy lacks `before-hook-creation`."
            );
            install(job("migrate", policy, "")).assert_finding(
                &RULE,
                &["job/default/migrate"],
                &words,
            );
        }
    }

    #[test]
    fn one_that_goes_or_gets_a_new_name_is_not() {
        let random = |it: &mut crate::manifest::Variation| {
            it.generated_hooks
                .extend(["job/default/migrate-xkq".into()])
        };
        for package in [
            job("migrate", "hook-succeeded, before-hook-creation", ""),
            job("migrate", "hook-succeeded,hook-failed", ""),
            job("migrate", "hook-succeeded", "ttlSecondsAfterFinished: 0"),
            job("migrate-1", "hook-succeeded", ""),
            job("migrate-xkq", "hook-succeeded", "").rendering(random),
        ] {
            install(package).assert_near_miss(&RULE);
        }
    }
}
