//! What rules need to remember of earlier steps.

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};

use crate::kube::{Delta, Id, JournalEntry, Object, PodTemplate, Request, Snapshot};

#[derive(Clone, Default)]
pub struct History {
    /// The last version of each Secret that was deleted.
    pub deleted_secrets: OrdMap<Id, Arc<Object>>,
    /// The claims that came from a StatefulSet's `volumeClaimTemplates`.
    pub statefulset_claims: OrdSet<Id>,
    /// What RBAC refused to pods that still run, oldest first.
    pub refusals: Vec<Request>,
}

impl History {
    /// Records one step.
    pub fn enter(&mut self, journal: &[JournalEntry], requests: &[Request], now: &Snapshot) {
        for entry in journal {
            if let Delta::Deleted(it) = &entry.delta
                && it.id.kind() == "secret"
            {
                self.deleted_secrets.insert(it.id.clone(), it.clone());
            }
        }
        for set in now.all("statefulset").flat_map(|it| PodTemplate::of(it)) {
            let claims = now.all("persistentvolumeclaim").map(|it| it.id.clone());
            let made = claims.filter(|id| set.made_claim(id));
            self.statefulset_claims.extend(made);
        }
        let refused = requests.iter().filter(|it| it.is_forbidden);
        let refused = refused.filter(|it| it.account.is_some());
        self.refusals.extend(refused.cloned());
        self.refusals.retain(|request| request.may_be_repeated(now));
    }
}
