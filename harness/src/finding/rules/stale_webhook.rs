use std::sync::Arc;

use crate::finding::Facts;
use crate::finding::references::{KINDS_WITH_WEBHOOKS, missing_webhook_backends};
use crate::finding::rule::{DELETE_HOOKS, Draft, Outcome, Resolution, Rule, by_count};
use crate::model::{Id, Object, Severity, listed};

pub static RULE: Rule = Rule {
    id: "stale-webhook",
    severity: Severity::Error,
    summary: "After a delete, a webhook configuration or a CRD's conversion points at a Service that is gone",
    example: "An operator registers its ValidatingWebhookConfiguration when it starts, so `helm uninstall` leaves it. \
              With nothing to answer it, the API server refuses every request that it matches.",
    advice: "Ship the webhook configuration as an ordinary object of the package, or remove it in a pre-delete hook. \
             For a CRD that stays, set its conversion strategy to None first.",
    preventable_by: DELETE_HOOKS,
    judge,
    resolution: Resolution::Step {
        when: "the object is gone, or no longer points at a missing Service",
        recheck: |facts, open| {
            draft(
                facts,
                open.subjects.iter().filter_map(|id| facts.after.object(id)),
            )
        },
    },
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let snapshot = &facts.after.snapshot;
    let is_ours = |id: &Id| facts.ownership.belongs(id, &declared.installation);
    let objects = KINDS_WITH_WEBHOOKS.iter().flat_map(|k| snapshot.all(k));
    let stale = objects.filter(|object| {
        let mut missing = missing_webhook_backends(object, snapshot).into_iter();
        missing.any(|(service, _)| is_ours(&service) || is_ours(&object.id))
    });
    Some(vec![draft(facts, stale)])
}

/// A finding on those of the `objects` that call a missing Service.
fn draft<'a>(facts: &Facts, objects: impl Iterator<Item = &'a Arc<Object>>) -> Draft {
    let (mut subjects, mut evidence) = (Vec::new(), Vec::new());
    for object in objects {
        let missing = missing_webhook_backends(object, &facts.after.snapshot);
        subjects.extend((!missing.is_empty()).then_some(&object.id));
        for (service, effect) in missing {
            let caller = facts.with_origin(&object.id);
            evidence.push(format!(
                "{caller}, calls {service}, which is gone; {effect}"
            ));
        }
    }
    let message = format!(
        "After the delete, {} still {} at a Service that is gone.",
        listed(&subjects, 4),
        by_count(subjects.len(), "points", "point")
    );
    Draft::new(subjects, message, evidence)
}
