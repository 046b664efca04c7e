//! A hook updated some of the package's CRDs and left others missing or old.

use std::collections::BTreeSet;

use super::crd_not_upgraded::outdated;
use super::{Facts, Outcome};
use crate::model::{Delta, HookOutcome, HookPhase, HookRun, JournalEntry, counted, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let declared = &facts.package.filter(|step| step.is_done)?.declared;
    let could_update = |run: &&HookRun| {
        run.outcome == HookOutcome::Completed
            && !matches!(
                run.phase,
                HookPhase::PreDelete | HookPhase::PostDelete | HookPhase::Test
            )
    };
    let runs: Vec<&HookRun> = facts.real_hooks().filter(could_update).collect();
    runs.first()?;
    let (mut updated, mut hooks) = (BTreeSet::new(), BTreeSet::new());
    for JournalEntry {
        delta, previous, ..
    } in facts.journal
    {
        if let Delta::Put(crd) = delta
            && declared.has_crd(&crd.id)
            && previous
                .as_ref()
                .is_none_or(|old| old.generation() != crd.generation())
            && let Some(run) = runs.iter().find(|run| run.ran_during_write(crd))
        {
            updated.insert(crd.name());
            hooks.insert(format!("{} hook {}", run.phase, run.object.id));
        }
    }
    let advice = "Make the hook apply every CRD of the package, best from the same files that the chart ships.";
    let draft = outdated(&declared.crds, &facts.after.snapshot, advice, |faults| {
        let all = counted(declared.crds.len(), "CRD");
        format!(
            "The {} updated {} of the package's {all}, but {faults}.",
            listed(&hooks, 3),
            updated.len()
        )
    });
    let mut draft = draft.filter(|_| !updated.is_empty());
    if let Some(draft) = &mut draft {
        draft.evidence.push(format!(
            "while the hook ran, it created or changed {}",
            listed(&updated, 12)
        ));
    }
    Some(draft.into_iter().collect())
}
