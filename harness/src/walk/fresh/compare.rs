//! `compareFresh`: installs the package on a second cluster, and compares the upgraded one with it.

use std::time::{Duration, Instant};

use super::needless::Upgraded;
use super::second_cluster::SecondClusters;
use crate::cluster::Cluster;
use crate::finding::upgrade_differs_from_fresh::judge;
use crate::finding::{Ignored, NormalizedState, OwnershipEntry};
use crate::kube::{IdPattern, Inventory, Snapshot, Writes};
use crate::manifest::Installation;
use crate::record::{CoverageGap, Status, Work};
use crate::scenario::{Action, Check, Deploy, ExpectedExit, HelmFlag, Step, Subject};
use crate::walk::failure::{Result, WalkFailure};
use crate::walk::lifecycle::{self, Booted};
use crate::walk::observe::inventory::is_on_the_comparison;
use crate::walk::pulls;
use crate::walk::reasons::Doubt;
use crate::walk::session::{ClusterUse, Session};
use crate::walk::step::action_result::Acted;
use crate::walk::step::doubts::record_lacks;
use crate::walk::step::run::WalkState;

/// A difference counts once neither cluster has changed for this long, since an operator may be busy.
const QUIET: Duration = Duration::from_secs(10);
const QUIET_WITHOUT_CONTAINERS: Duration = Duration::from_secs(1);
const MAX_WAIT: Duration = Duration::from_secs(90);
const POLL_INTERVAL: Duration = Duration::from_millis(250);

struct Comparison<'a> {
    session: &'a Session<'a>,
    step: &'a Step,
    upgrade: &'a Deploy,
    ignored: &'a [IdPattern],
    installation: &'a Installation,
}

pub async fn compare_if_asked(
    Acted(session, step, result): Acted<'_>,
    state: &mut WalkState,
    second: &mut SecondClusters<'_>,
) -> Result<()> {
    let (Some(Action::Upgrade(upgrade)), [only]) = (&step.action, &result.targets[..]) else {
        return Ok(());
    };
    let (Some(ignored), true) = (&upgrade.compare_fresh, result.succeeded()) else {
        return Ok(());
    };
    let mut later = session.scenario.all_steps().filter(|it| it.id > step.id);
    let is_the_last = !later.any(Step::compares_fresh);
    let comparison = Comparison {
        session,
        step,
        upgrade,
        ignored,
        installation: &only.target.rendered.installation,
    };
    let started = Instant::now();
    let (new, mut compared) = (&*only.target.rendered, Ok(()));
    let upgraded = Upgraded {
        session,
        state,
        step,
        new,
    };
    match upgraded.why_needless().await {
        Some(gap) => session.emit(gap),
        None => compared = comparison.on_new_cluster(state, second).await,
    }
    session.spent(Work::CompareFresh, started);
    if is_the_last {
        second.make_room();
    }
    compared
}

impl Comparison<'_> {
    async fn on_new_cluster(
        &self,
        state: &mut WalkState,
        second: &mut SecondClusters<'_>,
    ) -> Result<()> {
        let recorder = self.session.recorder();
        recorder.notice("A second cluster gets a fresh install, for comparison.");
        let (cluster, booted) = second.take(&self.session.plan).await?;
        let compared = async { self.install_and_compare(&cluster, booted?, state).await };
        let compared = lifecycle::catch_panic(compared).await;
        second.remove(cluster);
        compared
            .map_err(|failure| failure.after("The fresh install, for comparison, did not work. "))
    }

    async fn install_and_compare(
        &self,
        cluster: &Cluster,
        booted: Booted,
        state: &mut WalkState,
    ) -> Result<()> {
        let (session, recorder) = (self.session, self.session.recorder());
        let (plan, config) = (&session.plan, session.config);
        let mut packages = state.packages.for_new_cluster();
        let boot = async { Ok(booted) };
        let (fresh, first) = Session::start(
            plan,
            config,
            cluster,
            boot,
            ClusterUse::Comparison,
            &mut packages,
        )
        .await?;
        let mut fresh_state = WalkState::new(packages, first);
        let deploy = self.as_install(&fresh);
        let install = Step {
            action: Some(Action::Install(deploy.clone())),
            verify: None,
            expect: Vec::new(),
            exit: ExpectedExit::Code(0),
            is_trial: false,
            ..self.step.clone()
        };
        let setup = fresh
            .scenario
            .setup
            .iter()
            .filter(|step| fresh.false_condition(step).is_none());
        for step in setup.chain([&install]) {
            recorder.waiting("the fresh install");
            if let Err(failure) = fresh_state.act_and_observe(&fresh, step).await {
                state
                    .failing_to_start
                    .append(&mut fresh_state.failing_to_start);
                let (ours, theirs) = (
                    &mut state.inventories.latest.findings,
                    &fresh_state.inventories.latest.findings,
                );
                session.emit_all(ours.adopt_refusals(theirs));
                if theirs.has_lost_a_race() {
                    session.emit(CoverageGap::FreshInstallFailed);
                    return Ok(());
                }
                let lacks = &fresh_state.inventories.latest.diagnosis.lacks;
                if !lacks.is_empty() {
                    record_lacks(lacks, session);
                    session.emit(CoverageGap::FreshInstallLacks);
                    state.doubts.add(Doubt::FreshInstallLacks);
                    return Ok(());
                }
                if failure.status == Status::Skipped {
                    session.emit(CoverageGap::FreshInstallSimulated);
                    state.doubts.add(Doubt::FreshInstallSimulated);
                    return Ok(());
                }
                return Err(failure);
            }
            fresh_state.inventories.check(&fresh, step)?;
        }
        let installed = fresh_state.packages.releases.deployed(self.installation);
        let declared = installed.map(|it| it.declared(&fresh.mirror.now()));
        let edits = state.inventories.latest.ownership.edits.clone();
        let ignored = Ignored::new(self.ignored, &declared.unwrap_or_default(), edits);

        let quiet = match session.runs_containers() {
            true => QUIET,
            false => QUIET_WITHOUT_CONTAINERS,
        };
        let (mut started, mut changed, mut last) = (Instant::now(), Instant::now(), None);
        recorder.waiting("the two clusters to agree, or to settle");
        let agreement = async {
            loop {
                let (ours, theirs) = tokio::try_join!(session.mirror.sync(), fresh.mirror.sync())?;
                let states = (
                    self.normalize(session, state, ours),
                    self.normalize(&fresh, &fresh_state, theirs),
                );
                let difference = judge(&states.0, &states.1, &ignored);
                if last.as_ref() != Some(&states) {
                    (changed, last) = (Instant::now(), Some(states));
                }
                // An operator may go on only once the pod that it made has its image.
                if session.pulls.clock.is_paused() || fresh.pulls.clock.is_paused() {
                    (started, changed) = (Instant::now(), Instant::now());
                }
                let is_settled = changed.elapsed() >= quiet || started.elapsed() >= MAX_WAIT;
                if difference.is_none() || is_settled && started.elapsed() >= self.time_to_agree() {
                    break Ok::<_, WalkFailure>(difference);
                }
                let pause = tokio::time::sleep(POLL_INTERVAL);
                let paused = session.stop().run_until_cancelled(pause).await;
                paused.ok_or_else(WalkFailure::interrupted)?;
            }
        };
        let agreement = pulls::follow_beside(pulls::follow_beside(agreement, session), &fresh);
        let difference = Box::pin(agreement).await?;
        if difference.is_none() {
            recorder.notice("The upgraded cluster and the fresh one hold the same.");
        } else if let Some(obstacle) = [&fresh, session].into_iter().find_map(pulls::obstacle) {
            return Err(WalkFailure::error(obstacle));
        }
        session.emit_all(state.inventories.latest.findings.review_comparison(
            self.installation,
            &fresh_state.inventories.latest.findings,
            &ignored,
            difference,
        ));
        self.repeat_previous_steps(state, &fresh, &mut fresh_state, &install)
            .await
    }

    /// The previous version's faults are mended only if the new one goes the same way without them.
    async fn repeat_previous_steps(
        &self,
        state: &mut WalkState,
        fresh: &Session<'_>,
        fresh_state: &mut WalkState,
        install: &Step,
    ) -> Result<()> {
        let findings = &mut state.inventories.latest.findings;
        if findings.awaits_reapply(self.installation) {
            let text = "The earlier version has a fault in its second apply, so the fresh install is applied again too.";
            self.session.recorder().notice(text);
            // A refusal becomes a finding.
            if let Err(failure) = fresh_state.act_and_observe(fresh, install).await
                && !matches!(failure.status, Status::Failed | Status::Skipped)
            {
                return Err(failure);
            }
        }
        let theirs = &fresh_state.inventories.latest.findings;
        self.session
            .emit_all(findings.adopt_repeats(self.installation, theirs));
        Ok(())
    }

    /// The longest `within` of the step's checks that expect no difference.
    fn time_to_agree(&self) -> Duration {
        let wants_none = |check: &&Check| matches!(&check.subject, Subject::Finding(f) if f.absent);
        let checks = self.step.expect.iter().filter(|c| is_on_the_comparison(c));
        let times = checks.filter(wants_none).filter_map(|check| check.within);
        times.max().unwrap_or_default()
    }

    /// The upgrade's package and values as a new user would install them, with hooks and CRDs.
    fn as_install(&self, fresh: &Session) -> Deploy {
        // Values may name the cluster's node, so the step is taken from the fresh cluster's scenario.
        let same = fresh.scenario.all_steps().nth(self.step.position);
        let mut upgrade = match same.and_then(|step| step.action.as_ref()) {
            Some(Action::Upgrade(upgrade)) => upgrade.clone(),
            _ => self.upgrade.clone(),
        };
        // An install may not know the others.
        upgrade.helm_args.retain(HelmFlag::changes_render);
        Deploy {
            hooks: true,
            wait: true,
            crds: None,
            compare_fresh: None,
            ..upgrade
        }
    }

    /// Objects that appeared since the last inventory get an owner here. That is done on a copy, so
    /// that they still count as the next step's changes.
    fn normalize(&self, session: &Session, state: &WalkState, now: Snapshot) -> NormalizedState {
        let (now, latest) = (Inventory::of(now), &state.inventories.latest);
        let mut ownership = latest.ownership.clone();
        ownership.enter(&OwnershipEntry {
            step: &self.step.name,
            packages: &[],
            writes: Writes::new(&[], &now.snapshot),
            is_users: false,
            changes: &now.changes_since(&latest.inventory),
            hooks: &[],
            after: &now,
        });
        NormalizedState::of(&now, &ownership, self.installation, &session.cluster.name)
    }
}
