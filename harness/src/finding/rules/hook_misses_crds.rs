use std::collections::BTreeSet;

use super::crd_not_upgraded::{CRDS_MATCH, outdated};
use crate::finding::Facts;
use crate::finding::rule::{Outcome, Rule};
use crate::model::{Delta, HookOutcome, HookPhase, HookRun, Severity, counted, listed};

pub static RULE: Rule = Rule {
    id: "hook-misses-crds",
    severity: Severity::Warning,
    summary: "A hook updated some of the package's CRDs, and left others missing or old",
    example: "A pre-upgrade Job applies a fixed list of CRDs. Version 2 adds a CRD to the chart, but not to that list.",
    advice: "Make the hook apply every CRD of the package, best from the same files that the chart ships.",
    judge,
    resolution: CRDS_MATCH,
    ..Rule::DEFAULTS
};

fn judge(facts: &Facts) -> Outcome {
    use HookPhase::{PostDelete, PreDelete, Test};
    let declared = &facts.package.filter(|step| step.is_done)?.declared;
    let could_update = |run: &&HookRun| {
        run.outcome == HookOutcome::Completed && !matches!(run.phase, PreDelete | PostDelete | Test)
    };
    let runs: Vec<&HookRun> = facts.real_hooks().filter(could_update).collect();
    runs.first()?;
    let (mut updated, mut hooks) = (BTreeSet::new(), BTreeSet::new());
    for entry in facts.journal {
        let previous = entry.previous.as_ref();
        if let Delta::Put(crd) = &entry.delta
            && declared.has_crd(&crd.id)
            && previous.is_none_or(|old| old.generation() != crd.generation())
            && let Some(run) = runs.iter().find(|run| run.ran_during_write(crd))
        {
            updated.insert(crd.name());
            hooks.insert(format!("{} hook {}", run.phase, run.object.id));
        }
    }
    if updated.is_empty() {
        return Some(Vec::new());
    }
    let (hooks, all) = (listed(&hooks, 3), counted(declared.crds.len(), "CRD"));
    let count = updated.len();
    let opening = format!("The {hooks} updated {count} of the package's {all}, but");
    let mut draft = outdated(facts, &declared.crds, &opening);
    let updated = listed(&updated, 12);
    let line = format!("while the hook ran, it created or changed {updated}");
    draft.evidence.push(line);
    Some(vec![draft])
}
