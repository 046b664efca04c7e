//! What a package needs from whoever installs it, and the flag or key that supplies that.

use super::cause::{Cause, Refusal};
use super::messages::{declared_id, matches, release_id};
use crate::finding::Facts;
use crate::kube::{Id, items, text};
use crate::wording::listed;

/// The shared APIs whose group does not name the project behind them.
const PROVIDERS: [(&str, &str); 7] = [
    ("autoscaling.k8s.io", "the Vertical Pod Autoscaler"),
    ("cluster.x-k8s.io", "Cluster API"),
    ("gateway.networking.k8s.io", "the Gateway API's CRDs"),
    ("k8s.cni.cncf.io", "Multus"),
    ("monitoring.coreos.com", "the Prometheus Operator"),
    ("secrets-store.csi.x-k8s.io", "the Secrets Store CSI Driver"),
    ("snapshot.storage.k8s.io", "the CSI snapshotter"),
];

/// Who usually provides the group's kinds. `None` for one of Kubernetes' own groups.
fn provider(group: &str) -> Option<&str> {
    let known = PROVIDERS.iter().find(|(it, _)| group.ends_with(it));
    let labels = Vec::from_iter(group.rsplit('.'));
    match labels[..] {
        _ if known.is_some() => known.map(|(_, name)| *name),
        ["io", "x-k8s", project, ..] => Some(project),
        ["io", "k8s", ..] | [_] | [] => None,
        [_, project, ..] => Some(project),
    }
}

fn prerequisites<'a>(
    facts: &Facts,
    providers: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    let providers = indexmap::IndexSet::<_>::from_iter(providers);
    (!providers.is_empty()).then(|| {
        let providers = listed(providers, 3);
        let how = match facts.is_audit {
            true => "give its chart or its CRDs with `--with SRC`",
            false => "install its chart or its CRDs under `setup`",
        };
        format!("That usually comes with {providers}: {how}.")
    })
}

pub(super) fn kind(facts: &Facts, output: &str) -> Option<Refusal> {
    let pattern =
        r#"(?:for name: "([^"]*)"[^\n]*?)?no matches for kind "(\w+)" in version "([^"]+)""#;
    let (all, mut providers) = (matches(pattern, output), Vec::new());
    let faults = all.iter().map(|found| {
        let (kind, version) = (&found[2], &found[3]);
        let id = found.get(1).map_or(release_id(facts), |name| {
            declared_id(facts, kind, name.as_str())
        });
        let mut crds = facts.package.iter().flat_map(|step| &step.declared.crds);
        let is_own = crds.any(|crd| text(&crd.spec()["names"]["kind"]) == kind);
        let group = version.split('/').next().unwrap_or_default();
        providers.extend(provider(group).filter(|_| !is_own));
        let remark = if is_own {
            ", since the package's own CRD was not applied before it"
        } else {
            ""
        };
        let clause = format!(
            "{id} has the kind {kind} of {version}, which the cluster does not serve{remark}"
        );
        (id, clause)
    });
    let refusal = Refusal::of(Cause::MissingKind, faults)?;
    Some(refusal.needing(prerequisites(facts, providers)))
}

pub(super) fn namespace(facts: &Facts, text: &str) -> Option<Refusal> {
    let found = matches(r#"namespaces "([^"]+)" not found"#, text);
    let name = &found.first()?[1];
    let (id, declared) = (Id::new("namespace", None, name), &facts.package?.declared);
    // A package that declares it only has its objects in the wrong order.
    (!declared.includes(&id) && declared.installation.namespace != name).then_some(())?;
    let clause = format!("it puts objects into the namespace {name}, which does not exist");
    let need = match facts.is_audit {
        true => format!(
            "Install it there with `--namespace {name}`, or make that namespace first with `--with`."
        ),
        false => {
            format!("Give the package `namespace: {name}`, or make that namespace under `setup`.")
        }
    };
    Some(Refusal::one(Cause::MissingNamespace, id, clause).needing(need))
}

/// For a pod that only other pods keep from every node. `message` is the scheduler's.
pub(super) fn more_nodes(message: &str, pending: usize, facts: &Facts) -> Option<String> {
    let is_crowded = ["anti-affinity", "free ports", "topology spread"];
    is_crowded.iter().find(|it| message.contains(*it))?;
    // With any worker, the control plane's node is tainted.
    let usable = facts
        .after
        .snapshot
        .all("node")
        .filter(|it| items(&it.spec()["taints"]).is_empty());
    let workers = usable.count() + pending;
    let setting = if facts.is_audit {
        "--workers"
    } else {
        "cluster.workers:"
    };
    Some(format!(
        "It needs {workers} nodes to run on: walk it with `{setting} {workers}`."
    ))
}

#[cfg(test)]
mod tests {
    use super::provider;

    #[test]
    fn a_group_names_its_provider() {
        assert_eq!(provider("acme.widget-manager.io"), Some("widget-manager"));
        assert_eq!(provider("widgets.x-k8s.io"), Some("widgets"));
        assert_eq!(
            provider("monitoring.coreos.com"),
            Some("the Prometheus Operator")
        );
        assert_eq!(provider("networking.k8s.io"), None);
        assert_eq!(provider("policy"), None);
    }
}
