//! The routes, and the rules of each. Code outside `deploy/route/` asks for a rule, never for a route.

use serde::{Deserialize, Serialize};

use super::Operation;
use crate::kube::HookPhase;

/// How a package reaches the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Helm,
    Kubectl,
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
    hook_phases: helms_hook_phases,
};

impl Via {
    pub const ALL: [Self; 2] = [Self::Helm, Self::Kubectl];

    pub fn default_for(is_chart: bool) -> Self {
        if is_chart { Self::Helm } else { Self::Kubectl }
    }

    pub fn rules(self) -> &'static RouteRules {
        match self {
            Self::Helm => &HELM,
            Self::Kubectl => &KUBECTL,
        }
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
