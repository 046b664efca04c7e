//! What a package waits for that this cluster lacks, though a user's may well have it. That is no
//! fault of the package, so the step is not tested.

mod claims;
mod lack;
mod nodes;
mod pod_starts;
mod prospects;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use lack::Lack;
pub use pod_starts::missing_class;
pub use prospects::Prospect;

use crate::kube::{Id, Object, Snapshot, start_failures};

pub struct Limit {
    /// A pod, a claim, or a workload that cannot create its pods.
    pub blocked: Arc<Object>,
    pub lack: Lack,
}

/// A cluster, during or after a step.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    pub now: &'a Snapshot,
    /// As the step began. What the step itself took away is no limit.
    pub before: &'a Snapshot,
    /// Whether the package declares the object, and so is to bring it.
    pub is_declared: &'a dyn Fn(&Id) -> bool,
    pub runs_containers: bool,
}

impl Cluster<'_> {
    pub fn limits(&self) -> Vec<Limit> {
        let mut limits = claims::limits(self);
        for failure in start_failures(self.now) {
            let is_known = limits.iter().any(|it| it.blocked.id == failure.id);
            let Some(blocked) = self.now.get(&failure.id).filter(|_| !is_known) else {
                continue;
            };
            let lack = match &*failure.reason {
                "Unschedulable" => nodes::lack(blocked, &failure.message, self),
                _ => pod_starts::lack(&failure.message, self),
            };
            let blocked = blocked.clone();
            limits.extend(lack.map(|lack| Limit { blocked, lack }));
        }
        limits
    }

    /// It is not there, was not there, and the package does not bring it.
    fn never_had(&self, id: &Id) -> bool {
        self.now.get(id).is_none() && self.before.get(id).is_none() && !(self.is_declared)(id)
    }
}
