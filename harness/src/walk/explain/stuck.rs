//! What the API server has said to the controllers of stuck objects. No command prints that.

use std::sync::Arc;

use crate::complaint::{self, Complaint};
use crate::kube::{Object, Snapshot, items, start_failures, text};
use crate::manifest::Declared;

/// What was there before the step, and is not of the step's `packages`, is not why the step failed.
pub fn complaints(before: &Snapshot, now: &Snapshot, packages: &[Declared]) -> Vec<Complaint> {
    let is_own = |object: &Arc<Object>| {
        let mut owners = now.owner_chain(object);
        owners.any(|owner| packages.iter().any(|it| it.includes(&owner.id)))
    };
    let mut found = Vec::new();
    for failure in start_failures(now) {
        if now
            .get(&failure.id)
            .is_some_and(|it| is_own(it) || !before.has(it))
        {
            found.extend(complaint::parse(failure.cause.message()));
        }
    }
    for object in now.all("namespace").chain(now.all("crd")) {
        let was_live = before
            .get(&object.id)
            .is_none_or(|it| it.terminating_since().is_none());
        if object.terminating_since().is_some() && (was_live || is_own(object)) {
            let conditions = items(&object.status()["conditions"]).iter();
            found.extend(conditions.flat_map(|it| complaint::parse(text(&it["message"]))));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::fixture::snapshot;

    const STUCK: &str = r#"
        job/shop/migrate: {metadata: {uid: a}}
        event/shop/refused:
          reason: FailedCreate
          involvedObject: {apiVersion: batch/v1, kind: Job, namespace: shop, name: migrate}
          message: 'pods "migrate-1" is forbidden: exceeded quota: small'
        namespace/old:
          metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}
          status: {conditions: [message: the server is currently unable to handle the request]}
    "#;

    #[test]
    fn only_what_is_new_or_the_packages_own_can_be_the_cause() {
        let (empty, stuck) = (snapshot("{}"), snapshot(STUCK));
        let quota = r#"pods "migrate-1" is forbidden: exceeded quota: small"#;
        let both = [Complaint::PolicyDenied(quota.into()), Complaint::ApiDown];
        let package = |ids: &[&str]| Declared {
            objects: ids.iter().map(|&id| id.into()).collect(),
            ..Declared::default()
        };
        let (own, other) = (
            package(&["job/shop/migrate", "namespace/old"]),
            package(&["job/shop/other"]),
        );
        assert_eq!(complaints(&empty, &stuck, &[]), both);
        assert_eq!(complaints(&stuck, &stuck, &[own]), both);
        assert_eq!(complaints(&stuck, &stuck, &[other]), []);
    }
}
