//! Whether the server still takes the user's own manifests after a deploy.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use crate::api::{ApiError, DryRun, Mirror};
use crate::complaint::{self, Complaint};
use crate::deploy::Deployer;
use crate::kube::{Id, Object};

/// How long a webhook may take to answer again after its pods were replaced.
const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(15);
/// The API server reads its admission policies once a second.
const POLICY_DELAY: Duration = Duration::from_millis(1500);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

/// What `apply` steps have applied, and no `remove` has deleted.
pub type UserManifests = BTreeMap<Id, Arc<Object>>;

pub async fn accepted(manifests: &UserManifests, mirror: &Mirror) -> Vec<(Arc<Object>, DryRun)> {
    let mut accepted = Vec::new();
    for manifest in manifests.values() {
        // An update may keep a value that is no longer valid, so a create is tried too.
        for mode in [DryRun::Apply, DryRun::Create] {
            let result = mirror.api().dry_run(manifest, mode, &mirror.now()).await;
            accepted.extend(result.ok().map(|()| (manifest.clone(), mode)));
        }
    }
    accepted
}

/// Those of `accepted` that the server refuses after the deploy, with its reason.
pub async fn refused(
    accepted: &[(Arc<Object>, DryRun)],
    deployer: &Deployer<'_>,
    runs_containers: bool,
) -> BTreeMap<Id, String> {
    let mirror = deployer.ctx.mirror;
    let (mut refused, deadline) = (BTreeMap::new(), Instant::now() + WEBHOOK_TIMEOUT);
    let mut kinds = deployer.contents.manifests.keys().map(Id::kind);
    if !accepted.is_empty() && kinds.any(|kind| kind.contains("admissionpolicy")) {
        tokio::time::sleep(POLICY_DELAY).await;
    }
    for (manifest, mode) in accepted {
        let dry_run = async || mirror.api().dry_run(manifest, *mode, &mirror.now()).await;
        while let Err(ApiError::Refused { code, message }) = dry_run().await {
            // The server's own error is a webhook that does not answer. No simulated pod ever does.
            let may_pass = code >= 500 && is_of_a_webhook(&message);
            if may_pass && runs_containers && Instant::now() < deadline {
                tokio::time::sleep(RETRY_PAUSE).await;
                continue;
            }
            if runs_containers || !may_pass {
                refused.entry(manifest.id.clone()).or_insert(message);
            }
            break;
        }
    }
    refused
}

fn is_of_a_webhook(message: &str) -> bool {
    use Complaint::{ConversionDown, WebhookDenied, WebhookDown};
    let mut complaints = complaint::parse(message).into_iter();
    complaints.any(|it| matches!(it, WebhookDenied(_) | WebhookDown(_) | ConversionDown(_)))
}
