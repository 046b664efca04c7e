//! Prepares an action and runs it, with its dry runs, retries and monitors.

use std::time::{Duration, Instant};

use super::action_result::TargetResult;
use super::exit::{exit_code, is_expected};
use super::{built_images, crd_hook, stopping};
use crate::action::{ActionContext, ActionError, PreparedAction, Result};
use crate::complaint::Ended;
use crate::deploy::Deployer;
use crate::deploy::dry_runs::PendingDryRuns;
use crate::kube::{Id, Snapshot};
use crate::record::{Event, Operation, Work};
use crate::scenario::{Action, ExpectedExit, Step};
use crate::walk::reasons::Doubt;
use crate::walk::session::Session;
use crate::walk::{monitor, pulls};

const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub struct ActionRun<'a> {
    pub session: &'a Session<'a>,
    pub step: &'a Step,
    pub ctx: ActionContext<'a>,
    /// The cluster as the action began.
    pub before: &'a Snapshot,
    pub progress: &'a mut Progress,
}

/// What is known of an action, however it ends.
#[derive(Default)]
pub struct Progress {
    /// It was prepared, and has begun to change the cluster.
    pub has_run: bool,
    pub targets: Vec<TargetResult>,
    pub doubt: Option<Doubt>,
    /// What each container of a hook that failed printed.
    pub failed_hooks: Vec<(Id, String)>,
}

impl ActionRun<'_> {
    pub async fn perform(mut self, action: &Action, keys: &[String]) -> Result<()> {
        let (session, step, ctx) = (self.session, self.step, self.ctx.deploy);
        let started = Instant::now();
        let prepared = PreparedAction::new(action, keys, &mut self.ctx).await;
        session.spent(Work::Render, started);
        let prepared = prepared?;
        let (targets, mut dry_runs) = (prepared.targets(), Vec::new());
        for target in targets {
            dry_runs.push(self.get_ready(Deployer::new(target, ctx)).await?);
        }
        let releases = &self.ctx.packages.releases;
        let results = TargetResult::all_before(targets, releases, &ctx.mirror.now());
        let planned_hooks = results.iter().map(|it| it.planned_hooks.clone());
        let watched = targets.iter().zip(planned_hooks).collect();
        (self.progress.targets, self.progress.has_run) = (results, true);

        let started = Instant::now();
        let run = stopping::unless_hopeless(self.run(&prepared), session, step, targets, ctx);
        let (result, failed_hooks) = monitor::run_beside(run, session, ctx, watched).await;
        self.progress.failed_hooks = failed_hooks;
        let result =
            result.map_err(|it| stopping::explain_timeout(it, session, step, targets, ctx));
        let (succeeded, runs_containers) = (result.is_ok(), session.runs_containers());
        for (pending, it) in dry_runs.into_iter().zip(&mut self.progress.targets) {
            it.dry_runs = pending.finish(succeeded, runs_containers).await;
        }
        session.spent(Work::Action, started);
        result
    }

    /// Says what the action will do, brings its images, and starts its dry runs.
    async fn get_ready<'t>(&mut self, deployer: Deployer<'t>) -> Result<PendingDryRuns<'t>> {
        let (session, packages, target) = (self.session, &mut *self.ctx.packages, deployer.target);
        let deployed = packages.releases.deployed(&target.rendered.installation);
        let deployed = deployed.map(|it| &**it);
        let met = deployed.filter(|_| target.operation == Operation::Delete);
        session.emit(Event::ActionPrepared {
            operation: target.operation,
            package: met.unwrap_or(&target.rendered).key.clone(),
        });
        built_images::refuse_pulls(session, target)?;
        if pulls::preload::before_action(session, target).await {
            deployer.ctx.may_wait_for_pulls.set(true);
        }
        let (reuse_values, manifests) = (&mut packages.reuse_values, &packages.user_manifests);
        Ok(PendingDryRuns::start(deployer, deployed, reuse_values, manifests).await)
    }

    /// A command's failure does not stand if it gave up too early, or only lacked a simulated hook's work.
    async fn run(&mut self, action: &PreparedAction<'_>) -> Result<()> {
        let result = self.run_with_retries(action).await;
        let how = result.as_ref().err().and_then(ActionError::how);
        let (Some(Ended::Exited(_)), ExpectedExit::Code(0), [only]) =
            (how, self.step.exit, &mut self.progress.targets[..])
        else {
            return result;
        };
        only.given_up_on = action.recover(&mut self.ctx).await?;
        if !only.given_up_on.is_empty() {
            return Ok(());
        }
        let deployer = Deployer::new(&only.target, self.ctx.deploy);
        let hooks = only.planned_hooks.clone();
        if !crd_hook::apply_in_its_place(self.session, &deployer, hooks, self.before).await? {
            return result;
        }
        deployer.ctx.commands.output.take();
        self.progress.doubt = Some(Doubt::SimulatedCrdHook);
        self.run_with_retries(action).await
    }

    async fn run_with_retries(&mut self, action: &PreparedAction<'_>) -> Result<()> {
        let (step, commands) = (self.step, &self.ctx.deploy.commands);
        let retry_until = step.retry.map(|retry| commands.clock.deadline(retry));
        loop {
            commands.renew_deadline();
            let result = action.run(&mut self.ctx).await;
            let may_retry = retry_until.as_ref().is_some_and(|it| !it.has_passed());
            if !may_retry || exit_code(&result).is_none() || is_expected(step.exit, &result) {
                return result;
            }
            // `output` checks read only the last attempt.
            commands.output.take();
            let pause = tokio::time::sleep(RETRY_PAUSE);
            commands.unless_stopped(pause).await?;
        }
    }
}
