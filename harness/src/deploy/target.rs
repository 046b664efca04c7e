//! The package that an action works on, and what it does to it.

use std::sync::Arc;

use crate::kube::{HookPhase, Id, Object, Snapshot};
use crate::package::Rendered;
use crate::record::Operation;

#[derive(Clone)]
pub struct Target {
    pub operation: Operation,
    pub rendered: Arc<Rendered>,
    /// The phases whose hooks may run, in order.
    pub phases: Vec<HookPhase>,
    /// What a delete removes only because the scenario asks for it.
    pub purged: Vec<Id>,
}

impl Target {
    pub fn new(operation: Operation, rendered: Arc<Rendered>, with_hooks: bool) -> Self {
        use HookPhase::*;
        let phases = match operation {
            _ if !with_hooks => Vec::new(),
            Operation::Install => vec![PreInstall, PostInstall],
            Operation::Reapply | Operation::Upgrade => vec![PreUpgrade, PostUpgrade],
            Operation::Rollback => vec![PreRollback, PostRollback],
            Operation::Delete => vec![PreDelete, PostDelete],
            Operation::Test => vec![Test],
            _ => Vec::new(),
        };
        Self {
            operation,
            rendered,
            phases,
            purged: Vec::new(),
        }
    }

    /// Those that the action applies or restarts, and the hooks that it runs.
    pub fn manifests(&self, now: &Snapshot) -> Vec<&Object> {
        let declared = self.rendered.declared(now);
        let has_objects = self.operation.applies_a_render() || self.operation == Operation::Restart;
        let objects = declared.objects.iter().filter(|_| has_objects);
        let hooks = declared
            .hooks
            .iter()
            .filter(|it| self.phases.contains(&it.phase));
        let ids = objects.chain(hooks.map(|hook| &hook.id));
        ids.filter_map(|id| self.rendered.contents.manifests.get(id))
            .collect()
    }
}
