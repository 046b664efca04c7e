//! What a package needs from whoever installs it, and the flag or key that supplies that.

use indexmap::IndexSet;

use super::cause::Cause;
use super::reason::{Fault, Reason};
use crate::finding::Facts;
use crate::kube::{Crowding, Misfit, misfits, usable_nodes};
use crate::record::Operation;
use crate::wording::listed;

const MAX_KEYS: usize = 4;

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

#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    /// The keys are those that the chart's message names, if any.
    Values {
        keys: IndexSet<String>,
        is_upgrade: bool,
    },
    /// The projects that have its kinds.
    Providers(IndexSet<String>),
    Namespace(String),
    Workers(usize),
}

impl Need {
    pub(super) fn of(cause: Cause, faults: &[Fault], facts: &Facts) -> Option<Self> {
        let (id, first) = faults.first()?;
        match first {
            Reason::Template(error) if cause == Cause::MissingValue => Some(Self::Values {
                keys: error.keys(),
                is_upgrade: facts.package?.operation == Operation::Upgrade,
            }),
            Reason::NoNamespace => Some(Self::Namespace(id.name().into())),
            _ => {
                let providers = faults.iter().filter_map(|(_, reason)| match reason {
                    Reason::UnknownKind(it) => provider(it.version.split('/').next()?),
                    _ => None,
                });
                let providers = IndexSet::from_iter(providers.map(str::to_owned));
                (!providers.is_empty()).then_some(Self::Providers(providers))
            }
        }
    }

    /// For a pod that only other pods keep from every node. `message` is the scheduler's.
    pub(super) fn more_nodes(message: &str, pending: usize, facts: &Facts) -> Option<Self> {
        let crowding = [Crowding::AntiAffinity, Crowding::Ports, Crowding::Spread];
        let crowding = crowding.map(Misfit::Crowded);
        let is_crowded = misfits(message).iter().any(|it| crowding.contains(it));
        is_crowded.then(|| Self::Workers(usable_nodes(&facts.after.snapshot) + pending))
    }

    /// An audit is told of a flag, and a scenario of a key.
    pub(super) fn word(&self, is_audit: bool) -> String {
        let either = |flag, key| if is_audit { flag } else { key };
        match self {
            Self::Values { keys, is_upgrade } if is_audit => {
                let flags = keys.iter().map(|key| format!("--set {key}=VALUE"));
                let flags = match keys.is_empty() {
                    true => "--set KEY=VALUE".into(),
                    false => Vec::from_iter(flags.take(MAX_KEYS)).join(" "),
                };
                let file = if *is_upgrade { "to-values" } else { "values" };
                format!("Give what it asks for with `{flags}` or `--{file} FILE`.")
            }
            Self::Values { keys, .. } => {
                let what = match keys.is_empty() {
                    true => "what it asks for".into(),
                    false => listed(keys.iter().map(|key| format!("`{key}`")), MAX_KEYS),
                };
                format!("Set {what} in the package's `values`.")
            }
            Self::Providers(providers) => {
                let how = either(
                    "give its chart or its CRDs with `--with SRC`",
                    "install its chart or its CRDs under `setup`",
                );
                format!("That usually comes with {}: {how}.", listed(providers, 3))
            }
            Self::Namespace(name) if is_audit => format!(
                "Install it there with `--namespace {name}`, or make that namespace first with `--with`."
            ),
            Self::Namespace(name) => {
                format!(
                    "Give the package `namespace: {name}`, or make that namespace under `setup`."
                )
            }
            Self::Workers(count) => {
                let setting = either("--workers", "cluster.workers:");
                format!("It needs {count} nodes to run on: walk it with `{setting} {count}`.")
            }
        }
    }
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
