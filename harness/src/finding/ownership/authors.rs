//! Which release's own pods made a change, by the audit log.

use crate::finding::PackageStep;
use crate::kube::manager::{is_kubernetes, is_users_tool};
use crate::kube::{Change, ChangeKind, Id, Request, Snapshot, Writes};
use crate::manifest::Installation;

pub struct Authors<'a> {
    writes: Writes<'a>,
    acting: &'a [PackageStep],
    now: &'a Snapshot,
}

impl<'a> Authors<'a> {
    pub fn new(writes: Writes<'a>, acting: &'a [PackageStep], now: &'a Snapshot) -> Self {
        Self {
            writes,
            acting,
            now,
        }
    }

    /// `None` unless every request that can be behind the change is one release's. `known` gives
    /// the owners of earlier objects.
    pub fn release(
        &self,
        change: &Change,
        known: impl Fn(&Id) -> Option<Installation>,
    ) -> Option<Installation> {
        let owner = |id: &Id| {
            let mut declared = self.acting.iter().map(|step| &step.declared);
            let declaring = declared.find(|it| it.includes(id));
            declaring
                .map(|it| it.installation.clone())
                .or_else(|| known(id))
        };
        let release = |request: &Request| {
            // Every release in a namespace may run as its default account, so there the pod decides.
            let account = request.account.as_ref().filter(|it| it.name() != "default");
            account.and_then(owner).or_else(|| {
                let pod = self.now.get(request.pod.as_ref()?)?;
                self.now.owner_chain(pod).find_map(|it| owner(&it.id))
            })
        };
        let mut releases = self.candidates(change).into_iter().map(release);
        let first = releases.next()??;
        releases
            .all(|it| it.as_ref() == Some(&first))
            .then_some(first)
    }

    fn candidates(&self, change: &Change) -> Vec<&'a Request> {
        let manager = change.manager.as_deref().unwrap_or_default();
        if change.id.is_node_state() {
            return by_manager(self.writes.to_nodes.clone(), manager);
        }
        match self.writes.behind(change) {
            none if none.is_empty()
                && change.change == ChangeKind::Created
                && change.stable_id.is_some() =>
            {
                by_manager(self.writes.unnamed_creates(&change.id), manager)
            }
            named => named,
        }
    }
}

/// The log names neither a node's label nor a generated name. A field manager is mostly named after its program.
fn by_manager<'a>(mut requests: Vec<&'a Request>, manager: &str) -> Vec<&'a Request> {
    let name = manager.to_lowercase();
    let is_its = |it: &&Request| !it.program.is_empty() && name.starts_with(&it.program);
    if requests.iter().any(is_its) || is_users_tool(manager) || is_kubernetes(manager) {
        requests.retain(is_its);
    } else {
        requests.retain(|it| it.account.is_some() && !is_kubernetes(&it.program));
    }
    requests
}
