//! Dry runs before and after a deploy. They change nothing, so they are not recorded as commands.

mod chart;
mod missed_lookups;
mod reuse_values;
mod user_manifests;

use std::sync::Arc;

pub use reuse_values::ReuseValues;
pub use user_manifests::UserManifests;

use super::Deployer;
use crate::api::DryRun;
use crate::complaint::{self, Complaint};
use crate::finding::DryRuns;
use crate::kube::Object;
use crate::package::Rendered;
use crate::package::helm::chart_files::calls_lookup;
use crate::record::Operation::{Install, Reapply, Rollback, Upgrade};

/// Made before the action, and finished after it.
pub struct PendingDryRuns<'a> {
    deployer: Deployer<'a>,
    found: DryRuns,
    /// The dry runs of the user's manifests that the server accepted before the action.
    accepted: Vec<(Arc<Object>, DryRun)>,
}

impl<'a> PendingDryRuns<'a> {
    /// `deployed` is what the release has now.
    pub async fn start(
        deployer: Deployer<'a>,
        deployed: Option<&Rendered>,
        reuse_values: &mut ReuseValues,
        manifests: &UserManifests,
    ) -> Self {
        let (mut found, mut accepted) = (DryRuns::default(), Vec::new());
        if let (Upgrade, Some(old)) = (deployer.target.operation, deployed) {
            found.reuse_values = reuse_values.try_upgrade(old, &deployer).await;
        }
        if matches!(deployer.target.operation, Upgrade | Reapply | Rollback) {
            accepted = user_manifests::accepted(manifests, deployer.ctx.mirror).await;
        }
        Self {
            deployer,
            found,
            accepted,
        }
    }

    pub async fn finish(self, succeeded: bool, runs_containers: bool) -> DryRuns {
        let (mut found, deployer, ctx) = (self.found, &self.deployer, self.deployer.ctx);
        if succeeded {
            let refused = user_manifests::refused(&self.accepted, deployer, runs_containers);
            found.refused_manifests = Vec::from_iter(refused.await);
        }
        let operation = deployer.target.operation;
        let (Some(input), Install | Upgrade | Reapply) = (&deployer.rendered.chart, operation)
        else {
            return found;
        };
        found.calls_lookup = calls_lookup(input).unwrap_or(false);
        let complaints = || complaint::parse(&ctx.commands.output.borrow().text);
        match (operation, succeeded) {
            (Reapply, _) => {}
            _ if found.calls_lookup && deployer.rendered.via.rules().renders_anew => {
                found.missed_lookups = missed_lookups::missed_lookups(deployer)
                    .await
                    .unwrap_or_default();
            }
            (_, true) if found.calls_lookup => {
                found.looked_up = chart::looked_up(deployer).await.unwrap_or_default();
            }
            (_, false) if complaints().contains(&Complaint::ReleaseTooLarge) => {
                found.largest_files = chart::largest_files(deployer).await.unwrap_or_default();
            }
            (_, false) if complaints().contains(&Complaint::Duplicate) => {
                found.duplicates = chart::duplicates(deployer);
            }
            _ => {}
        }
        found
    }
}
