//! Which release's own pods made a change, by the audit log.

use crate::kube::manager::{is_kubernetes, is_users_tool};
use crate::kube::{Change, ChangeKind, Id, Request, Snapshot, Writes};
use crate::manifest::Installation;

/// `None` unless every request that can be behind the change is one release's.
pub fn author<'a>(
    change: &Change,
    writes: &Writes,
    now: &Snapshot,
    owner: impl Fn(&Id) -> Option<&'a Installation>,
) -> Option<&'a Installation> {
    let release = |request: &Request| {
        // Every release in a namespace may run as its default account, so there the pod decides.
        let account = request.account.as_ref().filter(|it| it.name() != "default");
        account.and_then(&owner).or_else(|| {
            let pod = now.get(request.pod.as_ref()?)?;
            now.owner_chain(pod).find_map(|it| owner(&it.id))
        })
    };
    let mut releases = candidates(change, writes).into_iter().map(release);
    let first = releases.next()??;
    releases.all(|it| it == Some(first)).then_some(first)
}

fn candidates<'a>(change: &Change, writes: &Writes<'a>) -> Vec<&'a Request> {
    let manager = change.manager.as_deref().unwrap_or_default();
    if change.id.is_node_state() {
        return by_manager(writes.to_nodes.clone(), manager);
    }
    let named = writes.behind(change);
    match named.is_empty() && change.change == ChangeKind::Created && change.stable_id.is_some() {
        true => by_manager(writes.unnamed_creates(&change.id), manager),
        false => named,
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
