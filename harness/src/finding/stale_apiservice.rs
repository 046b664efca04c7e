//! After a delete, an APIService points at a Service that is gone.

use super::draft::Resolution;
use super::stale_webhook::missing_service;
use super::{Draft, Facts, Outcome};
use crate::model::{Id, Object, Snapshot};

pub fn judge(facts: &Facts) -> Outcome {
    let declared = facts.deleted()?;
    let snapshot = &facts.after.snapshot;
    let stale = snapshot.all("apiservice").filter_map(|object| {
        let service = gone_service(object, snapshot)?;
        [&service, &object.id].iter().any(|id| facts.ownership.belongs(id, &declared.installation)).then(|| Draft {
            subjects: vec![object.id.clone()],
            message: format!(
                "After the delete, {} still points at {service}, which is gone. While it stays, discovery fails and no namespace can be deleted.",
                object.id
            ),
            evidence: vec![facts.traced(&object.id)],
            advice: "Ship the APIService as an ordinary object of the package, or remove it in a pre-delete hook.",
            severity: None,
            resolution: Resolution::ServicesBack,
        })
    });
    Some(stale.collect())
}

pub(super) fn gone_service(object: &Object, snapshot: &Snapshot) -> Option<Id> {
    missing_service(&object.spec()["service"], snapshot)
        .filter(|_| object.id.kind() == "apiservice")
}
