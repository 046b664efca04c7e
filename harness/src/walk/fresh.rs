//! `compareFresh`: installs the package on a second cluster, and holds the upgraded one against it.

use std::time::{Duration, Instant};

use super::walker::Walker;
use super::{Ending, course};
use crate::cluster::Cluster;
use crate::finding::upgrade_differs_from_fresh::{Ignored, Portrait, judge};
use crate::finding::{Draft, LedgerEntry};
use crate::model::{IdPattern, Installation, Inventory, Rule};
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
    ) -> Result<(), Ending> {
        let recorder = self.recorder();
        recorder.notice("A second cluster gets a fresh install, for comparison.");
        let cluster = course::claim(
            self.plan,
            self.setting,
            recorder,
            &self.cluster.runner().stop,
        )?;
        let compared =
            course::without_panic(self.compare_on(&cluster, step, deploy, ignored, upgraded)).await;
        let compared = compared.map_err(|ending| {
            Ending::new(
                ending.status,
                format!(
                    "The fresh install, for comparison, did not work. {}",
                    ending.problem
                ),
            )
        });
        let compared = compared.map(|difference| {
            if difference.is_none() {
                recorder.notice("The upgraded cluster and the fresh one hold the same.");
            }
            for event in self.board.post(
                &step.name,
                Rule::UpgradeDiffersFromFresh,
                Vec::from_iter(difference),
            ) {
                self.tell(event);
            }
        });
        Ending::both(compared, course::release(cluster, false, recorder).await)
    }

    async fn compare_on(
        &mut self,
        cluster: &Cluster,
        step: &Step,
        deploy: &Deploy,
        ignored: &[IdPattern],
        upgraded: &Rendered,
    ) -> Result<Option<Draft>, Ending> {
        let scenario = course::instantiate(self.plan, cluster)?;
        let mut fresh = Walker::start(
            self.plan,
            &scenario,
            self.setting,
            cluster,
            self.packages.afresh(&scenario),
            false,
        )
        .await?;
        for step in &scenario.setup {
            fresh.step(step).await?;
        }
        // As a new user installs it, whatever the upgrade left out.
        let install = Deploy {
            hooks: true,
            wait: true,
            crds: None,
            compare_fresh: None,
            ..deploy.clone()
        };
        let install = Step {
            action: Some(Action::Install(install)),
            expect: Vec::new(),
            exit: ExpectedExit::Code(0),
            ..step.clone()
        };
        fresh.step(&install).await?;

        let (mirror, files) = (fresh.mirror.clone(), fresh.files.clone());
        let rendered = fresh
            .packages
            .latest(&deploy.package, &fresh.act(&mirror, &files, step.timeout))
            .await?;
        let ignored = Ignored {
            ids: ignored.to_vec(),
            random_fields: upgraded.fields_unlike(&rendered, &mirror.now()),
        };
        let quiet = if self.is_simulated() {
            QUIET_IF_SIMULATED
        } else {
            QUIET
        };
        let (started, mut changed, mut last) = (Instant::now(), Instant::now(), None);
        self.recorder()
            .waiting("the two clusters to agree, or to come to rest");
        loop {
            tokio::try_join!(self.mirror.sync(), mirror.sync())?;
            let portraits = (
                self.portrait(step, &upgraded.installation),
                fresh.portrait(step, &upgraded.installation),
            );
            let difference = judge(&portraits.0, &portraits.1, &ignored);
            if last.as_ref() != Some(&portraits) {
                (changed, last) = (Instant::now(), Some(portraits));
            }
            if difference.is_none() || changed.elapsed() >= quiet || started.elapsed() >= LONGEST {
                return Ok(difference);
            }
            let pause = cluster
                .runner()
                .stop
                .run_until_cancelled(tokio::time::sleep(LOOK_EVERY));
            pause.await.ok_or_else(Ending::interrupted)?;
        }
    }

    /// What appeared since the step's inventory gets an owner here, and is still the next step's change.
    fn portrait(&self, step: &Step, installation: &Installation) -> Portrait {
        let now = Inventory::of(self.mirror.now());
        let (mut ledger, changes) = (self.ledger.clone(), now.changes_since(&self.latest));
        ledger.enter(&LedgerEntry {
            step: &step.name,
            package: None,
            is_users: false,
            changes: &changes,
            after: &now,
        });
        Portrait::of(&now, &ledger, installation, self.cluster.name())
    }
}
