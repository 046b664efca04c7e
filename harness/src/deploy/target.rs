//! The package that an action works on, and what it does to it.

use std::sync::Arc;

use super::DeployOptions;
use crate::kube::{HookPhase, Id, Object, Snapshot};
use crate::manifest::Declared;
use crate::package::Rendered;
use crate::record::Operation;

#[derive(Clone)]
pub struct Target {
    pub operation: Operation,
    pub rendered: Arc<Rendered>,
    pub options: DeployOptions,
    /// The phases whose hooks may run, in order.
    pub phases: Vec<HookPhase>,
    /// What a delete removes only because the scenario asks for it.
    pub purged: Vec<Id>,
}

impl Target {
    pub fn new(operation: Operation, rendered: Arc<Rendered>, options: DeployOptions) -> Self {
        let mut phases = (rendered.via.rules().hook_phases)(operation);
        phases.retain(|_| !options.without_hooks);
        Self {
            operation,
            rendered,
            options,
            phases,
            purged: Vec::new(),
        }
    }

    /// Those that the action applies or restarts, and the hooks that it runs.
    pub fn manifests(&self, now: &Snapshot) -> Vec<&Object> {
        let contents = &self.rendered.contents;
        let Declared { objects, hooks, .. } = contents.declared(now);
        let has_objects = self.operation.applies_a_render() || self.operation == Operation::Restart;
        let objects = objects.iter().filter(|_| has_objects);
        let hooks = hooks.iter().filter(|it| self.phases.contains(&it.phase));
        let ids = objects.chain(hooks.map(|hook| &hook.id));
        ids.filter_map(|id| contents.manifests.get(id)).collect()
    }
}
