//! What an action means for a package, worked out before it runs, and then done.

use std::sync::Arc;

use super::release::{Manner, Purpose, Revision, helm_revision};
use super::{Act, Halt, Packages, Rendered, hooks, kubectl, via_helm, via_kubectl, wait};
use crate::finding::Deed;
use crate::model::{HookPhase, Id, Via};
use crate::scenario::{Action, Delete, Deploy, Fate, Role};

pub struct Intent {
    pub deed: Deed,
    pub rendered: Arc<Rendered>,
    manner: Manner,
    /// For a rollback through Helm.
    pub(super) revision: Option<u32>,
}

impl Intent {
    /// The phases whose hooks may run, in order.
    pub fn phases(&self) -> Vec<HookPhase> {
        match self.deed {
            _ if self.manner.without_hooks => Vec::new(),
            Deed::Install => vec![HookPhase::PreInstall, HookPhase::PostInstall],
            Deed::Reapply | Deed::Upgrade => vec![HookPhase::PreUpgrade, HookPhase::PostUpgrade],
            Deed::Rollback => vec![HookPhase::PreRollback, HookPhase::PostRollback],
            Deed::Delete => vec![HookPhase::PreDelete, HookPhase::PostDelete],
            Deed::Hooks(phase) => vec![phase],
        }
    }

    /// Runs the hooks that are kindwalk's to run, around `work`.
    pub(super) async fn between_hooks(
        &self,
        act: &Act<'_>,
        work: impl Future<Output = Result<(), Halt>>,
    ) -> Result<(), Halt> {
        let (phases, only_files) = (self.phases(), self.rendered.via == Via::Helm);
        if let Some(pre) = phases.first() {
            hooks::run(&self.rendered, *pre, only_files, act).await?;
        }
        work.await?;
        if let Some(post) = phases.last() {
            hooks::run(&self.rendered, *post, only_files, act).await?;
        }
        Ok(())
    }
}

impl Packages<'_> {
    /// Renders the action's package, if it has one. Nothing is changed yet.
    pub async fn intend(&mut self, action: &Action, act: &Act<'_>) -> Result<Option<Intent>, Halt> {
        let mut manner = Manner::default();
        let (deed, rendered) = match action {
            Action::Apply(_) | Action::Remove(_) | Action::Run { role: None, .. } => {
                return Ok(None);
            }
            Action::Rollback(deploy) => return self.intend_rollback(deploy).map(Some),
            Action::Hooks { package, phase } => {
                let purpose = match phase {
                    HookPhase::PreInstall | HookPhase::PostInstall => Some(Purpose::Install),
                    HookPhase::PreUpgrade | HookPhase::PostUpgrade => Some(Purpose::Upgrade),
                    _ => None,
                };
                let rendered = match purpose {
                    Some(_) => self.latest_for(package, purpose, act).await?,
                    None => self.latest(package, act).await?,
                };
                (Deed::Hooks(*phase), rendered)
            }
            Action::Delete(Delete { package, hooks, .. }) => {
                manner.without_hooks = !hooks;
                (Deed::Delete, self.latest(package, act).await?)
            }
            Action::Run {
                role: Some(Role::Delete(package)),
                ..
            } => (Deed::Delete, self.latest(package, act).await?),
            Action::Run {
                role: Some(role @ (Role::Install(package) | Role::Upgrade(package))),
                ..
            } => {
                manner.is_upgrade = matches!(role, Role::Upgrade(_));
                let rendered = self.latest_for(package, manner.purpose(), act).await?;
                (
                    self.deed_of(&rendered, manner, act)
                        .unwrap_or(Deed::Upgrade),
                    rendered,
                )
            }
            Action::Install(deploy) | Action::Upgrade(deploy) => {
                let is_upgrade = matches!(action, Action::Upgrade(_));
                manner = Manner {
                    crds: deploy.crds,
                    without_hooks: !deploy.hooks,
                    without_pruning: !deploy.prune,
                    is_upgrade,
                };
                let rendered = self
                    .rendered(&deploy.package, &deploy.values, manner.purpose(), act)
                    .await?;
                (self.deed_of(&rendered, manner, act)?, rendered)
            }
        };
        Ok(Some(Intent {
            deed,
            rendered,
            manner,
            revision: None,
        }))
    }

    fn deed_of(&self, rendered: &Rendered, manner: Manner, act: &Act) -> Result<Deed, Halt> {
        let installation = &rendered.installation;
        let release = self.releases.get(installation);
        let last = release.and_then(|release| release.revisions.last());
        let is_installed = self.has_release(installation, rendered.via, &act.mirror.now())
            || rendered.via == Via::Kubectl && manner.is_upgrade && release.is_some();
        let is_repeated = |last: &Revision| {
            (&last.rendered.key, &last.rendered.values, last.manner)
                == (&rendered.key, &rendered.values, manner)
        };
        match last {
            Some(last) if is_installed && is_repeated(last) => Ok(Deed::Reapply),
            _ if is_installed => Ok(Deed::Upgrade),
            _ if !manner.is_upgrade => Ok(Deed::Install),
            _ => Err(Halt::Failed(format!(
                "The release {} is not installed in the namespace {}, so it cannot be upgraded. \
                 Install it first, and give both packages the same `release` and `namespace`.",
                installation.release, installation.namespace
            ))),
        }
    }

    fn intend_rollback(&self, deploy: &Deploy) -> Result<Intent, Halt> {
        let mut revisions = self
            .releases
            .values()
            .flat_map(|release| &release.revisions);
        let target = revisions
            .rfind(|revision| revision.rendered.key == deploy.package)
            .ok_or_else(|| {
                Halt::Failed(format!(
                    "No revision was made from the package {}, so there is none to go back to.",
                    deploy.package
                ))
            })?;
        Ok(Intent {
            deed: Deed::Rollback,
            rendered: target.rendered.clone(),
            manner: Manner {
                without_hooks: !deploy.hooks,
                ..Manner::default()
            },
            revision: target.number,
        })
    }

    pub async fn perform(
        &mut self,
        action: &Action,
        intent: &Intent,
        act: &Act<'_>,
    ) -> Result<(), Halt> {
        let (rendered, installation) = (&intent.rendered, &intent.rendered.installation);
        match action {
            Action::Install(deploy) | Action::Upgrade(deploy) | Action::Rollback(deploy) => {
                // Even a deploy that fails half-way leaves something to delete.
                let release = self.releases.entry(installation.clone()).or_default();
                match rendered.via {
                    Via::Helm => via_helm::deploy(deploy, intent, self.helm_major, act).await?,
                    Via::Kubectl => via_kubectl::deploy(deploy, intent, release, act).await?,
                }
            }
            Action::Delete(delete) => {
                match rendered.via {
                    Via::Helm => via_helm::delete(delete, intent, act).await?,
                    Via::Kubectl => {
                        via_kubectl::delete(delete, intent, self.releases.get(installation), act)
                            .await?
                    }
                }
                self.releases.remove(installation);
                delete_what_is_kept(delete, rendered, act).await?;
            }
            Action::Hooks { phase, .. } => hooks::run_alone(rendered, *phase, act).await?,
            Action::Run { script, .. } => act.run_script(script, self.scenario).await?,
            Action::Apply(_) | Action::Remove(_) => {}
        }
        match intent.deed {
            Deed::Hooks(_) => {}
            Deed::Delete => drop(self.releases.remove(installation)),
            _ => {
                let now = act.mirror.sync_kinds(&["secret"]).await?;
                let number = helm_revision(installation, &now);
                let revision = Revision {
                    rendered: rendered.clone(),
                    manner: intent.manner,
                    number,
                };
                self.releases
                    .entry(installation.clone())
                    .or_default()
                    .revisions
                    .push(revision);
            }
        }
        Ok(())
    }
}

async fn delete_what_is_kept(
    delete: &Delete,
    rendered: &Rendered,
    act: &Act<'_>,
) -> Result<(), Halt> {
    let mut ids = Vec::new();
    if delete.crds == Fate::Delete {
        ids.extend(rendered.crds.iter().map(|crd| crd.id.clone()));
    }
    if delete.namespace == Fate::Delete {
        ids.push(Id::new("namespace", None, rendered.namespace()));
    }
    let doomed = kubectl::delete(&ids, &format!("{}-rest", rendered.key), act).await?;
    if delete.wait {
        wait::until_gone(&doomed, act).await?;
    }
    Ok(())
}
