//! The cluster whose limits are looked for.

use std::sync::Arc;

use super::lack::Lack;
use crate::kube::{Id, Object, Snapshot};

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
    /// It is not there, was not there, and the package does not bring it.
    pub(super) fn never_had(&self, id: &Id) -> bool {
        self.now.get(id).is_none() && self.before.get(id).is_none() && !(self.is_declared)(id)
    }
}
