//! Who each object belongs to, and the step and field manager that made it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use imbl::OrdMap;

use super::authors::author;
use super::reactions::Reactions;
use super::user_edits::UserEdits;
use crate::finding::PackageStep;
use crate::kube::manager::{is_kubernetes, is_users_tool};
use crate::kube::{
    Change, ChangeKind, HookOutcome, HookPhase, HookRun, Id, IdPattern, Inventory, Leftover, Writes,
};
use crate::manifest::{Declared, Installation};
use crate::record::Operation;

#[derive(Clone, Debug, PartialEq)]
struct Origin {
    step: String,
    manager: Option<String>,
    /// `None` for the user's and the cluster's own.
    owner: Option<Installation>,
    is_users: bool,
}

#[derive(Clone, Default)]
pub struct Ownership {
    /// Objects that came together share one.
    origins: OrdMap<Id, Arc<Origin>>,
    declared_crds: BTreeSet<Id>,
    /// Oldest first.
    installed: Vec<Installation>,
    /// The field managers of the controllers that have created something for a package.
    controllers: BTreeSet<String>,
    /// The post-delete hooks that have run since the package was last deployed.
    post_delete_hooks: BTreeMap<Installation, Vec<Id>>,
    pub edits: UserEdits,
    /// The edits before the last step.
    pub earlier_edits: UserEdits,
    pub reactions: Reactions,
}

/// One step, as ownership sees it.
pub struct OwnershipEntry<'a> {
    pub step: &'a str,
    pub packages: &'a [PackageStep],
    pub writes: Writes<'a>,
    /// It is an `apply`, a `remove` or a plain `run`.
    pub is_users: bool,
    pub changes: &'a [Change],
    pub hooks: &'a [HookRun],
    pub after: &'a Inventory,
}

impl<'a> OwnershipEntry<'a> {
    /// The release, of those that the step acts on, that has the object in its manifests.
    fn declaring(&self, id: &Id) -> Option<&'a Installation> {
        let step = self.packages.iter().find(|it| it.declared.includes(id))?;
        Some(&step.declared.installation)
    }
}

impl Ownership {
    /// Records one step.
    pub fn enter(&mut self, entry: &OwnershipEntry) {
        for step in entry.packages {
            self.record_post_delete_hooks(step, entry);
            let (crds, installation) = (step.declared.crds.iter(), &step.declared.installation);
            self.declared_crds.extend(crds.map(|crd| crd.id.clone()));
            self.installed.retain(|other| other != installation);
            if step.is_installed {
                self.installed.push(installation.clone());
            }
        }
        self.record_edits(entry);
        self.record_origins(entry);
        for step in entry.packages.iter().filter(|step| step.is_done) {
            self.adopt(&step.declared);
        }
    }

    fn record_origins(&mut self, entry: &OwnershipEntry) {
        // Owners first, so that what they own can follow them.
        let depth = |change: &&Change| {
            let object = entry.after.object(&change.id)?;
            Some(entry.after.snapshot.owner_chain(object).count())
        };
        let mut changes: Vec<&Change> = entry.changes.iter().collect();
        changes.sort_by_cached_key(depth);
        let mut last: Option<Arc<Origin>> = None;
        for &change in &changes {
            let spread_to_a_node = change.id.is_node_state()
                && change.fields.iter().any(|field| field.before.is_none());
            if change.change == ChangeKind::Created
                || spread_to_a_node && !self.origins.contains_key(&change.id)
            {
                let (step, manager) = (entry.step.to_owned(), change.manager.clone());
                let owner = self.owner_of(change, entry);
                let is_controller = |name: &String| !is_users_tool(name) && !is_kubernetes(name);
                let controller = owner.as_ref().and(manager.clone().filter(is_controller));
                self.controllers.extend(controller);
                let origin = Origin {
                    is_users: owner.is_none()
                        && entry.is_users
                        && manager.as_deref().is_none_or(is_users_tool),
                    step,
                    manager,
                    owner,
                };
                last.take_if(|last| **last != origin);
                let shared = last.get_or_insert_with(|| Arc::new(origin));
                self.origins.insert(change.id.clone(), shared.clone());
            }
        }
        self.record_reactions(&changes, entry);
    }

    fn record_reactions(&mut self, changes: &[&Change], entry: &OwnershipEntry) {
        let is_reaction = |change: &&Change| {
            let manager = change.manager.as_ref();
            (manager.is_some_and(|it| self.controllers.contains(it))
                || self.author(change, entry).is_some())
                && self.owner(&change.id).is_some()
        };
        let by_controllers = Vec::from_iter(changes.iter().copied().filter(is_reaction));
        if by_controllers.is_empty() {
            return;
        }
        let is_created = |change: &&Change| change.change == ChangeKind::Created;
        let is_new_of_user = |it: &&Change| is_created(it) && self.is_users(&it.id);
        let adds_objects = entry.is_users && changes.iter().any(is_new_of_user);
        // A namespace's name is in much that has nothing to do with it.
        let users = self.origins.iter().filter(|(id, origin)| {
            origin.is_users && id.kind() != "namespace" && entry.after.object(id).is_some()
        });
        let users = Vec::from_iter(users.map(|(id, _)| id));
        for change in &by_controllers {
            if adds_objects {
                self.reactions.changes.add(change);
            }
            if is_created(change) {
                self.reactions
                    .add_if_made_for(change, &users, &entry.after.snapshot);
            }
        }
    }

    /// A package takes over what it declares, such as the CRDs that an earlier install left.
    fn adopt(&mut self, declared: &Declared) {
        let crds = declared.crds.iter().map(|crd| &crd.id);
        for id in declared.objects.iter().chain(crds) {
            let origin = self.origins.get_mut(id).map(Arc::make_mut);
            if let Some(owner) = origin.and_then(|it| it.owner.as_mut()) {
                owner.clone_from(&declared.installation);
            }
        }
    }

    fn record_post_delete_hooks(&mut self, step: &PackageStep, entry: &OwnershipEntry) {
        let installation = step.declared.installation.clone();
        let ran = self.post_delete_hooks.entry(installation).or_default();
        if !matches!(step.operation, Operation::Delete | Operation::Hooks) {
            ran.clear();
        }
        let ended = entry.hooks.iter().filter(|run| {
            run.phase == HookPhase::PostDelete && run.outcome != HookOutcome::Unfinished
        });
        ran.extend(ended.map(|run| run.object.id.clone()));
    }

    fn record_edits(&mut self, entry: &OwnershipEntry) {
        self.earlier_edits = self.edits.clone();
        for change in entry.changes {
            if self.is_the_users(change, entry) {
                self.edits.add(change);
            } else if !entry.packages.is_empty() {
                self.edits.overwrite(change);
            }
        }
    }

    fn owner_of(&self, change: &Change, entry: &OwnershipEntry) -> Option<Installation> {
        if let Some(declaring) = entry.declaring(&change.id) {
            return Some(declaring.clone());
        }
        let object = entry.after.object(&change.id);
        let parent = object.and_then(|object| entry.after.snapshot.owners_of(object).next());
        if let Some(parent) = parent.filter(|parent| parent.id.kind() != "node") {
            return self.owner(&parent.id).cloned();
        }
        let author = self.author(change, entry);
        if author.is_some() || self.is_the_users(change, entry) {
            return author;
        }
        let namespace = object.and_then(|object| object.namespace());
        let acting = entry.packages.iter().map(|it| &it.declared.installation);
        let mut candidates = acting.chain(self.installed.iter().rev());
        let first = candidates.clone().next();
        let beside = candidates.find(|it| Some(&*it.namespace) == namespace);
        beside.or(first).cloned()
    }

    /// During the user's own step, a package's controller may write too.
    fn is_the_users(&self, change: &Change, entry: &OwnershipEntry) -> bool {
        let manager = change.manager.as_ref();
        entry.is_users
            && !manager.is_some_and(|name| self.controllers.contains(name))
            && self.author(change, entry).is_none()
    }

    fn author(&self, change: &Change, entry: &OwnershipEntry) -> Option<Installation> {
        let owner = |id: &Id| entry.declaring(id).or_else(|| self.owner(id));
        author(change, &entry.writes, &entry.after.snapshot, owner).cloned()
    }

    /// If the hook's name is generated, `hook` ends in `*`.
    pub fn has_run_post_delete(&self, hook: &Id, installation: &Installation) -> bool {
        let pattern = IdPattern::from(hook.as_str());
        let ran = self.post_delete_hooks.get(installation);
        ran.is_some_and(|ran| ran.iter().any(|id| pattern.matches(id.as_str())))
    }

    /// `None` for the user's and the cluster's own objects.
    pub fn owner(&self, id: &Id) -> Option<&Installation> {
        self.origins.get(id)?.owner.as_ref()
    }

    pub fn belongs(&self, id: &Id, installation: &Installation) -> bool {
        self.owner(id) == Some(installation)
    }

    /// Whether one of the user's own steps made it.
    pub fn is_users(&self, id: &Id) -> bool {
        self.origins.get(id).is_some_and(|origin| origin.is_users)
    }

    pub fn has_packages(&self) -> bool {
        self.origins.values().any(|origin| origin.owner.is_some())
    }

    pub fn was_declared(&self, crd: &Id) -> bool {
        self.declared_crds.contains(crd)
    }

    pub fn leftover(&self, id: &Id) -> Option<Leftover> {
        let Origin { step, manager, .. } = Origin::clone(self.origins.get(id)?);
        let id = id.clone();
        Some(Leftover { id, step, manager })
    }

    pub fn leftovers(&self, now: &Inventory, baseline: &Inventory) -> Vec<Leftover> {
        let unknown = |id: &Id| Leftover {
            id: id.clone(),
            step: "unknown".into(),
            manager: None,
        };
        let leftover = |id| self.leftover(id).unwrap_or_else(|| unknown(id));
        now.added_since(baseline).map(leftover).collect()
    }
}
