//! What a hook that was only simulated could have done, had it run.

use crate::kube::rbac::{Permission, granted_to};
use crate::kube::{HookPhase, HookRun, Id, JournalEntry, PodTemplate, Snapshot};

/// The verbs with which a hook can bring an object up to date.
pub const WRITE_VERBS: &[&str] = &["create", "patch", "update"];

#[derive(Clone)]
pub struct SimulatedHook {
    pub id: Id,
    pub phase: HookPhase,
    /// What its ServiceAccount was allowed while it ran.
    permissions: Vec<Permission>,
    /// It knows each kind's group and resource.
    cluster: Snapshot,
}

impl SimulatedHook {
    /// The Jobs and Pods among `runs`. `journal` is their step's, which began with `before`.
    pub fn all(runs: &[HookRun], before: &Snapshot, journal: &[JournalEntry]) -> Vec<Self> {
        let of_run = |run: &HookRun| {
            let pod = PodTemplate::of(&run.object).filter(|_| run.runs_pods())?;
            // Helm makes and deletes a hook's roles around it, and the package's own go before a post-delete hook.
            let mut cluster = before.clone();
            for entry in journal {
                let version = entry.delta.object().map(|it| it.resource_version);
                if version <= Some(*run.resource_versions.end()) {
                    cluster.apply(&entry.delta);
                }
            }
            let has_token =
                pod.spec.automount_service_account_token != Some(false) || pod.has_token_volume();
            let granted = granted_to(&pod.account(), &cluster);
            let permissions = granted.into_iter().filter(|_| has_token).collect();
            Some(Self {
                id: run.object.id.clone(),
                phase: run.phase,
                permissions,
                cluster,
            })
        };
        runs.iter().filter_map(of_run).collect()
    }

    /// Whether it may use one of the verbs on the object. Node state counts as the nodes.
    pub fn may(&self, verbs: &[&str], id: &Id) -> bool {
        let (kind, name) = match id.is_node_state() {
            true => ("node", None),
            false => (id.kind(), Some(id.name())),
        };
        let Some(store) = self.cluster.store(kind) else {
            return false;
        };
        verbs.iter().any(|&verb| {
            let wanted = Permission {
                namespace: name.and(id.namespace()).map(str::to_owned),
                group: store.kind.group.clone(),
                resource: store.kind.plural.clone(),
                name: name.map(str::to_owned),
                verb: verb.into(),
            };
            self.permissions.iter().any(|it| it.covers(&wanted))
        })
    }
}
