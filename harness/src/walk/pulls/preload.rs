//! Has the engine give the nodes the images that a step needs.

use std::time::Instant;

use crate::cluster::Preload;
use crate::deploy::Target;
use crate::kube::{ImageRef, Images, Pull};
use crate::record::{Operation, Work};
use crate::walk::session::Session;

/// Returns whether a node may still have to pull something that the action waits for.
pub async fn before_action(session: &Session<'_>, target: &Target) -> bool {
    if !session.runs_containers() {
        return false;
    }
    let (started, now) = (Instant::now(), session.mirror.now());
    let manifests = target.manifests(&now);
    let images = Images::of(manifests.iter().copied());
    session.cluster.preload_images(&images).await;
    session.spent(Work::Cluster, started);
    let is_loaded = |image| {
        matches!(
            session.cluster.preload_of(image),
            Some(Preload::Loaded { .. })
        )
    };
    // An operator may start pods for a custom resource.
    let has_custom_resource = manifests.iter().any(|it| it.id.kind().contains('.'));
    let may_pull = has_custom_resource || images.has_always || !images.needed.iter().all(is_loaded);
    // A rollback's images have run here before, and Helm leaves one that is stopped pending.
    may_pull && target.operation != Operation::Rollback
}

/// For an image that no manifest foretold, the engine may still have a copy or a login.
pub async fn after_failure(session: &Session<'_>, pull: Pull) -> (ImageRef, Option<Preload>) {
    session
        .cluster
        .preload_again(&pull.image, pull.policy)
        .await;
    let preload = session.cluster.preload_of(&pull.image);
    (pull.image, preload)
}
