mod broken_links;
mod replaced_objects;
#[cfg(test)]
mod tests;

use broken_links::{broken_links, is_lasting};
use replaced_objects::{lost_to_hooks, made_anew};

use crate::finding::Facts;
use crate::finding::draft::{Draft, Fault};
use crate::finding::rule::{Case, Outcome, Resolution, Rule};
use crate::kube::links::links;
use crate::kube::pod::workloads::with_pods;
use crate::kube::rbac::granted_by;
use crate::kube::{Id, Object, Snapshot};
use crate::record::{Operation, Severity};

pub static RULE: Rule = Rule {
    id: "dangling-reference",
    severity: Severity::Error,
    summary: "After a step, an object of the package points at nothing: a Service at no pod, a pod at a missing or re-created \
              ConfigMap, Secret or ServiceAccount, a binding at a missing role or account",
    example: "Version 2 takes a label off its pods that the Service still selects on. Everything is ready, and no request arrives.",
    advice: "Change both ends together: render the name, key, port or labels from one helper.",
    cases: &[HOOK, NEVER_WORKED, LEFT_TO_OTHERS, HARMLESS, SIMULATED],
    follows_from: &["data-deleted"],
    judge,
    resolution: Resolution::Step {
        when: "what it points at is there",
        recheck,
    },
    ..Rule::DEFAULTS
};

const HOOK: Case = Case {
    name: "an object that a hook deletes or makes anew",
    severity: Severity::Error,
    advice: "Keep what the package's pods use an ordinary object, and give a hook a copy of its own under another name. Helm \
             deletes an object that becomes a hook, and makes a hook anew on each run, which voids the tokens of a ServiceAccount.",
};

const NEVER_WORKED: Case = Case {
    name: "a reference that never pointed at anything",
    severity: Severity::Warning,
    advice: "Correct the name or the labels, or render the object only when its target is rendered. If users supply the \
             target, apply it in the walk, as `audit --objects` does.",
};

const LEFT_TO_OTHERS: Case = Case {
    name: "a Service in a package that runs no pods, or a binding's account that none of its pods lacks",
    severity: Severity::Note,
    advice: "It seems to be for another package or for users to make. Say so in the install guide.",
};

const HARMLESS: Case = Case {
    name: "a ConfigMap or Secret that was made anew with the same data",
    severity: Severity::Note,
    advice: "Only a pod that starts in that moment has to wait. It would not, if this were an ordinary object and no hook.",
};

const SIMULATED: Case = Case {
    name: "what a hook or controller might have made, had it run",
    severity: Severity::Note,
    advice: "No container ran here. Walk it with `--provider kind` to know whether the target is made at run time.",
};

type Found = (Option<&'static Case>, Fault);

fn judge(facts: &Facts) -> Outcome {
    let step = facts.package.filter(|it| {
        it.is_done && (it.operation == Operation::Install || facts.redeploy().is_some())
    })?;
    let granted = granted_by(&step.declared.manifests, &facts.after.snapshot);
    let objects = facts.after.items.values().filter_map(|item| item.object());
    let own = objects.filter(|it| facts.owns(&it.id) && is_lasting(it, &facts.after.snapshot));
    let mut found: Vec<Found> = own
        .flat_map(|object| broken_links(facts, step, object, &granted))
        .collect();
    found.extend(made_anew(facts));
    let named: Vec<String> = found
        .iter()
        .map(|(_, (_, clause))| clause.clone())
        .collect();
    found.extend(
        lost_to_hooks(facts, step)
            .filter(|(_, (id, _))| !named.iter().any(|it| it.contains(id.as_str()))),
    );
    let draft = |case: Option<&'static Case>| {
        let of_case = found
            .iter()
            .filter(|(its, _)| its.map(|it| it.name) == case.map(|it| it.name));
        let faults =
            indexmap::IndexSet::<Fault>::from_iter(of_case.map(|(_, fault)| fault.clone()));
        let draft = Draft::listing(
            format!("After the {},", facts.noun()),
            Vec::from_iter(faults),
        );
        let referrers = draft
            .subjects
            .iter()
            .filter_map(|id| facts.after.object(id));
        let targets = referrers
            .flat_map(|it| links(it))
            .filter_map(|link| link.target.id().cloned());
        let gone = targets.filter(|id| facts.after.object(id).is_none_or(|it| it.is_hook()));
        let affected =
            Vec::from_iter(gone.chain(with_pods(&draft.subjects, &facts.after.snapshot)));
        draft.in_case(case).affecting(affected)
    };
    Some(
        [
            None,
            Some(&HOOK),
            Some(&NEVER_WORKED),
            Some(&LEFT_TO_OTHERS),
            Some(&HARMLESS),
            Some(&SIMULATED),
        ]
        .map(draft)
        .into(),
    )
}

/// A pod that outlived its ServiceAccount has no link that could be seen to heal.
fn recheck(facts: &Facts, open: &Draft) -> Draft {
    let is_whole = |object: &Object, now: &Snapshot| {
        links(object)
            .iter()
            .all(|link| link.target.exists(object, now))
    };
    let has_healed = |id: &Id| {
        facts
            .before
            .object(id)
            .zip(facts.after.object(id))
            .is_some_and(|(old, new)| {
                !is_whole(old, &facts.before.snapshot) && is_whole(new, &facts.after.snapshot)
            })
    };
    open.only(|id| !has_healed(id))
        .unwrap_or_else(|| open.clone())
}
