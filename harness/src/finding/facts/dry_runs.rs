//! What dry runs around a deploy showed, which the cluster's objects cannot.

use crate::complaint::TemplateError;
use crate::kube::Id;

#[derive(Clone, Debug, Default)]
pub struct DryRuns {
    /// How the upgrade went under `--reuse-values`, if it was tried: why it does not render, or
    /// nothing. Any other error is that of the upgrade itself.
    pub reuse_values: Option<Option<TemplateError>>,
    pub calls_lookup: bool,
    /// The objects that render differently once `lookup` sees the cluster.
    pub looked_up: Vec<Id>,
    /// The user's manifests that the server accepted before the step, with why it refuses them now.
    pub refused_manifests: Vec<(Id, String)>,
    /// After a failure: the chart's files by their compressed size in bytes, largest first.
    pub largest_files: Vec<(String, usize)>,
}
