use super::leftovers::Made;
use crate::finding::rules::prelude::*;
use crate::kube::backends::missing_api_backend;

pub static RULE: Rule = Rule {
    id: "stale-apiservice",
    severity: Severity::Error,
    summary: "After a delete, an APIService points at a missing Service",
    example: "A metrics adapter creates its APIService in a post-install hook, so `helm uninstall` leaves it. From \
              then on, every namespace that is deleted stays Terminating.",
    advice: "Ship the APIService as an ordinary object of the package, or remove it in a pre-delete hook.",
    preventable_by: Prevention::delete_hooks(&["delete", "deletecollection"]),
    judge: Judge::Step(judge),
    resolution: Resolution::Step {
        when: "the object is deleted, or no longer points at a missing Service",
        recheck,
    },
    ..Rule::DEFAULTS
};

/// Each APIService has a finding of its own.
fn judge(facts: &Facts) -> Outcome {
    facts.deleted()?;
    let apis = facts.after.snapshot.all("apiservice");
    let found = apis.filter_map(|it| stale(facts, &it.id));
    let own = found.filter(|(id, it)| facts.owns(&it.service) || facts.owns(id));
    Some(own.map(|it| Draft::of([it])).collect())
}

fn recheck(facts: &Facts, open: &Draft) -> Draft {
    Draft::of(open.subjects.iter().filter_map(|id| stale(facts, id)))
}

fn stale(facts: &Facts, id: &Id) -> Option<(Id, Stale)> {
    let now = &facts.after.snapshot;
    let (service, made) = (missing_api_backend(now.get(id)?, now)?, Made::of(id, facts));
    Some((id.clone(), Stale { service, made }))
}

#[derive(Clone, Debug, PartialEq)]
struct Stale {
    service: Id,
    made: Made,
}

impl Violation for Stale {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let (id, Self { service, made }) = &all[0];
        let message = format!(
            "After the delete, {id} still points at {service}, which is missing. While it \
             stays, discovery fails and no namespace can be deleted."
        );
        Text::new(message, [made.describe(id)])
    }

    fn related(&self) -> Option<&Id> {
        Some(&self.service)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const SERVICE: &str = "service/default/metrics: {}\n";
    const API: &str =
        "apiservice/v1.example.org: {spec: {service: {namespace: default, name: metrics}}}";

    #[test]
    fn an_apiservice_outlives_its_service_until_it_goes() {
        let (mut walk, app) = (Walk::new(), Package::new(SERVICE));
        walk.install(&app).write("operator", API).end();
        let review = walk.delete(&app).end();
        let finding = review.assert_raises(&[RULE.id]).assert_finding(
            &RULE,
            &["apiservice/v1.example.org"],
            "After the delete, apiservice/v1.example.org still points at service/default/metrics, which is \
             missing. While it stays, discovery fails and no namespace can be deleted.",
        );
        assert_eq!(finding.severity, Severity::Error);
        assert_eq!(
            finding.evidence,
            ["apiservice/v1.example.org, made by operator in the step \"install\""]
        );
        walk.user().end().assert_resolves(&[]);
        walk.user()
            .remove(&["apiservice/v1.example.org"])
            .end()
            .assert_resolves(&[1]);
    }

    #[test]
    fn an_apiservice_that_goes_with_its_service_raises_nothing() {
        let (mut walk, app) = (Walk::new(), Package::new(&[SERVICE, API].concat()));
        walk.install(&app).end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }
}
