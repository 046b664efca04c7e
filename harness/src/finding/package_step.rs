//! What a step did to a package.

use std::sync::Arc;

use crate::model::{Declared, HookPhase, Operation};

#[derive(Clone, Debug)]
pub struct PackageStep {
    pub operation: Operation,
    /// The phases whose hooks may run, in order.
    pub phases: Vec<HookPhase>,
    pub declared: Arc<Declared>,
    /// The action ran to its end, with exit 0.
    pub is_done: bool,
    /// It did not end as the step expects.
    pub has_failed: bool,
    /// Whether the package is installed after the step.
    pub is_installed: bool,
}
