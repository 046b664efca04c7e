//! Removes copies with all that was made for them, and the operator's pods.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use super::bench::Bench;
use super::copies::Naming;
use super::kubectl;
use crate::deploy::Result;
use crate::kube::custom::Family;
use crate::kube::{Object, PodTemplate, Snapshot, items};

const REMOVAL_TIMEOUT: Duration = Duration::from_secs(45);

impl Bench<'_> {
    /// Deletes them, and what their operator leaves.
    pub async fn remove(&self, copies: &[Family]) -> Result<()> {
        let (heads, mirror) = (self.heads(copies), self.ctx.deploy.mirror);
        kubectl::delete("copies", &heads, self.ctx).await?;
        if !self.has_crashed() && !self.is_down {
            self.until_gone(&heads, REMOVAL_TIMEOUT).await?;
        }
        mirror.sync_kinds(&[self.original().kind()]).await?;
        kubectl::remove_finalizers(&self.heads(copies), self.ctx).await?;
        self.delete_leftovers(copies).await?;
        if self.copies.naming == Naming::InPlace {
            // The next copy needs their names, unless those are drawn.
            self.until_swept(copies, |it| {
                it.id.kind() != "pod" || it.stable_id().is_none()
            })
            .await?;
        }
        Ok(())
    }

    /// At the end, for every copy that was made.
    pub async fn sweep(&self) -> Result<()> {
        let made = Vec::from_iter(self.made.values().map(|(copy, _)| copy.clone()));
        self.delete_leftovers(&made).await?;
        self.until_swept(&made, |_| true).await
    }

    fn leftovers(&self, copies: &[Family]) -> Vec<Arc<Object>> {
        let now = self.ctx.now();
        let members = copies.iter().flat_map(|it| it.made_since(&now));
        let is_made_up = |it: &&Arc<Object>| {
            self.made_up.contains(it.name())
                && copies.iter().any(|copy| copy.is_new(it))
                && Family::is_child(it)
        };
        let named = now.objects().filter(is_made_up).cloned();
        let all = members.chain(named).chain(self.heads(copies));
        Vec::from_iter(BTreeMap::from_iter(all.map(|it| (it.id.clone(), it))).into_values())
    }

    /// The garbage collector may take half a minute to learn of a new kind, so owned children are deleted too.
    async fn delete_leftovers(&self, copies: &[Family]) -> Result<()> {
        let mut doomed = self.leftovers(copies);
        doomed.retain(|it| {
            it.terminating_since().is_none() && (Family::is_child(it) || it.owners().is_empty())
        });
        kubectl::delete("leftovers", &doomed, self.ctx).await
    }

    async fn until_swept(&self, copies: &[Family], is_awaited: fn(&Object) -> bool) -> Result<()> {
        let left = |is_wanted: fn(&Object) -> bool| {
            Vec::from_iter(
                self.leftovers(copies)
                    .into_iter()
                    .filter(|it| is_wanted(it)),
            )
        };
        // Nothing needs their pods to end gracefully. With the workloads gone, none is replaced.
        let workloads = left(|it| PodTemplate::of(it).is_some() && it.id.kind() != "pod");
        self.until_gone(&workloads, REMOVAL_TIMEOUT).await?;
        kubectl::delete("pods", &left(|it| it.id.kind() == "pod"), self.ctx).await?;
        if !self.until_gone(&left(is_awaited), REMOVAL_TIMEOUT).await? {
            let held = left(|it| !items(&it.metadata()["finalizers"]).is_empty());
            kubectl::remove_finalizers(&held, self.ctx).await?;
            kubectl::delete("leftovers", &left(|_| true), self.ctx).await?;
            self.until_gone(&left(is_awaited), REMOVAL_TIMEOUT).await?;
        }
        Ok(())
    }

    /// Returns whether they went in time.
    pub async fn until_gone(&self, objects: &[Arc<Object>], timeout: Duration) -> Result<bool> {
        let (deploy, commands) = (self.ctx.deploy, &self.ctx.deploy.commands);
        let are_gone = |now: &Snapshot| objects.iter().all(|it| !now.has(it)).then_some(());
        let deadline = self.ctx.clock.deadline(timeout);
        self.show_progress();
        Ok(commands
            .unless_stopped(deploy.mirror.until(&deadline, are_gone))
            .await?
            .is_some())
    }

    /// Deletes the operator's pods, and waits until new ones work. It spares them the wait for the old ones' lease.
    pub async fn restart_operator(&mut self) -> Result<()> {
        let (ctx, now) = (self.ctx, self.ctx.now());
        let (pods, led) = (self.operator.pods(&now), self.operator.leases(&now));
        kubectl::delete("operator", &pods, ctx).await?;
        self.until_gone(&pods, REMOVAL_TIMEOUT).await?;
        let mut stale = self.operator.stale_leases(&ctx.now());
        stale.retain(|it| led.contains(&it.id));
        kubectl::delete("leases", &stale, ctx).await?;
        self.is_down = !self.operator.until_serving(self.log, ctx).await?;
        // Many operators read their objects before they lead.
        let leads = |now: &Snapshot| {
            (self.is_down || self.operator.leases(now).len() >= led.len()).then_some(())
        };
        let deadline = ctx.clock.deadline(REMOVAL_TIMEOUT);
        (ctx.deploy.commands)
            .unless_stopped(ctx.deploy.mirror.until(&deadline, leads))
            .await?;
        self.runs = self.operator.runs(&self.ctx.now());
        Ok(())
    }
}
