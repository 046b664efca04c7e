//! A step's action, and whether it ended as the step expects.

use std::time::{Duration, Instant};

use super::exit::{exit_code, is_expected, judge_exit};
use super::walker::Walker;
use super::witness::Witness;
use super::{WalkFailure, advice};
use crate::model::Operation;
use crate::model::{HookTracker, Status, Work};
use crate::package::{self, ActionContext, ActionError, Intent, Packages, Printed};
use crate::scenario::{Action, Scenario, Span, Step};

const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub(super) struct ActionResult {
    pub outcome: Result<(), WalkFailure>,
    /// It ran to its end, with exit 0.
    pub is_done: bool,
    pub intent: Option<Intent>,
    /// Has seen nothing yet.
    pub planned_hooks: HookTracker,
    pub printed: Printed,
    /// How many of the journal's moments fell within the action.
    pub journal: usize,
    pub ended: chrono::DateTime<chrono::Utc>,
}

impl Walker<'_> {
    /// An error means that the cluster is lost; how the action went is in [`ActionResult::outcome`].
    pub async fn action(&mut self, step: &Step) -> Result<ActionResult, WalkFailure> {
        let (mirror, files) = (self.mirror.clone(), self.files.clone());
        let act = self.act(&mirror, &files, step.timeout);
        let (mut intent, mut planned_hooks, mut result) = (None, HookTracker::default(), Ok(()));
        if let Some(action) = &step.action {
            result = self
                .prepare(action, &act)
                .await
                .map(|prepared| intent = prepared);
            if let Some(intent) = &intent {
                planned_hooks = HookTracker::new(
                    intent.phases(),
                    intent.rendered.declared(&mirror.now()).hooks,
                );
            }
            if result.is_ok() {
                let started = Instant::now();
                let witness = Witness::new(
                    &act,
                    planned_hooks.clone(),
                    intent.as_ref(),
                    self.is_simulated(),
                    self.is_main,
                );
                result = witness
                    .watch(attempts(
                        step,
                        action,
                        intent.as_ref(),
                        &mut self.packages,
                        self.scenario,
                        &act,
                    ))
                    .await;
                self.spent(Work::Action, started);
            }
        }
        if let Err(ActionError::Refused(why)) = &result {
            act.printed.borrow_mut().add(why, false);
            self.recorder().notice(why);
        }
        if step
            .expect
            .iter()
            .any(|check| check.span == Some(Span::Throughout))
        {
            mirror.sync().await?;
        }
        let printed = act.printed.take();
        let outcome = judge_exit(step.exit, result.clone()).map_err(|mut failure| {
            if failure.status == Status::Failed && result.is_err() {
                failure.problem +=
                    &advice::on_failure(&printed.text, &mirror.now(), self.is_simulated());
            }
            failure
        });
        let (journal, ended) = (mirror.journal_len(), chrono::Utc::now());
        Ok(ActionResult {
            outcome,
            is_done: result.is_ok(),
            intent,
            planned_hooks,
            printed,
            journal,
            ended,
        })
    }

    async fn prepare(
        &mut self,
        action: &Action,
        act: &ActionContext<'_>,
    ) -> Result<Option<Intent>, ActionError> {
        let started = Instant::now();
        let intent = self.packages.intend(action, act).await;
        self.spent(Work::Render, started);
        let intent = intent?;
        if let Some(intent) = intent.as_ref().filter(|intent| {
            self.config.loads_present_images && intent.operation != Operation::Delete
        }) {
            let started = Instant::now();
            let loaded = self.cluster.load_images(&intent.rendered.images()).await;
            self.spent(Work::Cluster, started);
            loaded.map_err(|error| ActionError::Machine(error.to_string()))?;
        }
        Ok(intent)
    }
}

async fn attempts(
    step: &Step,
    action: &Action,
    intent: Option<&Intent>,
    packages: &mut Packages<'_>,
    scenario: &Scenario,
    act: &ActionContext<'_>,
) -> Result<(), ActionError> {
    let started = Instant::now();
    loop {
        act.restart_clock();
        let result = match (action, intent) {
            (_, Some(intent)) => packages.perform(action, intent, act).await,
            (Action::Apply(objects), _) => package::apply(objects, packages, act).await,
            (Action::Remove(objects), _) => package::remove(objects, packages, act).await,
            (Action::Run(script), _) => act.run_script(&script.text, scenario).await,
            _ => Err(ActionError::Machine("The action has no package.".into())),
        };
        let may_retry = step.retry.is_some_and(|retry| started.elapsed() < retry);
        if !may_retry || exit_code(&result).is_none() || is_expected(step.exit, &result) {
            return result;
        }
        // `output` checks judge the attempt that counted.
        act.printed.take();
        act.runner
            .stop
            .run_until_cancelled(tokio::time::sleep(RETRY_PAUSE))
            .await
            .ok_or(ActionError::Interrupted)?;
    }
}
