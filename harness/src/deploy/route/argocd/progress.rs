//! Waits for the health of what a sync has applied.

use std::collections::HashMap;
use std::sync::Arc;

use crate::api::Follower;
use crate::deploy::wait::{self, first_of, to_be_ready};
use crate::deploy::{DeployContext, DeployError, Result};
use crate::kube::argocd::{Health, health};
use crate::kube::{Id, Object, Snapshot, text, workloads};
use crate::record::CoverageGap;

/// Follows the cluster from before a command, since a Job may finish and remove itself before kubectl has exited.
pub struct Progress<'a> {
    ctx: &'a DeployContext<'a>,
    follower: Follower<'a>,
    last_seen: HashMap<Id, Arc<Object>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    /// More of the sync waits for these objects.
    NextWave,
    End,
}

impl<'a> Progress<'a> {
    pub fn new(ctx: &'a DeployContext<'a>) -> Self {
        let mut follower = ctx.mirror.follow();
        follower.unread();
        let last_seen = HashMap::new();
        Self {
            ctx,
            follower,
            last_seen,
        }
    }

    pub async fn until_healthy(&mut self, ids: &[Id], then: Then) -> Result<()> {
        let (ctx, mut passed_over) = (self.ctx, Vec::new());
        wait::existing(ids, ctx).await?;
        let is_before_a_wave = then == Then::NextWave;
        let waited = ctx.until(|now| {
            for entry in self.follower.unread() {
                let object = entry.delta.object().filter(|it| ids.contains(&it.id));
                self.last_seen.extend(object.map(|it| (it.id.clone(), it.clone())));
            }
            let mut pending = Vec::new();
            passed_over.clear();
            for object in ids.iter().filter_map(|id| now.get(id).or(self.last_seen.get(id))) {
                let (id, is_gone) = (&object.id, !now.has(object));
                match health(object, ctx.runs_containers) {
                    Health::Healthy => {}
                    Health::Degraded(why) => return Err(refused(format!("{id} is degraded: {why}."))),
                    _ if is_gone && object.is_hook() => {
                        return Err(refused(format!("The hook {id} was deleted before it finished.")));
                    }
                    _ if is_gone => {}
                    Health::Progressing(_) if is_before_a_wave && waits_for_a_pod(object, now) => {
                        return Err(refused(format!(
                            "{id} is bound only once a pod uses it, and the rest of the sync waits until it is bound."
                        )));
                    }
                    Health::Progressing(why) => pending.push(to_be_ready(id, &why)),
                    _ if !is_before_a_wave => {}
                    Health::Suspended => pending.push(to_be_ready(id, "it is suspended")),
                    Health::AwaitsCluster(what) => passed_over.push((id.clone(), what)),
                }
            }
            Ok(first_of(pending.into_iter(), |what| what))
        });
        waited.await?;
        for (id, what) in passed_over {
            ctx.recorder().emit(CoverageGap::HealthPassedOver(id, what));
        }
        Ok(())
    }
}

fn refused(why: String) -> DeployError {
    DeployError::Refused(why)
}

/// A claim that nothing uses so far, of a class that binds at the first use.
fn waits_for_a_pod(claim: &Object, now: &Snapshot) -> bool {
    let class = Id::new(
        "storageclass",
        None,
        text(&claim.spec()["storageClassName"]),
    );
    claim.id.kind() == "persistentvolumeclaim"
        && claim.spec()["volumeName"].is_null()
        && now.get(&class).is_some_and(|it| it.body["volumeBindingMode"] == "WaitForFirstConsumer")
        && !workloads(now).any(|it| it.uses_claim(&claim.id))
        // An operator may make the pod.
        && !now.objects().any(|it| it.id.kind().contains('.') && it.namespace() == claim.namespace())
}
