//! How Argo CD 3.5 reads objects: its annotations, its health checks and its diff.

mod annotations;
mod diff;
mod health;
mod ignored;
#[cfg(test)]
mod tests;

pub use annotations::{
    SyncOptions, hook, ignores_extraneous, is_skipped, is_tracked, phase_name, wave,
};
pub use annotations::{TRACKING_ID, is_tracked_by, tracking_id};
pub use diff::{Drift, DriftKind, drifts};
pub use health::{Health, health};
pub use ignored::{IgnoredDifferences, with_ignored_fields_of};
