//! `object: KIND/NAME`.

use super::{Obstacle, lookup, matchers, verdict_of};
use crate::model::{Snapshot, Verdict, why_terminating};
use crate::scenario::ObjectCheck;

pub fn judge(check: &ObjectCheck, snapshot: &Snapshot) -> Result<Verdict, Obstacle> {
    let found = lookup::named(snapshot, &check.object)?;
    let wants_absent = check.absent == Some(true);
    Ok(match found.first() {
        None => Verdict::new(wants_absent, "it does not exist"),
        Some(object) if wants_absent && object.terminating_since().is_some() => {
            Verdict::new(false, format!("{} {}", object.id, why_terminating(object)))
        }
        Some(object) if wants_absent => Verdict::new(false, format!("{} exists", object.id)),
        Some(object) => {
            let mismatches = found
                .iter()
                .flat_map(|object| matchers::mismatches(&check.matchers, object));
            verdict_of(mismatches.collect(), || {
                format!("{} {}", object.id, state(check))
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
