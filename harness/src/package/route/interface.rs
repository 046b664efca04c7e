//! What every route provides.

use crate::model::{Installation, Snapshot};
use crate::package::release::Release;
use crate::package::{ActionContext, ActionFuture, Target};
use crate::scenario::{Delete, Deploy};

pub trait Route {
    /// Whether the route is given the chart and renders it itself. kindwalk's own render is then
    /// only used to know what to expect, and may fail.
    fn renders_charts(&self) -> bool;

    /// Whether `upgrade` works on a release whose install failed and left no record in the cluster.
    fn upgrades_failed_installs(&self) -> bool;

    /// `known` is what kindwalk remembers of the release.
    fn is_installed(
        &self,
        installation: &Installation,
        known: Option<&Release>,
        now: &Snapshot,
    ) -> bool;

    /// Installs, upgrades or rolls back, as the target's operation says.
    fn deploy<'a>(
        &'a self,
        target: &'a Target,
        deploy: &'a Deploy,
        release: &'a mut Release,
        ctx: &'a ActionContext,
    ) -> ActionFuture<'a>;

    fn delete<'a>(
        &'a self,
        target: &'a Target,
        delete: &'a Delete,
        known: Option<&'a Release>,
        ctx: &'a ActionContext,
    ) -> ActionFuture<'a>;
}
