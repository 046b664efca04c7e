//! What a package waits for that this cluster lacks, though a user's may well have it. That is no
//! fault of the package, so the step is not tested.

mod claims;
mod cluster;
mod lack;
mod nodes;
mod pod_starts;
mod prospects;
#[cfg(test)]
mod tests;

pub use cluster::{Cluster, Limit};
pub use lack::Lack;
pub use pod_starts::missing_class;
pub use prospects::Prospect;

use crate::kube::{Stuck, start_failures};

impl Cluster<'_> {
    pub fn limits(&self) -> Vec<Limit> {
        let mut limits = claims::limits(self);
        for failure in start_failures(self.now) {
            let is_known = limits.iter().any(|it| it.blocked.id == failure.id);
            let Some(blocked) = self.now.get(&failure.id).filter(|_| !is_known) else {
                continue;
            };
            let lack = match &failure.cause {
                Stuck::Unschedulable(message) => nodes::lack(blocked, message, self),
                other => pod_starts::lack(other.message(), self),
            };
            let blocked = blocked.clone();
            limits.extend(lack.map(|lack| Limit { blocked, lack }));
        }
        limits
    }
}
