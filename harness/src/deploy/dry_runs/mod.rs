//! Dry runs before and after a deploy. They change nothing, so they are not recorded as commands.

mod chart;
mod reuse_values;
mod user_manifests;

pub use reuse_values::ReuseValues;
pub use user_manifests::UserManifests;

use super::{DeployContext, Target};
use crate::api::DryRun;
use crate::complaint::{self, Complaint};
use crate::finding::DryRuns;
use crate::kube::Id;
use crate::package::Rendered;
use crate::package::helm::chart_files::calls_lookup;
use crate::record::Operation::{Install, Reapply, Rollback, Upgrade};

/// Made before the action, and finished after it.
#[derive(Default)]
pub struct PendingDryRuns {
    found: DryRuns,
    /// The dry runs of the user's manifests that the server accepted before the action.
    accepted: Vec<(Id, DryRun)>,
}

impl PendingDryRuns {
    /// `deployed` is what the release has now.
    pub async fn start(
        target: &Target,
        deployed: Option<&Rendered>,
        reuse_values: &mut ReuseValues,
        manifests: &UserManifests,
        ctx: &DeployContext<'_>,
    ) -> Self {
        let mut pending = Self::default();
        if let (Upgrade, Some(old)) = (target.operation, deployed) {
            pending.found.reuse_values = reuse_values.try_upgrade(old, &target.rendered, ctx).await;
        }
        if matches!(target.operation, Upgrade | Reapply | Rollback) {
            pending.accepted = user_manifests::accepted(manifests, ctx.mirror).await;
        }
        pending
    }

    pub async fn finish(
        self,
        Target {
            operation,
            rendered,
            ..
        }: &Target,
        succeeded: bool,
        manifests: &UserManifests,
        runs_containers: bool,
        ctx: &DeployContext<'_>,
    ) -> DryRuns {
        let Self {
            mut found,
            accepted,
        } = self;
        if succeeded {
            let refused = user_manifests::refused(
                &accepted,
                manifests,
                rendered,
                runs_containers,
                ctx.mirror,
            );
            found.refused_manifests = Vec::from_iter(refused.await);
        }
        let (Some(input), Install | Upgrade | Reapply) = (&rendered.chart, operation) else {
            return found;
        };
        found.calls_lookup = calls_lookup(input).unwrap_or(false);
        let complaints = || complaint::parse(&ctx.commands.output.borrow().text);
        match (operation, succeeded) {
            (Reapply, _) => {}
            (_, true) if found.calls_lookup => {
                found.looked_up = chart::looked_up(rendered, ctx).await.unwrap_or_default();
            }
            (_, false) if complaints().contains(&Complaint::ReleaseTooLarge) => {
                found.largest_files = chart::largest_files(input, ctx).await.unwrap_or_default();
            }
            _ => {}
        }
        found
    }
}
