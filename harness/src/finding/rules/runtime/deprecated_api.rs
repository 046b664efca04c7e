use indexmap::IndexMap;

use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Rule};
use crate::kube::Request;
use crate::record::Severity;

pub static RULE: Rule = Rule {
    id: "deprecated-api",
    severity: Severity::Warning,
    summary: "The package or its pods used an API that a later Kubernetes removes. The finding names that version",
    example: "A chart has a FlowSchema in `flowcontrol.apiserver.k8s.io/v1beta3`. It works on 1.31, and on 1.32 it can be neither installed nor upgraded.",
    advice: "Move to the API version that replaces it, in a release that users can take before they upgrade Kubernetes.",
    needs_audit_log: true,
    judge,
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let requests = facts
        .requests
        .filter(|_| facts.package.is_some() || facts.ownership.has_packages())?;
    let mut faults = IndexMap::new();
    for request in requests {
        let Some(version) = &request.removed_in else {
            continue;
        };
        let Request {
            group, resource, ..
        } = request;
        let api = kube::core::GroupVersion::gv(group, &request.version).api_version();
        // An upgrade deletes through the old version's API what the new version no longer has.
        let declared = request.id(&facts.after.snapshot).filter(|id| {
            facts
                .package
                .and_then(|step| step.declared.manifests.get(id))
                .is_some_and(|it| it.body["apiVersion"] == api)
        });
        let is_running = facts.is_by_a_package(request)
            && (request.may_be_repeated(&facts.after.snapshot) || !was_running(facts, request));
        if let Some(id) = request
            .account
            .clone()
            .filter(|_| is_running)
            .or(declared.filter(|_| request.account.is_none()))
        {
            let clause =
                format!("{id} uses {resource} in {api}, which Kubernetes {version} removes");
            faults.insert(clause, id);
        }
    }
    Some(vec![Draft::listing(
        "The package's",
        faults
            .into_iter()
            .map(|(clause, id)| (id, clause))
            .collect(),
    )])
}

/// A pod that the step replaced was the older version's.
fn was_running(facts: &Facts, request: &Request) -> bool {
    request
        .pod
        .as_ref()
        .is_some_and(|pod| facts.before.object(pod).is_some())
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
