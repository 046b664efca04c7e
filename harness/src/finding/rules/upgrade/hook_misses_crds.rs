use std::collections::BTreeSet;

use super::crd_not_upgraded::{CRDS_MATCH, Outdated, outdated, word_outdated};
use crate::finding::rules::prelude::*;
use crate::kube::{Delta, HookOutcome, HookRun};

pub static RULE: Rule = Rule {
    id: "hook-misses-crds",
    severity: Severity::Warning,
    summary: "A hook updated some of the package's CRDs, and left others missing or old",
    example: "A pre-upgrade Job applies a fixed list of CRDs. Version 2 adds a CRD to the chart, but not to that list.",
    advice: "Make the hook apply every CRD of the package, best from the same files that the chart ships.",
    follows_from: &["crd-not-upgraded"],
    judge: Judge::Step(judge),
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
    let (mut crds, mut hooks) = (BTreeSet::new(), BTreeSet::new());
    for entry in facts.journal {
        let previous = entry.previous.as_ref();
        if let Delta::Put(crd) = &entry.delta
            && declared.has_crd(&crd.id)
            && previous.is_none_or(|old| old.generation() != crd.generation())
            && let Some(run) = runs.iter().find(|run| run.ran_during_write(crd))
        {
            crds.insert(crd.id.clone());
            hooks.insert((run.phase, run.object.id.clone()));
        }
    }
    if crds.is_empty() {
        return Some(Vec::new());
    }
    let found = outdated(facts, declared.crds.iter().collect());
    let total = declared.crds.len();
    Some(vec![Draft::within(Updated { hooks, crds, total }, found)])
}

#[derive(Clone, Debug, PartialEq)]
struct Updated {
    hooks: BTreeSet<(HookPhase, Id)>,
    crds: BTreeSet<Id>,
    total: usize,
}

impl Violation<Updated> for Outdated {
    fn word(all: &[(Id, Self)], Updated { hooks, crds, total }: &Updated) -> Text {
        let hooks = hooks.iter().map(|(phase, id)| format!("{phase} hook {id}"));
        let hooks = listed(BTreeSet::from_iter(hooks), 3);
        let (count, total) = (crds.len(), counted(*total, "CRD"));
        let opening = format!("The {hooks} updated {count} of the package's {total}, but");
        let crds = listed(crds.iter().map(Id::name), 12);
        let evidence = format!("while the hook ran, it created or changed {crds}");
        word_outdated(&opening, all, None).with_evidence([evidence])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::Review;
    use crate::finding::fixture::{Package, Walk};

    const JOB: &str = "job/default/crds";
    const GEARS: &str = "crd/gears.example.org: {spec: {size: 2}}\n";
    const SPRINGS: &str = "crd/springs.example.org: {spec: {size: 2}}\n";

    /// The package has both CRDs. Its hook writes `by_hook`, and then Helm writes `by_helm`.
    fn upgrade(walk: &mut Walk, by_hook: &str, by_helm: &str) -> Review {
        let v2 = Package::new(&[GEARS, SPRINGS].concat()).hook(HookPhase::PreUpgrade, JOB);
        walk.install(&Package::new("crd/gears.example.org: {spec: {size: 1}}"))
            .end();
        walk.upgrade(&v2)
            .run_hook(JOB, by_hook)
            .write("helm", by_helm)
            .end()
    }

    #[test]
    fn a_hook_updates_one_crd_of_two() {
        let mut walk = Walk::new();
        let review = upgrade(&mut walk, GEARS, "{}");
        review.assert_raises(&["crd-not-upgraded", "hook-misses-crds"]);
        let finding = review.assert_finding(
            &RULE,
            &["crd/springs.example.org"],
            "The pre-upgrade hook job/default/crds updated 1 of the package's 2 CRDs, but 1 CRD is missing (springs.example.org).",
        );
        assert_eq!(
            finding.evidence,
            [
                "springs.example.org is missing",
                "while the hook ran, it created or changed gears.example.org"
            ]
        );
        walk.user()
            .write("kubectl", SPRINGS)
            .end()
            .assert_resolves(&[1, 2]);
    }

    #[test]
    fn each_part_of_a_finding_with_two_causes_says_what_the_hook_updated() {
        let belts = |text| format!("crd/belts.example.org: {{spec: {{description: {text}}}}}\n");
        let mut walk = Walk::new();
        walk.install(&Package::new(&belts("old"))).end();
        let v2 = Package::new(&[GEARS, SPRINGS, &belts("new")].concat());
        let upgrade = walk.upgrade(&v2.hook(HookPhase::PreUpgrade, JOB));
        let review = upgrade.run_hook(JOB, GEARS).end();
        let mut parts = review.raised();
        parts.retain(|it| it.rule.as_str() == RULE.id);
        assert_eq!(
            Vec::from_iter(parts.iter().map(|it| it.evidence.last().unwrap())),
            ["while the hook ran, it created or changed gears.example.org"; 2]
        );
    }

    #[test]
    fn a_hook_that_updates_every_crd_raises_nothing() {
        upgrade(&mut Walk::new(), &[GEARS, SPRINGS].concat(), "{}").assert_near_miss(&RULE);
    }

    #[test]
    fn a_crd_that_was_written_after_the_hook_is_not_its_work() {
        upgrade(&mut Walk::new(), "configmap/default/migrated: {}", GEARS)
            .assert_raises(&["crd-not-upgraded"]);
    }
}
