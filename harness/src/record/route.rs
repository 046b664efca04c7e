//! The routes, and the rules of each. Code outside `deploy/route/` asks for a rule, never for a route.

use serde::{Deserialize, Serialize};

use super::Operation;
use crate::kube::HookPhase;

/// How a package reaches the cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    #[default]
    Helm,
    Kubectl,
    ArgoCd,
    Flux,
}

pub struct RouteRules {
    /// As a sentence names it.
    pub name: &'static str,
    /// It takes only a chart, and renders that itself. kindwalk's own render then only tells what to
    /// expect, and may fail.
    pub renders_charts: bool,
    /// Its commands take `helmArgs`, such as `--reuse-values`.
    pub takes_helm_args: bool,
    /// Its commands do the waiting, and print nothing meanwhile.
    pub waits_silently: bool,
    /// It can upgrade a release whose install failed and left no record in the cluster.
    pub upgrades_failed_installs: bool,
    /// It deletes what has left the package, whatever `prune` says.
    pub always_prunes: bool,
    /// Its commands run a chart's hooks, which leaves only the package's `hooks` files to kindwalk.
    pub runs_hooks: bool,
    /// Each deploy renders a chart again, as an install and with no `lookup`.
    pub renders_anew: bool,
    /// It marks its objects as Argo CD does, reads Argo CD's annotations, and compares each object with its manifest.
    pub tracks_objects: bool,
    /// It may add a digest to a chart's version.
    pub adds_digest: bool,
    /// It runs a chart's tests unasked.
    pub runs_tests: bool,
    /// The release of the tool whose rules it follows, if that tool itself does not run.
    pub follows: Option<&'static str>,
    /// The phases whose hooks an operation runs, in order.
    pub hook_phases: fn(Operation) -> Vec<HookPhase>,
}

const HELM: RouteRules = RouteRules {
    name: "Helm",
    renders_charts: true,
    takes_helm_args: true,
    waits_silently: true,
    upgrades_failed_installs: false,
    always_prunes: true,
    runs_hooks: true,
    renders_anew: false,
    tracks_objects: false,
    adds_digest: false,
    runs_tests: true,
    follows: None,
    hook_phases: helms_hook_phases,
};

const KUBECTL: RouteRules = RouteRules {
    name: "kubectl",
    renders_charts: false,
    takes_helm_args: false,
    waits_silently: false,
    upgrades_failed_installs: true,
    always_prunes: false,
    runs_hooks: false,
    ..HELM
};

const ARGO_CD: RouteRules = RouteRules {
    name: "Argo CD",
    runs_hooks: true,
    renders_anew: true,
    tracks_objects: true,
    runs_tests: false,
    follows: Some("Argo CD 3.5"),
    hook_phases: |operation| {
        let mut phases = gitops_hook_phases(operation);
        if let [pre @ (HookPhase::PreInstall | HookPhase::PreUpgrade), post] = phases[..] {
            phases = vec![pre, HookPhase::Sync, HookPhase::SyncFail, post];
        }
        phases
    },
    ..KUBECTL
};

const FLUX: RouteRules = RouteRules {
    name: "Flux",
    takes_helm_args: false,
    adds_digest: true,
    runs_tests: false,
    follows: Some("Flux's helm-controller 1.6"),
    hook_phases: gitops_hook_phases,
    ..HELM
};

impl Via {
    pub const ALL: [Self; 4] = [Self::Helm, Self::Kubectl, Self::ArgoCd, Self::Flux];

    pub fn default_for(is_chart: bool) -> Self {
        if is_chart { Self::Helm } else { Self::Kubectl }
    }

    pub fn rules(self) -> &'static RouteRules {
        match self {
            Self::Helm => &HELM,
            Self::Kubectl => &KUBECTL,
            Self::ArgoCd => &ARGO_CD,
            Self::Flux => &FLUX,
        }
    }
}

/// Going back is a change in Git like any other.
fn gitops_hook_phases(operation: Operation) -> Vec<HookPhase> {
    match operation {
        Operation::Rollback => helms_hook_phases(Operation::Upgrade),
        _ => helms_hook_phases(operation),
    }
}

fn helms_hook_phases(operation: Operation) -> Vec<HookPhase> {
    use HookPhase::*;
    match operation {
        Operation::Install => vec![PreInstall, PostInstall],
        Operation::Reapply | Operation::Upgrade => vec![PreUpgrade, PostUpgrade],
        Operation::Rollback => vec![PreRollback, PostRollback],
        Operation::Delete => vec![PreDelete, PostDelete],
        Operation::Test => vec![Test],
        _ => Vec::new(),
    }
}
