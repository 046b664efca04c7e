//! What a package needs from whoever installs it. An audit is told of a flag, and a scenario of a key.

use super::reason::{Fault, Reason};
use crate::complaint::TemplateError;
use crate::finding::distinct;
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

/// Of the kinds that the cluster does not serve.
pub(super) fn providers(faults: &[Fault]) -> Vec<&str> {
    distinct(faults.iter().filter_map(|(_, reason)| match reason {
        Reason::UnknownKind(it) => provider(it.version.split('/').next()?),
        _ => None,
    }))
}

pub(super) fn prerequisites(faults: &[Fault], is_audit: bool) -> Option<String> {
    let providers = Some(providers(faults)).filter(|it| !it.is_empty())?;
    let how = match is_audit {
        true => "give its chart or its CRDs with `--with SRC`",
        false => "install its chart or its CRDs under `setup`",
    };
    let providers = listed(providers, 3);
    Some(format!("That usually comes with {providers}: {how}."))
}

pub(super) fn values(error: &TemplateError, is_upgrade: bool, is_audit: bool) -> String {
    let mut keys = error.keys();
    if !is_audit {
        let what = match keys.is_empty() {
            true => "what it asks for".into(),
            false => listed(keys.iter().map(|key| format!("`{key}`")), MAX_KEYS),
        };
        return format!("Set {what} in the package's `values`.");
    }
    keys.extend(keys.is_empty().then(|| "KEY".to_owned()));
    let flags = keys.iter().map(|key| format!("--set {key}=VALUE"));
    let flags = Vec::from_iter(flags.take(MAX_KEYS)).join(" ");
    let file = if is_upgrade { "to-values" } else { "values" };
    format!("Give what it asks for with `{flags}` or `--{file} FILE`.")
}

pub(super) fn namespace(name: &str, is_audit: bool) -> String {
    if is_audit {
        format!(
            "Install it there with `--namespace {name}`, or make that namespace first with `--with`."
        )
    } else {
        format!("Give the package `namespace: {name}`, or make that namespace under `setup`.")
    }
}

pub(super) fn workers(count: usize, is_audit: bool) -> String {
    let setting = match is_audit {
        true => "--workers",
        false => "cluster.workers:",
    };
    format!("It needs {count} nodes to run on: walk it with `{setting} {count}`.")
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
