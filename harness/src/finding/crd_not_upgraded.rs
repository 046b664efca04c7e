//! After an upgrade, a CRD of the package is missing or differs from the package's.

use super::draft::Resolution;
use super::{Draft, Facts, Operation, Outcome};
use crate::model::{CrdState, PackageCrd, Snapshot, listed};

pub fn judge(facts: &Facts) -> Outcome {
    let declared = facts.done(&[Operation::Upgrade])?;
    let advice = "Helm never touches a chart's crds/ folder on an upgrade. Apply the CRDs first \
                  (`kubectl apply --server-side`), ship a pre-upgrade hook that applies them all, or move them to templates/.";
    let draft = outdated(&declared.crds, &facts.after.snapshot, advice, |faults| {
        format!("After the upgrade to {:?}, {faults}.", declared.package)
    });
    Some(draft.into_iter().collect())
}

/// A finding on the package's CRDs that are missing or old, if any are.
pub(super) fn outdated<'a>(
    wanted: impl IntoIterator<Item = &'a PackageCrd>,
    snapshot: &Snapshot,
    advice: &'static str,
    message: impl FnOnce(String) -> String,
) -> Option<Draft> {
    let (mut missing, mut old, mut crds) = (Vec::new(), Vec::new(), Vec::new());
    for crd in wanted {
        match crd.state_in(snapshot) {
            CrdState::Matches => continue,
            CrdState::Missing => missing.push(crd.name()),
            CrdState::Differs(_) => old.push(crd.name()),
        }
        crds.push(crd.clone());
    }
    let phrase = |names: &[&str], one, many| {
        let (noun, verb) = if names.len() == 1 {
            ("CRD", one)
        } else {
            ("CRDs", many)
        };
        (!names.is_empty()).then(|| format!("the {noun} {} {verb}", listed(names, 6)))
    };
    let faults = [
        phrase(&missing, "never arrived", "never arrived"),
        phrase(
            &old,
            "still has its old definition",
            "still have their old definitions",
        ),
    ];
    (!crds.is_empty()).then(|| Draft {
        subjects: crds.iter().map(|crd| crd.id.clone()).collect(),
        message: message(
            faults
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", and "),
        ),
        evidence: crds
            .iter()
            .filter_map(|crd| crd.describe_mismatch(snapshot))
            .collect(),
        advice,
        severity: None,
        resolution: Resolution::CrdsMatch(crds),
    })
}
