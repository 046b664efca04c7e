//! `object: KIND/NAME`.

use super::{CheckError, absence, lookup, matchers, verdict_of};
use crate::model::{Snapshot, Verdict, why_terminating};
use crate::scenario::{ObjectCheck, ObjectRef};

pub fn judge(check: &ObjectCheck, snapshot: &Snapshot) -> Result<Verdict, CheckError> {
    let found = lookup::named(snapshot, &check.object)?;
    let wants_absent = check.absent == Some(true);
    Ok(match found.first() {
        None => {
            let ObjectRef {
                kind,
                name,
                namespace,
            } = &check.object;
            let remark = absence::explain(snapshot, kind, namespace.as_deref(), Some(name))?;
            Verdict::new(wants_absent, format!("it does not exist{remark}"))
        }
        Some(object) if wants_absent && object.terminating_since().is_some() => {
            Verdict::new(false, format!("{} {}", object.id, why_terminating(object)))
        }
        Some(object) if wants_absent => Verdict::new(false, format!("{} exists", object.id)),
        Some(object) => {
            let mismatches = found
                .iter()
                .flat_map(|object| matchers::mismatches(&check.matchers, object));
            verdict_of(mismatches.collect(), || {
                let caveat = matchers::caveat(&check.matchers, &found);
                format!("{} {}{caveat}", object.id, state(check))
            })
        }
    })
}

pub fn expectation(check: &ObjectCheck) -> String {
    format!("{} {}", lookup::in_words(&check.object), state(check))
}

fn state(check: &ObjectCheck) -> String {
    match check.absent {
        Some(true) => "is absent".into(),
        _ if matchers::is_empty(&check.matchers) => "exists".into(),
        _ => matchers::expectation(&check.matchers, &check.object.kind),
    }
}
