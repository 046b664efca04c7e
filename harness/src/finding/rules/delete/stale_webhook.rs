use std::sync::Arc;

use super::leftovers::Made;
use crate::finding::rules::prelude::*;
use crate::kube::backends::{KINDS_WITH_WEBHOOKS, Unanswered, missing_webhook_backends};

pub static RULE: Rule = Rule {
    id: "stale-webhook",
    severity: Severity::Error,
    summary: "After a delete, a webhook configuration or a CRD's conversion points at a missing Service",
    example: "An operator registers its ValidatingWebhookConfiguration when it starts, so `helm uninstall` leaves it. \
              With nothing to answer it, the API server refuses every request that it matches.",
    advice: "Ship the webhook configuration as an ordinary object of the package, or remove it in a pre-delete hook. \
             For a CRD that stays, rewrite all objects in one version and stop serving the others; only then is it safe \
             to set its conversion strategy to None.",
    preventable_by: Prevention::delete_hooks(&["delete", "deletecollection", "patch", "update"]),
    judge: Judge::Step(judge),
    resolution: Resolution::Step {
        when: "the object is deleted, or no longer points at a missing Service",
        recheck: |facts, open| {
            let objects = open.subjects.iter().filter_map(|id| facts.after.object(id));
            draft(facts, objects)
        },
    },
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    facts.deleted()?;
    let (now, at_first) = (&facts.after.snapshot, &facts.baseline.snapshot);
    let objects = KINDS_WITH_WEBHOOKS.iter().flat_map(|kind| now.all(kind));
    let stale = objects.filter(|object| {
        let mut missing = missing_webhook_backends(object, now).into_iter();
        // A prerequisite may register a webhook that waits for the package.
        let was_waiting =
            |service: &Id| at_first.get(&object.id).is_some() && at_first.get(service).is_none();
        missing.any(|(it, _)| facts.owns(&it) && !was_waiting(&it) || facts.owns(&object.id))
    });
    Some(vec![draft(facts, stale)])
}

/// A finding on those of the `objects` that call a missing Service.
fn draft<'a>(facts: &Facts, objects: impl Iterator<Item = &'a Arc<Object>>) -> Draft {
    let found = objects.filter_map(|it| {
        let missing = Evidence(missing_webhook_backends(it, &facts.after.snapshot));
        let made = Made::of(&it.id, facts);
        (!missing.0.is_empty()).then(|| (it.id.clone(), Stale { missing, made }))
    });
    Draft::of(found).indivisible()
}

#[derive(Clone, Debug, PartialEq)]
struct Stale {
    /// Each Service, with the effect of its being missing.
    missing: Evidence<Vec<(Id, Unanswered)>>,
    made: Made,
}

impl Violation for Stale {
    fn word(all: &[(Id, Self)], _: &()) -> Text {
        let (ids, point) = (listed(ids(all), 4), by_count(all.len(), "points", "point"));
        let message = format!("After the delete, {ids} still {point} at a missing Service.");
        let evidence = all.iter().flat_map(|(id, it)| {
            let (caller, missing) = (it.made.describe(id), it.missing.0.iter());
            missing.map(move |(to, call)| {
                let so = effect(*call);
                format!("{caller}, calls {to}, which is missing; {so}")
            })
        });
        Text::new(message, evidence)
    }
}

fn effect(call: Unanswered) -> &'static str {
    match call {
        Unanswered::NotConverted => "its objects cannot be converted between versions",
        Unanswered::Ignored => "each request that it matches is slowed and goes unchecked",
        Unanswered::Refused => "it fails closed, so each request that it matches is refused",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const SERVICE: &str = "service/default/guard: {}\n";
    const WEBHOOKS: &str = "
mutatingwebhookconfiguration/open:
  webhooks: [{failurePolicy: Ignore, clientConfig: {service: {namespace: default, name: guard}}}]
validatingwebhookconfiguration/closed:
  webhooks: [{clientConfig: {service: {namespace: default, name: guard}}}]";

    #[test]
    fn webhooks_outlive_their_service_until_they_go_or_it_returns() {
        let (mut walk, app) = (Walk::new(), Package::new(SERVICE));
        walk.install(&app).write("operator", WEBHOOKS).end();
        let review = walk.delete(&app).end();
        let finding = review.assert_raises(&[RULE.id]).assert_finding(
            &RULE,
            &["validatingwebhookconfiguration/closed", "mutatingwebhookconfiguration/open"],
            "After the delete, validatingwebhookconfiguration/closed and mutatingwebhookconfiguration/open \
             still point at a missing Service.",
        );
        assert_eq!(finding.severity, Severity::Error);
        assert_eq!(
            finding.evidence,
            [
                "validatingwebhookconfiguration/closed, made by operator in the step \"install\", calls \
                 service/default/guard, which is missing; it fails closed, so each request that it matches is refused",
                "mutatingwebhookconfiguration/open, made by operator in the step \"install\", calls \
                 service/default/guard, which is missing; each request that it matches is slowed and goes unchecked"
            ]
        );
        walk.user().remove(&["validatingwebhookconfiguration/closed"]).end().assert_remains(
            &["mutatingwebhookconfiguration/open"],
            "After the delete, mutatingwebhookconfiguration/open still points at a missing Service. \
             Later steps resolved 1 other subject.",
        );
        walk.install(&app).end().assert_resolves(&[1]);
    }

    #[test]
    fn a_crd_that_stays_keeps_its_conversion_webhook() {
        let crd = "crd/gears.example.org:
            {spec: {conversion: {webhook: {clientConfig: {service: {namespace: default, name: guard}}}}}}";
        let (mut walk, app) = (Walk::new(), Package::new(&[SERVICE, crd].concat()));
        walk.install(&app).end();
        let review = walk.delete(&app).end();
        let finding = review
            .assert_raises(&[RULE.id, "kept-on-purpose"])
            .assert_finding(
                &RULE,
                &["crd/gears.example.org"],
                "After the delete, crd/gears.example.org still points at a missing Service.",
            );
        assert!(finding.evidence[0].ends_with("its objects cannot be converted between versions"));
    }

    #[test]
    fn webhooks_that_go_with_their_service_raise_nothing() {
        let (mut walk, app) = (Walk::new(), Package::new(&[SERVICE, WEBHOOKS].concat()));
        walk.install(&app).end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }

    #[test]
    fn the_users_own_stale_webhooks_are_not_the_packages() {
        let (mut walk, app) = (Walk::new(), Package::new("{}"));
        walk.install(&app).end();
        walk.user().write("kubectl", WEBHOOKS).end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }

    #[test]
    fn a_prerequisites_webhook_that_waited_for_the_package_is_as_it_was() {
        let (mut walk, app) = (Walk::new(), Package::new(SERVICE));
        walk.user().write("helm", WEBHOOKS).end();
        walk.end_setup();
        walk.install(&app).end();
        walk.delete(&app).end().assert_near_miss(&RULE);
    }
}
