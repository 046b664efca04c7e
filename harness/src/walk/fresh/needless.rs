//! Tells when a fresh install on a second cluster could show nothing, so that none need boot.

use futures::future::try_join_all;

use crate::finding::upgrade_differs_from_fresh::judge;
use crate::finding::{Ignored, NormalizedState};
use crate::kube::{Kind, Snapshot};
use crate::manifest::{self, Document, is_stateless};
use crate::package::helm::chart_files::calls_lookup;
use crate::package::{Preview, RenderMode, RenderRequest, Rendered, StepValues};
use crate::record::CoverageGap;
use crate::scenario::{Action, Deploy, Scenario, Step};
use crate::walk::observe::inventory::is_on_the_comparison;
use crate::walk::session::Session;
use crate::walk::step::run::WalkState;

/// An upgrade that has passed, and is to be compared.
pub struct Upgraded<'a> {
    pub session: &'a Session<'a>,
    pub state: &'a WalkState,
    pub step: &'a Step,
    pub new: &'a Rendered,
}

/// A guess from before the first cluster is up. If it is wrong, the second only starts later.
pub fn is_likely(preview: &Preview, scenario: &Scenario, until: Option<&str>) -> bool {
    let mut comparisons = scenario.all_steps().filter(|it| it.compares_fresh());
    let is_reinstalled = comparisons.all(|it| reinstall_after(it, scenario, until).is_some());
    !is_checked(scenario) && (preview.has_twins() || preview.is_stateless() && is_reinstalled)
}

impl Upgraded<'_> {
    /// Whatever cannot be asked proves nothing.
    pub async fn why_needless(&self) -> Option<CoverageGap> {
        let Self {
            session,
            state,
            new,
            ..
        } = self;
        let ((old, as_installed), latest) =
            (state.first_install.as_ref()?, &state.inventories.latest);
        let is_in_doubt = is_checked(&session.scenario)
            || latest.findings.awaits_fresh_install(&new.installation)
            // A route that stands in for a tool has settings of its own.
            || new.via.rules().follows.is_some()
            || (old.via, &old.installation) != (new.via, &new.installation)
            || old.helm_flags("install") != new.helm_flags("install")
            || new.chart.iter().any(|it| calls_lookup(it).unwrap_or(true))
            // The chart is rendered here, so with the kinds that the old version has brought.
            || !kinds(&latest.baseline.snapshot).eq(kinds(&latest.inventory.snapshot));
        if is_in_doubt {
            return None;
        }
        if latest.inventory.changes_since(as_installed).is_empty()
            && self.installs_like(old).await?
        {
            return Some(CoverageGap::FreshInstallAlike);
        }
        // Without containers, a second cluster takes only a moment.
        let reinstall = reinstall_after(
            self.step,
            &session.scenario,
            session.config.until.as_deref(),
        )
        .filter(|_| session.runs_containers() && old.is_stateless() && new.is_stateless())?;
        (self.is_as_if_created().await?)
            .then(|| CoverageGap::FreshInstallForeseen(reinstall.name.clone()))
    }

    async fn installs_like(&self, old: &Rendered) -> Option<bool> {
        let (documents, hooks) = (self.as_install().await?, &self.new.contents.file_hooks);
        let is_same = |a, b| manifest::join(a) == manifest::join(b);
        let looks_up = old.chart.iter().any(|it| calls_lookup(it).unwrap_or(true));
        Some(
            !looks_up
                && is_same(&old.contents.documents, &documents)
                && is_same(&old.contents.file_hooks, hooks),
        )
    }

    /// Whether the cluster has just what the server would make of an install's manifests.
    async fn is_as_if_created(&self) -> Option<bool> {
        let Self {
            session,
            state,
            new,
            ..
        } = self;
        let (latest, cluster) = (&state.inventories.latest, &session.cluster.name);
        let (now, documents) = (&latest.inventory.snapshot, self.as_install().await?);
        let mut manifests = new.contents.parse(&documents, now);
        manifests.retain(|_, it| !it.is_test());
        let created = manifests
            .values()
            .map(|it| session.mirror.api().as_created(it, now));
        let fresh = NormalizedState::of_objects(&try_join_all(created).await.ok()?, cluster);
        let mut upgraded = NormalizedState::of(
            &latest.inventory,
            &latest.ownership,
            &new.installation,
            cluster,
        );
        upgraded.items.remove(&new.installation.namespace_id());
        let ignored = Ignored::new(&[], &new.declared(now), Default::default());
        Some(is_stateless(&documents) && judge(&upgraded, &fresh, &ignored).is_none())
    }

    /// A chart's has been rendered before, to learn what it makes up.
    async fn as_install(&self) -> Option<Vec<Document>> {
        let Some(chart) = &self.new.chart else {
            return Some(self.new.contents.documents.clone());
        };
        let ctx = (self.session).deploy_context(&self.session.cluster.runner, self.step.timeout);
        let request = RenderRequest::new(chart, RenderMode::Install);
        let mut documents = ctx.renderer().await.ok()?.query(request).await.ok()?;
        manifest::sort_for_install(&mut documents);
        Some(documents)
    }
}

/// The step that installs the upgrade's package after a delete, if nothing but its two versions comes into the cluster.
fn reinstall_after<'a>(
    upgrade: &Step,
    scenario: &'a Scenario,
    until: Option<&str>,
) -> Option<&'a Step> {
    let deployed = |step: &Step| {
        let deploy: &Deploy = match &step.action {
            Some(Action::Install(it) | Action::Upgrade(it)) => it,
            _ => return None,
        };
        Some((deploy.packages.only()?.to_owned(), StepValues::of(deploy)))
    };
    let is_on_the_package = |step: &&Step| {
        use Action::{Delete, Explore, Install, Restart, Rollback, Test, Upgrade};
        let action = step.action.as_ref().filter(|_| step.conditions.is_empty());
        matches!(
            action,
            Some(
                Delete(_)
                    | Explore(_)
                    | Install(_)
                    | Restart(_)
                    | Rollback(_)
                    | Test(_)
                    | Upgrade(_)
            )
        )
    };
    // Another package may hold state, or be the one that is deleted.
    let first = scenario.steps.iter().find(|it| !it.explores())?;
    let versions = [deployed(first)?.0, deployed(upgrade)?.0];
    let is_alone = scenario.packages.keys().all(|it| versions.contains(it));
    (is_alone && scenario.setup.is_empty() && until.is_none()).then_some(())?;
    let steps = Vec::from_iter(scenario.all_steps().take_while(is_on_the_package));
    let is_reinstall = |[delete, install]: &&[&Step; 2]| {
        matches!(&delete.action, Some(Action::Delete(it)) if it.wait)
            && delete.id > upgrade.id
            && install.is_plain_install()
            && deployed(install).is_some_and(|it| Some(it) == deployed(upgrade))
    };
    steps.array_windows().find(is_reinstall).map(|it| it[1])
}

/// Whoever checks the comparison wants it made.
fn is_checked(scenario: &Scenario) -> bool {
    let mut checks = scenario.all_steps().flat_map(|it| &it.expect);
    checks.any(is_on_the_comparison)
}

fn kinds(snapshot: &Snapshot) -> impl Iterator<Item = &Kind> {
    snapshot.stores().map(|it| &*it.kind)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::scenario::{Overrides, from_text};

    fn is_reinstalled(later: &[&str]) -> bool {
        let steps = ["install: app", "upgrade: app"].iter().chain(later);
        let steps = String::from_iter(steps.map(|it| format!("\n- {{name: a, {it}}}")));
        let packages = ["app", "db"].into_iter().filter(|it| steps.contains(it));
        let packages = packages.map(|it| format!("\n  {it}: {{chart: 'oci://example.org/{it}'}}"));
        let text = format!(
            "kindwalk: 1\npackages:{}\nsteps:{steps}",
            String::from_iter(packages)
        );
        let plans = from_text(&text, "s", Path::new("."), &Overrides::default()).unwrap();
        reinstall_after(&plans[0].scenario.steps[1], &plans[0].scenario, None).is_some()
    }

    #[test]
    fn only_the_same_install_on_an_emptied_cluster_stands_for_a_fresh_one() {
        let (delete, install) = ("delete: app", "install: app");
        assert!(is_reinstalled(&["restart: app", delete, install]));
        assert!(!is_reinstalled(&[install]));
        assert!(!is_reinstalled(&["install: db", delete, install]));
        assert!(!is_reinstalled(&["install: db", "delete: db", install]));
        assert!(!is_reinstalled(&["run: seed", delete, install]));
        assert!(!is_reinstalled(&[delete, "if: 'false', install: app"]));
        assert!(!is_reinstalled(&[
            delete,
            "install: {package: app, values: {a: 1}}"
        ]));
        assert!(!is_reinstalled(&[
            delete,
            "install: {package: app, wait: false}"
        ]));
    }
}
