use crate::finding::Facts;
use crate::finding::rule::{Draft, Outcome, Resolution, Rule, by_count};
use crate::model::{CrdState, HookPhase, Id, Operation, PackageCrd, Severity, listed};

pub static RULE: Rule = Rule {
    id: "crd-not-upgraded",
    severity: Severity::Error,
    summary: "After an upgrade, a CRD of the package is missing or is not as the package defines it",
    example: "Version 2 adds a field to a CRD in the chart's crds/ folder. `helm upgrade` succeeds, but the cluster \
              keeps the old schema, and drops the new field from every object.",
    advice: "Helm never touches a chart's crds/ folder on an upgrade. Apply the CRDs first \
             (`kubectl apply --server-side`), ship a pre-upgrade hook that applies them all, or move them to templates/.",
    preventable_by: &[HookPhase::PreUpgrade, HookPhase::PostUpgrade],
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
