use crate::finding::Facts;
use crate::finding::draft::Draft;
use crate::finding::rule::{Outcome, Resolution, Rule, by_count};
use crate::model::{CrdState, HookPhase, Id, Operation, PackageCrd, Severity, listed};

pub static RULE: Rule = Rule {
    id: "crd-not-upgraded",
    severity: Severity::Error,
    summary: "After an upgrade, a CRD of the package is missing or is not as the package defines it",
    example: "Version 2 adds a field to a CRD in the chart's crds/ folder. `helm upgrade` succeeds, but the cluster \
              keeps the old schema, and drops the new field from every object.",
    advice: "Helm never touches a chart's crds/ folder on an upgrade. Apply the CRDs first \
             (`kubectl apply --server-side --force-conflicts`) and say so in the upgrade guide, or ship a pre-upgrade hook that \
             applies them all.",
    preventable_by: &[HookPhase::PreUpgrade, HookPhase::PostUpgrade],
    follows_from: &["data-deleted"],
    judge,
    resolution: CRDS_MATCH,
    ..Rule::DEFAULTS
};

pub const CRDS_MATCH: Resolution = Resolution::Step {
    when: "the CRD is as that version defines it, or as a later upgrade does",
    recheck,
};

fn judge(facts: &Facts) -> Outcome {
    let declared = facts.completed(Operation::Upgrade)?;
    let opening = format!("After the upgrade to {:?},", declared.package);
    Some(vec![outdated(facts, &declared.crds, &opening)])
}

fn recheck(facts: &Facts, open: &Draft) -> Draft {
    let later = facts.completed(Operation::Upgrade);
    let later = later.iter().flat_map(|package| &package.crds);
    let matches = |crd: &&PackageCrd| crd.state_in(&facts.after.snapshot) == CrdState::Matches;
    let matching = open.wanted_crds.iter().chain(later).filter(matches);
    let resolved: Vec<&Id> = matching.map(|crd| &crd.id).collect();
    let missed = open.wanted_crds.iter();
    let missed = missed.filter(|crd| !resolved.contains(&&crd.id));
    outdated(facts, missed, "Of the CRDs that were missed,")
}

/// A finding on those of the `wanted` CRDs that are missing or old.
pub fn outdated<'a>(
    facts: &Facts,
    wanted: impl IntoIterator<Item = &'a PackageCrd>,
    opening: &str,
) -> Draft {
    let snapshot = &facts.after.snapshot;
    let (mut missing, mut old, mut crds) = (Vec::new(), Vec::new(), Vec::new());
    for crd in wanted {
        match crd.state_in(snapshot) {
            CrdState::Matches => continue,
            CrdState::Missing => missing.push(crd.name()),
            CrdState::Differs(_) => old.push(crd.name()),
        }
        crds.push(crd);
    }
    let (one, many) = (
        "still has its old definition",
        "still have their old definitions",
    );
    let faults = [
        (&missing, "never arrived"),
        (&old, by_count(old.len(), one, many)),
    ];
    let faults = faults.iter().filter(|(names, _)| !names.is_empty());
    let phrases = faults.map(|(names, fault)| {
        let noun = by_count(names.len(), "CRD", "CRDs");
        format!("the {noun} {} {fault}", listed(*names, 6))
    });
    let message = format!("{opening} {}.", Vec::from_iter(phrases).join(", and "));
    let evidence = crds
        .iter()
        .filter_map(|crd| crd.describe_mismatch(snapshot));
    Draft {
        wanted_crds: crds.iter().copied().cloned().collect(),
        ..Draft::new(crds.iter().map(|crd| &crd.id), message, evidence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::fixture::{Package, Walk};

    const V1: &str = "crd/gears.example.org: {spec: {size: 1}}";
    const V2: &str = "
        crd/gears.example.org: {spec: {size: 1, colour: red}}
        crd/springs.example.org: {spec: {size: 1}}";

    /// Version 1 is installed.
    fn installed() -> Walk {
        let mut walk = Walk::new();
        walk.install(&Package::new(V1)).end();
        walk
    }

    #[test]
    fn missing_and_old_crds_make_one_finding() {
        let review = installed().upgrade(&Package::new(V2).key("v2")).end();
        let finding = review.assert_finding(
            &RULE,
            &["crd/gears.example.org", "crd/springs.example.org"],
            "After the upgrade to \"v2\", the CRD springs.example.org never arrived, and the CRD \
             gears.example.org still has its old definition.",
        );
        assert_eq!(finding.severity, Severity::Error);
        assert_eq!(
            finding.evidence,
            [
                "gears.example.org differs in 1 field; spec.colour is absent in the cluster and \"red\" in the package",
                "springs.example.org is missing"
            ]
        );
    }

    #[test]
    fn an_upgrade_that_applies_its_crds_raises_nothing() {
        let (mut walk, v2) = (installed(), Package::new(V2));
        walk.upgrade(&v2)
            .write("kindwalk", V2)
            .end()
            .assert_near_miss(&RULE);
    }

    #[test]
    fn each_crd_is_resolved_once_it_matches() {
        let mut walk = installed();
        walk.upgrade(&Package::new(V2)).end();
        let gears = "crd/gears.example.org: {spec: {size: 1, colour: red}}";
        walk.user().write("kubectl", gears).end().assert_remains(
            &["crd/springs.example.org"],
            "Of the CRDs that were missed, the CRD springs.example.org never arrived. Later steps resolved 1 other subject.",
        );
        walk.user().write("kubectl", V2).end().assert_resolves(&[1]);
    }

    #[test]
    fn the_crds_of_a_later_upgrade_resolve_it_too() {
        let v3 = V2.replace("size: 1", "size: 3");
        let mut walk = installed();
        walk.upgrade(&Package::new(V2)).end();
        walk.user().write("kubectl", &v3).end().assert_resolves(&[]);
        let review = walk.upgrade(&Package::new(&v3).key("v3")).end();
        review.assert_resolves(&[1]).assert_raises(&[]);
    }
}
