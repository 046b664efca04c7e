use kube::core::GroupVersion;

use crate::finding::rules::prelude::*;
use crate::kube::Request;

pub static RULE: Rule = Rule {
    id: "deprecated-api",
    severity: Severity::Warning,
    summary: "The package or its pods used an API that a later Kubernetes removes. The finding names that version",
    example: "A chart has a FlowSchema in `flowcontrol.apiserver.k8s.io/v1beta3`. It works on 1.31, and on 1.32 it can be neither installed nor upgraded.",
    advice: "Move to the API version that replaces it, in a release that users can take before they upgrade Kubernetes.",
    needs_audit_log: true,
    judge: Judge::Step(judge),
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    (facts.package.is_some() || facts.ownership.has_packages()).then_some(())?;
    let found = facts.requests?.iter().filter_map(|request| {
        let deprecated = Deprecated {
            removed_in: request.removed_in.clone()?,
            api: GroupVersion::gv(&request.group, &request.version).api_version(),
            resource: request.resource.clone(),
        };
        Some((user(facts, request, &deprecated.api)?, deprecated))
    });
    Some(vec![Draft::of(distinct(found))])
}

/// The package's account or manifest that is behind the request.
fn user(facts: &Facts, request: &Request, api: &str) -> Option<Id> {
    let now = &facts.after.snapshot;
    if let Some(account) = &request.account {
        // A pod that the step replaced was the older version's.
        let was_there = |pod| facts.before.object(pod).is_some();
        let is_current = request.may_be_repeated(now) || !request.pod.iter().any(was_there);
        return (is_current && facts.is_by_a_package(request)).then(|| account.clone());
    }
    // An upgrade deletes through the old version's API what the new version no longer has.
    let manifest = facts.package?.declared.manifests.get(&request.id(now)?)?;
    (manifest.body["apiVersion"] == api).then(|| manifest.id.clone())
}

#[derive(Clone, Debug, PartialEq)]
struct Deprecated {
    resource: String,
    api: String,
    removed_in: String,
}

impl Violation for Deprecated {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let clauses = all.iter().map(|(id, it)| {
            let (resource, api, version) = (&it.resource, &it.api, &it.removed_in);
            format!("{id} uses {resource} in {api}, which Kubernetes {version} removes")
        });
        Text::listing("The package's", clauses)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Review, Walk};

    fn install(account: Option<&str>, name: &str, removed_in: Option<&str>) -> Review {
        let app =
            Package::new("{serviceaccount/default/app: {}, flowschema/app: {apiVersion: v1beta3}}");
        Walk::new()
            .install(&app)
            .request(Request {
                account: account.map(Into::into),
                version: "v1beta3".into(),
                resource: "flowschemas".into(),
                name: name.into(),
                removed_in: removed_in.map(Into::into),
                ..Request::default()
            })
            .end()
    }

    #[test]
    fn a_manifest_or_an_account_uses_it() {
        for (account, name, subject) in [
            (None, "app", "flowschema/app"),
            (
                Some("serviceaccount/default/app"),
                "",
                "serviceaccount/default/app",
            ),
        ] {
            let words = format!(
                "The package's {subject} uses flowschemas in v1beta3, which Kubernetes 1.32 removes."
            );
            install(account, name, Some("1.32")).assert_finding(&RULE, &[subject], &words);
        }
    }

    #[test]
    fn an_api_that_stays_or_another_client_raises_nothing() {
        install(None, "app", None).assert_near_miss(&RULE);
        install(None, "other", Some("1.32")).assert_near_miss(&RULE);
        install(
            Some("serviceaccount/kube-system/collector"),
            "app",
            Some("1.32"),
        )
        .assert_near_miss(&RULE);
    }
}
