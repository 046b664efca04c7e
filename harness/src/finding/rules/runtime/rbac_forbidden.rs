use crate::finding::rules::prelude::*;
use crate::kube::Request;
use crate::kube::rbac::is_allowed;

pub static RULE: Rule = Rule {
    id: "rbac-forbidden",
    severity: Severity::Warning,
    summary: "The API server kept refusing one of the package's ServiceAccounts. The finding names the verb and the resource",
    example: "Version 2 of an operator watches one more kind, and its Role does not. It stays ready, logs `forbidden`, and reconciles nothing.",
    advice: "Add that verb and resource to the account's role, and no more than that, or stop the program from asking.",
    needs_audit_log: true,
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

/// The history has only the refusals of pods that still run. Old pods meet new roles in every upgrade.
fn judge(facts: &Facts) -> Outcome {
    facts.requests.filter(|_| facts.ownership.has_packages())?;
    let now = &facts.after.snapshot;
    let counts = |request: &&Request| {
        facts.is_by_a_package(request) && request.account.iter().any(|id| now.get(id).is_some())
    };
    let refusals = Request::refusals(facts.history.refusals.iter().filter(counts)).into_iter();
    let persistent = refusals.filter(|same| Request::are_persistent(same));
    let found = persistent.filter_map(|same| {
        let last = same.last().filter(|last| !is_allowed(last, now))?;
        let forbidden = Forbidden {
            verb: last.verb.clone(),
            resource: last.resource_name(),
            namespace: last.namespace.clone(),
            times: same.len(),
        };
        Some((last.account.clone()?, forbidden))
    });
    Some(vec![Draft::of(found)])
}

#[derive(Clone, Debug, PartialEq)]
struct Forbidden {
    verb: String,
    resource: String,
    namespace: Option<String>,
    times: usize,
}

impl Violation for Forbidden {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(account, it)| {
            let (verb, resource, times) = (&it.verb, &it.resource, it.times);
            let place = it.namespace.as_ref().map(|it| format!("in {it}"));
            let place = place.as_deref().unwrap_or("across the cluster");
            format!("{account} may not {verb} {resource} {place} ({times} times)")
        });
        Text::listing("The API server kept refusing the package:", clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Step, Walk};

    const APP: &str = "{serviceaccount/default/app: {}, pod/default/app: {}, role/default/app: {rules: [{apiGroups: [''], resources: [configmaps], verbs: ['*']}]},
        rolebinding/default/app: {roleRef: {kind: Role, name: app}, subjects: [{kind: ServiceAccount, name: app}]}}";

    fn refused<'a>(step: Step<'a>, resource: &str, times: usize) -> Step<'a> {
        (0..times).fold(step, |step, _| {
            step.request(Request {
                account: Some("serviceaccount/default/app".into()),
                pod: Some("pod/default/app".into()),
                verb: "list".into(),
                resource: resource.into(),
                namespace: Some("default".into()),
                is_forbidden: true,
                ..Request::default()
            })
        })
    }

    #[test]
    fn refusals_add_up_over_steps() {
        let mut walk = Walk::new();
        refused(walk.install(&Package::new(APP)), "services", 2)
            .end()
            .assert_near_miss(&RULE);
        refused(walk.user(), "services", 1).end().assert_finding(
            &RULE,
            &["serviceaccount/default/app"],
            "The API server kept refusing the package: serviceaccount/default/app may not list services in default (3 times).",
        );
    }

    #[test]
    fn a_role_that_came_late_or_a_pod_that_is_gone_raises_nothing() {
        let app = Package::new(APP);
        refused(Walk::new().install(&app), "configmaps", 5)
            .end()
            .assert_near_miss(&RULE);
        refused(Walk::new().install(&app), "services", 5)
            .remove(&["pod/default/app"])
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn with_no_audit_log_it_is_unknown() {
        let mut walk = Walk::new();
        let review = walk.install(&Package::new(APP)).without_audit_log().end();
        assert!(!review.was_tried(&RULE) && walk.findings.is_unknown(&RULE.id.into()));
    }
}
