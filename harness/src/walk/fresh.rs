//! `compareFresh`: installs the package on a second cluster, and holds the upgraded one against it.

use std::time::{Duration, Instant};

use super::inventory::time_to_agree;
use super::walker::Walker;
use super::{WalkFailure, course, outline};
use crate::cluster::Cluster;
use crate::finding::OwnershipEntry;
use crate::finding::upgrade_differs_from_fresh::{Ignored, NormalizedState, judge};
use crate::model::{IdPattern, Installation, Inventory, Snapshot};
use crate::package::Rendered;
use crate::scenario::{Action, Deploy, ExpectedExit, Step};

/// A difference counts once neither cluster has changed for this long: an operator may be at work.
const QUIET: Duration = Duration::from_secs(10);
const QUIET_IF_SIMULATED: Duration = Duration::from_secs(1);
const LONGEST: Duration = Duration::from_secs(90);
const LOOK_EVERY: Duration = Duration::from_millis(250);

impl Walker<'_> {
    pub async fn compare_with_fresh(
        &mut self,
        step: &Step,
        deploy: &Deploy,
        ignored: &[IdPattern],
        upgraded: &Rendered,
    ) -> Result<(), WalkFailure> {
        let recorder = self.recorder();
        recorder.notice("A second cluster gets a fresh install, for comparison.");
        let cluster = course::claim(
            self.plan,
            self.config,
            recorder,
            &self.cluster.runner().stop,
        )?;
        let compared =
            course::without_panic(self.compare_on(&cluster, step, deploy, ignored, upgraded)).await;
        let compared = compared.map_err(|failure| {
            WalkFailure::new(
                failure.status,
                format!(
                    "The fresh install, for comparison, did not work. {}",
                    failure.problem
                ),
            )
        });
        WalkFailure::both(compared, course::release(cluster, false, recorder).await)
    }

    async fn compare_on(
        &mut self,
        cluster: &Cluster,
        step: &Step,
        deploy: &Deploy,
        ignored: &[IdPattern],
        upgraded: &Rendered,
    ) -> Result<(), WalkFailure> {
        let scenario = course::instantiate(self.plan, cluster)?;
        let mut fresh = Walker::start(
            self.plan,
            &scenario,
            self.config,
            cluster,
            self.packages.afresh(&scenario),
            false,
        )
        .await?;
        for step in &scenario.setup {
            fresh.step(step).await?;
        }
        // The step as this cluster reads it: its values may name the node.
        let twin = outline::steps(&scenario).find_map(|(_, twin)| match &twin.action {
            Some(Action::Upgrade(deploy)) if (twin.line, &twin.name) == (step.line, &step.name) => {
                Some(deploy)
            }
            _ => None,
        });
        // As a new user installs it, whatever the upgrade left out.
        let install = Deploy {
            hooks: true,
            wait: true,
            crds: None,
            compare_fresh: None,
            ..twin.unwrap_or(deploy).clone()
        };
        let install = Step {
            action: Some(Action::Install(install)),
            expect: Vec::new(),
            exit: ExpectedExit::Code(0),
            ..step.clone()
        };
        fresh.step(&install).await?;

        let mirror = fresh.mirror.clone();
        let ignored = Ignored {
            ids: ignored.to_vec(),
            edits: self.ownership.edits.clone(),
            ..fresh.made_up_by_rendering(&install).await?
        };
        let quiet = if self.is_simulated() {
            QUIET_IF_SIMULATED
        } else {
            QUIET
        };
        let (started, mut changed, mut last) = (Instant::now(), Instant::now(), None);
        self.recorder()
            .waiting("the two clusters to agree, or to come to rest");
        let difference = loop {
            let (ours, theirs) = tokio::try_join!(self.mirror.sync(), mirror.sync())?;
            let portraits = (
                self.portrait(ours, step, &upgraded.installation),
                fresh.portrait(theirs, step, &upgraded.installation),
            );
            let difference = judge(&portraits.0, &portraits.1, &ignored);
            if last.as_ref() != Some(&portraits) {
                (changed, last) = (Instant::now(), Some(portraits));
            }
            let is_over = changed.elapsed() >= quiet || started.elapsed() >= LONGEST;
            if difference.is_none() || is_over && started.elapsed() >= time_to_agree(step) {
                break difference;
            }
            let pause = cluster
                .runner()
                .stop
                .run_until_cancelled(tokio::time::sleep(LOOK_EVERY));
            pause.await.ok_or_else(WalkFailure::interrupted)?;
        };
        if difference.is_none() {
            self.recorder()
                .notice("The upgraded cluster and the fresh one hold the same.");
        }
        let installation = &upgraded.installation;
        for event in self.findings.review_comparison(
            &step.name,
            installation,
            &fresh.findings,
            &ignored,
            difference,
        ) {
            self.tell(event);
        }
        Ok(())
    }

    /// Renders once more, and again as an install: what `.Release.IsUpgrade` decides is not random.
    async fn made_up_by_rendering(&mut self, install: &Step) -> Result<Ignored, WalkFailure> {
        let Some(Action::Install(deploy)) = &install.action else {
            return Ok(Ignored::default());
        };
        let (mirror, files) = (self.mirror.clone(), self.files.clone());
        let act = self.act(&mirror, &files, install.timeout);
        let mut again = self.packages.afresh(self.scenario);
        again.kubernetes.clone_from(&self.packages.kubernetes);
        let first = self.packages.as_an_install(deploy, &act).await?;
        let second = again.as_an_install(deploy, &act).await?;
        let now = mirror.now();
        Ok(Ignored {
            random_fields: first.fields_unlike(&second, &now),
            renders: [first, second].map(|rendered| rendered.declared(&now).objects),
            ..Ignored::default()
        })
    }

    /// What appeared since the step's inventory gets an owner here, and is still the next step's change.
    fn portrait(&self, now: Snapshot, step: &Step, installation: &Installation) -> NormalizedState {
        let now = Inventory::of(now);
        let (mut ownership, changes) = (self.ownership.clone(), now.changes_since(&self.latest));
        ownership.enter(&OwnershipEntry {
            step: &step.name,
            package: None,
            is_users: false,
            changes: &changes,
            hooks: &[],
            after: &now,
        });
        NormalizedState::of(&now, &ownership, installation, self.cluster.name())
    }
}
