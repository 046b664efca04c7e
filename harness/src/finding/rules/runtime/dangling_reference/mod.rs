mod broken_links;
mod dangling;
mod replaced_objects;
#[cfg(test)]
mod tests;

use std::iter::once;

use broken_links::{broken_links, is_lasting};
use dangling::{HARMLESS, HOOK, LEFT_TO_OTHERS, NEVER_WORKED, SIMULATED};
pub use dangling::{TURNED_OFF, WITH_OPTIONS};
use replaced_objects::{lost_to_hooks, made_anew};

use crate::finding::rules::prelude::*;
use crate::kube::links::{Target, links};
use crate::kube::rbac::granted_by;
use crate::kube::with_pods;

pub static RULE: Rule = Rule {
    id: "dangling-reference",
    severity: Severity::Error,
    summary: "After a step, an object of the package points at nothing: a Service, a probe, an Ingress, a route or a \
              monitor at no pod, Service or port; a pod at a missing or re-created ConfigMap, Secret, key or ServiceAccount; \
              an address at none of the package's Services; a binding at a missing role or account",
    example: "Version 2 takes a label off its pods that the Service still selects on. Everything is ready, and no request arrives.",
    advice: "Change both ends together: render the name, key, port or labels from one helper.",
    cases: &[
        HOOK,
        NEVER_WORKED,
        LEFT_TO_OTHERS,
        HARMLESS,
        SIMULATED,
        WITH_OPTIONS,
        TURNED_OFF,
    ],
    follows_from: &["data-deleted"],
    on_routes: &[RouteAdvice {
        via: Via::ArgoCd,
        cases: &[Some(&dangling::HOOK)],
        advice: "Argo CD runs install hooks at every sync too, and makes them anew, which voids the tokens of a \
                     ServiceAccount. Keep what the package's pods use an ordinary object, and give a hook a copy of its own \
                     under another name.",
    }],
    judge: Judge::Step(judge),
    resolution: Resolution::Step {
        when: "what it points at is there",
        recheck,
    },
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    let step = facts.step_of(Operation::Install).or(facts.redeploy());
    let (step, now) = (step.filter(|it| it.is_done)?, &facts.after.snapshot);
    let granted = granted_by(&step.declared.manifests, now);
    let objects = facts.after.items.values().filter_map(|item| item.object());
    let own = objects.filter(|it| facts.owns(&it.id) && is_lasting(it, now));
    let mut found = Vec::from_iter(own.flat_map(|it| broken_links(facts, step, it, &granted)));
    let mut lost = lost_to_hooks(facts, step);
    // A link that it broke has said so already.
    lost.retain(|(_, (id, _))| !found.iter().any(|(_, (_, it))| it.points_at(id)));
    found.extend([made_anew(facts), lost].concat());
    let draft = |case| {
        let of_case = found.iter().filter(|(its, _)| *its == case);
        let draft = Draft::within(step.operation, distinct(of_case.map(|it| it.1.clone())));
        let referrers = draft.subjects.iter().flat_map(|id| facts.after.object(id));
        let links = referrers.flat_map(|it| links(it));
        let targets = links.filter_map(|link| link.target.id().cloned());
        let gone = targets.filter(|id| facts.after.object(id).is_none_or(|it| it.is_hook()));
        let affected = Vec::from_iter(gone.chain(with_pods(&draft.subjects, now)));
        draft.in_case(case).affecting(affected)
    };
    let cases = once(None).chain(RULE.cases.iter().map(Some));
    Some(cases.map(draft).collect())
}

/// A pod that outlived its ServiceAccount has no link that could be seen to heal.
fn recheck(facts: &Facts, open: &Draft) -> Draft {
    let targets = Vec::from_iter(open.related());
    let is_whole = |object: &Object, now: &Snapshot| {
        // Most addresses are of hosts outside the cluster.
        let is_outside =
            |it: &Target| matches!(it, Target::Address(id, _) if !targets.contains(&id));
        let mut all = links(object).into_iter().map(|it| it.target);
        all.all(|it| is_outside(&it) || it.exists(object, now))
    };
    let has_healed =
        |(old, new)| !is_whole(old, &facts.before.snapshot) && is_whole(new, &facts.after.snapshot);
    let remaining = open.only(|id| !facts.both(id).is_some_and(has_healed));
    remaining.unwrap_or_else(|| open.clone())
}
