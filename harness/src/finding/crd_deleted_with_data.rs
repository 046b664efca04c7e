//! A delete or upgrade removed a CRD, and with it objects that the package did not own.

use super::draft::Resolution;
use super::{Draft, Facts, Operation, Outcome, by_count};
use crate::model::{Kind, counted, listed, text};

pub fn judge(facts: &Facts) -> Outcome {
    let step = facts.package.filter(|step| {
        matches!(
            step.operation,
            Operation::Delete | Operation::Upgrade | Operation::Rollback
        )
    })?;
    let (mut subjects, mut evidence) = (Vec::new(), Vec::new());
    for crd in facts.before.snapshot.all("crd").filter(|crd| {
        facts
            .after
            .object(&crd.id)
            .is_none_or(|now| now.uid() != crd.uid())
    }) {
        let kind = Kind::key_of(
            text(&crd.spec()["group"]),
            text(&crd.spec()["names"]["kind"]),
        );
        let lost = facts.before.snapshot.all(&kind).filter(|object| {
            !facts
                .ownership
                .belongs(&object.id, &step.declared.installation)
        });
        let before = evidence.len();
        evidence.extend(lost.map(|object| {
            (
                object.id.clone(),
                format!("{}, went with {}", facts.traced(&object.id), crd.name()),
            )
        }));
        subjects.extend((evidence.len() > before).then(|| crd.id.clone()));
    }
    let (lost, evidence): (Vec<_>, Vec<_>) = evidence.into_iter().unzip();
    let draft = (!subjects.is_empty()).then(|| Draft {
        message: format!(
            "Removing the {} {} also deleted {} that the package did not own: {}.",
            by_count(subjects.len(), "CRD", "CRDs"),
            listed(subjects.iter().map(|id| id.rest()), 4),
            counted(lost.len(), "object"),
            listed(&lost, 4)
        ),
        subjects: subjects.iter().chain(&lost).cloned().collect(),
        evidence,
        advice: "Keep CRDs that hold users' data: annotate them with `helm.sh/resource-policy: keep`, or ship them in crds/.",
        severity: None,
        resolution: Resolution::Nothing,
    });
    Some(draft.into_iter().collect())
}
