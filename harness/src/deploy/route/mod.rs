//! The ways in which a package reaches the cluster. A scenario chooses one with `via`.

mod argocd;
mod flux;
mod helm;
mod helm_recovery;
mod interface;
mod kubectl;

use interface::Route;

use crate::record::Via;

pub fn of(via: Via) -> &'static dyn Route {
    match via {
        Via::Helm => &helm::Helm,
        Via::Kubectl => &kubectl::Kubectl,
        Via::ArgoCd => &argocd::ArgoCd,
        Via::Flux => &flux::Flux,
    }
}
