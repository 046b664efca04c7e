//! What an action means for a package, worked out before it runs, and then done.

use std::sync::Arc;

use super::release::{DeployOptions, Purpose, Revision, helm_revision};
use super::{
    ActionContext, ActionError, Packages, Rendered, hooks, kubectl, via_helm, via_kubectl, wait,
};
use crate::model::{HookPhase, Id, Operation, Via};
use crate::scenario::{Action, Delete, DeletePolicy, Deploy, Hooks, Script};

pub struct Intent {
    pub operation: Operation,
    pub rendered: Arc<Rendered>,
    options: DeployOptions,
    phase: Option<HookPhase>,
    /// For a rollback through Helm.
    pub(super) revision: Option<u32>,
}

impl Intent {
    /// The phases whose hooks may run, in order.
    pub fn phases(&self) -> Vec<HookPhase> {
        match self.operation {
            _ if self.options.without_hooks => Vec::new(),
            Operation::Install => vec![HookPhase::PreInstall, HookPhase::PostInstall],
            Operation::Reapply | Operation::Upgrade => {
                vec![HookPhase::PreUpgrade, HookPhase::PostUpgrade]
            }
            Operation::Rollback => vec![HookPhase::PreRollback, HookPhase::PostRollback],
            Operation::Delete => vec![HookPhase::PreDelete, HookPhase::PostDelete],
            _ => Vec::from_iter(self.phase),
        }
    }

    /// Runs the hooks that are kindwalk's to run, around `work`.
    pub(super) async fn between_hooks(
        &self,
        act: &ActionContext<'_>,
        work: impl Future<Output = Result<(), ActionError>>,
    ) -> Result<(), ActionError> {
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
    pub async fn intend(
        &mut self,
        action: &Action,
        act: &ActionContext<'_>,
    ) -> Result<Option<Intent>, ActionError> {
        let mut options = DeployOptions::default();
        let (operation, rendered) = match action {
            Action::Apply(_) | Action::Remove(_) | Action::Run(Script { acts_as: None, .. }) => {
                return Ok(None);
            }
            Action::Rollback(deploy) => return self.intend_rollback(deploy).map(Some),
            Action::Hooks(Hooks { package, phase }) => {
                let purpose = match phase {
                    HookPhase::PreInstall | HookPhase::PostInstall => Some(Purpose::Install),
                    HookPhase::PreUpgrade | HookPhase::PostUpgrade => Some(Purpose::Upgrade),
                    _ => None,
                };
                let rendered = match purpose {
                    Some(_) => self.latest_for(package, purpose, act).await?,
                    None => self.latest(package, act).await?,
                };
                (Operation::Hooks, rendered)
            }
            Action::Delete(Delete { package, hooks, .. }) => {
                options.without_hooks = !hooks;
                (Operation::Delete, self.latest(package, act).await?)
            }
            Action::Run(Script {
                acts_as: Some((Operation::Delete, package)),
                ..
            }) => (Operation::Delete, self.latest(package, act).await?),
            Action::Run(Script {
                acts_as: Some((role, package)),
                ..
            }) => {
                options.is_upgrade = matches!(role, Operation::Upgrade);
                let rendered = self.latest_for(package, options.purpose(), act).await?;
                (
                    self.deed_of(&rendered, options, act)
                        .unwrap_or(Operation::Upgrade),
                    rendered,
                )
            }
            Action::Install(deploy) | Action::Upgrade(deploy) => {
                let is_upgrade = matches!(action, Action::Upgrade(_));
                options = DeployOptions {
                    crds: deploy.crds,
                    without_hooks: !deploy.hooks,
                    without_pruning: !deploy.prune,
                    is_upgrade,
                };
                let rendered = self
                    .rendered(&deploy.package, &deploy.values, options.purpose(), act)
                    .await?;
                (self.deed_of(&rendered, options, act)?, rendered)
            }
        };
        Ok(Some(Intent {
            operation,
            rendered,
            options,
            revision: None,
            phase: match action {
                Action::Hooks(hooks) => Some(hooks.phase),
                _ => None,
            },
        }))
    }

    fn deed_of(
        &self,
        rendered: &Rendered,
        options: DeployOptions,
        act: &ActionContext,
    ) -> Result<Operation, ActionError> {
        let installation = &rendered.installation;
        let release = self.releases.get(installation);
        let last = release.and_then(|release| release.revisions.last());
        let is_installed = self.has_release(installation, rendered.via, &act.mirror.now())
            || rendered.via == Via::Kubectl && options.is_upgrade && release.is_some();
        let is_repeated = |last: &Revision| {
            (&last.rendered.key, &last.rendered.values, last.options)
                == (&rendered.key, &rendered.values, options)
        };
        match last {
            Some(last) if is_installed && is_repeated(last) => Ok(Operation::Reapply),
            _ if is_installed => Ok(Operation::Upgrade),
            _ if !options.is_upgrade => Ok(Operation::Install),
            _ => Err(ActionError::Failed(format!(
                "The release {} is not installed in the namespace {}, so it cannot be upgraded. \
                 Install it first, and give both packages the same `release` and `namespace`.",
                installation.release, installation.namespace
            ))),
        }
    }

    fn intend_rollback(&self, deploy: &Deploy) -> Result<Intent, ActionError> {
        let mut revisions = self
            .releases
            .values()
            .flat_map(|release| &release.revisions);
        let target = revisions
            .rfind(|revision| revision.rendered.key == deploy.package)
            .ok_or_else(|| {
                ActionError::Failed(format!(
                    "No revision was made from the package {}, so there is none to go back to.",
                    deploy.package
                ))
            })?;
        Ok(Intent {
            operation: Operation::Rollback,
            rendered: target.rendered.clone(),
            options: DeployOptions {
                without_hooks: !deploy.hooks,
                ..DeployOptions::default()
            },
            revision: target.number,
            phase: None,
        })
    }

    pub async fn perform(
        &mut self,
        action: &Action,
        intent: &Intent,
        act: &ActionContext<'_>,
    ) -> Result<(), ActionError> {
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
            Action::Hooks(Hooks { phase, .. }) => hooks::run_alone(rendered, *phase, act).await?,
            Action::Run(script) => act.run_script(&script.text, self.scenario).await?,
            Action::Apply(_) | Action::Remove(_) => {}
        }
        match intent.operation {
            Operation::Hooks => {}
            Operation::Delete => drop(self.releases.remove(installation)),
            _ => {
                let now = act.mirror.sync_kinds(&["secret"]).await?;
                let number = helm_revision(installation, &now);
                let revision = Revision {
                    rendered: rendered.clone(),
                    options: intent.options,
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
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let mut ids = Vec::new();
    if delete.crds == DeletePolicy::Delete {
        ids.extend(rendered.crds.iter().map(|crd| crd.id.clone()));
    }
    if delete.namespace == DeletePolicy::Delete {
        ids.push(Id::new("namespace", None, rendered.namespace()));
    }
    let doomed = kubectl::delete(&ids, &format!("{}-rest", rendered.key), act).await?;
    if delete.wait {
        wait::until_gone(&doomed, act).await?;
    }
    Ok(())
}
