//! What a step did to a package.

use std::sync::Arc;

use crate::complaint::{self, Complaint, Ending, TemplateError};
use crate::kube::{HookPhase, Id, Pull, Readiness, Snapshot, readiness};
use crate::manifest::Declared;
use crate::record::Operation;

#[derive(Clone, Debug)]
pub struct PackageStep {
    pub operation: Operation,
    /// The phases whose hooks may run, in order.
    pub phases: Vec<HookPhase>,
    pub declared: Arc<Declared>,
    /// What the release's last successful deploy before this step applied.
    pub previous: Option<Arc<Declared>>,
    pub dry_runs: DryRuns,
    /// What a delete removes only because the scenario asks for it.
    pub purged: Vec<Id>,
    /// The workloads that Helm stopped waiting for, and that got ready after all.
    pub given_up_on: Vec<Id>,
    /// The action failed, and the scenario did not expect that.
    pub failure: Option<Failure>,
    /// The action ran to its end, with exit 0.
    pub is_done: bool,
    /// It did not end as the step expects.
    pub has_failed: bool,
    /// Whether the package is installed after the step.
    pub is_installed: bool,
}

impl PackageStep {
    /// Of a chart that does not render, only the CRDs are known.
    pub fn is_rendered(&self) -> bool {
        !self.declared.manifests.is_empty()
    }

    pub fn looks_unfinished(&self, now: &Snapshot) -> bool {
        let mut live = self.declared.objects.iter().map(|id| now.get(id));
        match self.operation {
            Operation::Delete => live.any(|it| it.is_some()),
            _ => live.any(|it| it.is_none_or(|it| readiness(it) != Readiness::Ready)),
        }
    }
}

/// What dry runs around a deploy showed, which the cluster's objects cannot.
#[derive(Clone, Debug, Default)]
pub struct DryRuns {
    /// How the upgrade went under `--reuse-values`, if it was tried: why it does not render, or
    /// nothing. Any other error is that of the upgrade itself.
    pub reuse_values: Option<Option<TemplateError>>,
    pub calls_lookup: bool,
    /// The objects that render differently once `lookup` sees the cluster.
    pub looked_up: Vec<Id>,
    /// On a route with no `lookup`: the objects that it would have changed, each with its fields, or with none
    /// if only it brings the object.
    pub missed_lookups: Vec<(Id, Vec<String>)>,
    /// After a failure: each key that an object has twice, and with no key each object that is rendered twice.
    pub duplicates: Vec<(Id, Option<String>)>,
    /// The user's manifests that the server accepted before the step, with why it refuses them now.
    pub refused_manifests: Vec<(Id, String)>,
    /// After a failure: the chart's files by their compressed size in bytes, largest first.
    pub largest_files: Vec<(String, usize)>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub ending: Ending,
    /// Of the action's commands and hooks, and then of the cluster's objects as it ended.
    pub complaints: Vec<Complaint>,
    /// The last error that any of its commands and hooks printed.
    pub last_error: Option<String>,
    /// The pods that wait for an image, each with what its registry told the node or the engine.
    pub pulls: Vec<Pull>,
    /// Read only if a container crashes.
    pub logs: Vec<ContainerLog>,
}

/// The end of one run. It is masked.
#[derive(Clone, Debug)]
pub struct ContainerLog {
    pub pod: Id,
    pub container: String,
    pub text: String,
}

impl Failure {
    pub fn new(ending: Ending, output: &str) -> Self {
        Self {
            ending,
            complaints: complaint::parse(output),
            last_error: complaint::last_error(output).map(str::to_owned),
            pulls: Vec::new(),
            logs: Vec::new(),
        }
    }
}
