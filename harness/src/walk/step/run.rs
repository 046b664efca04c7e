//! One step: the action, the checks on the cluster, and the inventory.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::action;
use super::action_result::{Acted, ActionResult};
use super::data::Data;
use super::doubts::{Doubts, record_lacks};
use super::users;
use crate::action::Packages;
use crate::check::Measured;
use crate::kube::{Inventory, Snapshot};
use crate::package::Rendered;
use crate::record::{Event, InstallFailure, Operation, Status, StepId, Work};
use crate::scenario::{Action, ExpectedExit, Step};
use crate::walk::check::in_order::ClusterChecks;
use crate::walk::check::{availability, network_policies};
use crate::walk::failure::{Result, WalkFailure};
use crate::walk::observe::inventory::Inventories;
use crate::walk::pulls;
use crate::walk::reasons::Skip;
use crate::walk::session::Session;

/// After an interruption, long enough for a command to get SIGTERM and exit.
const STOP_GRACE: Duration = Duration::from_secs(3);

/// What the steps on one cluster change as they run.
pub struct WalkState {
    pub packages: Packages,
    pub inventories: Inventories,
    pub doubts: Doubts,
    pub data: Data,
    checks: ClusterChecks,
    /// The API server stopped answering, so no further step can run.
    pub is_disconnected: bool,
    /// The steps that a later one's `needs` can count on.
    pub succeeded: BTreeSet<StepId>,
    /// The steps whose action failed after it had changed the cluster.
    pub half_done: BTreeSet<StepId>,
    /// The packages whose pods failed to start in their last deploy, by key.
    pub failing_to_start: BTreeSet<String>,
    /// A plain install that was the first change after `setup`, and the inventory after it.
    pub first_install: Option<(Arc<Rendered>, Arc<Inventory>)>,
    /// The cluster before any step.
    pub first: Snapshot,
    /// A step that only checks is explained by what has happened since the action before it.
    pub last_action_began: DateTime<Utc>,
}

impl WalkState {
    pub fn new(packages: Packages, first: Snapshot) -> Self {
        Self {
            packages,
            inventories: Inventories::new(first.clone()),
            first,
            first_install: None,
            last_action_began: Utc::now(),
            doubts: Doubts::default(),
            data: Data::default(),
            checks: ClusterChecks::default(),
            is_disconnected: false,
            succeeded: BTreeSet::new(),
            half_done: BTreeSet::new(),
            failing_to_start: BTreeSet::new(),
        }
    }

    /// All of a step but its `compareFresh` and its checks on the inventory, which come after.
    pub async fn act_and_observe(
        &mut self,
        session: &Session<'_>,
        step: &Step,
    ) -> Result<ActionResult> {
        self.inventories.latest.findings.step = step.reference();
        if step.action.is_some() {
            self.last_action_began = Utc::now();
        }
        // The futures are boxed, since in a debug build each level of nesting copies them on the stack.
        let guarded = async {
            Box::pin(self.data.try_too_early(session, step)).await;
            let actions =
                availability::probe_beside(Box::pin(self.act(session, step)), session, step);
            let (mut result, probed) = session.guard(STOP_GRACE, actions).await?;
            let attended =
                users::attend(session, step, &result, &mut self.packages, &mut self.data);
            result.user_state = session.guard(Duration::ZERO, Box::pin(attended)).await?;
            let observed = Box::pin(self.observe(Acted(session, step, &result), probed));
            Ok((session.guard(Duration::ZERO, observed).await?, result))
        };
        let guarded: Result<_> = pulls::follow_beside(guarded, session).await;
        self.is_disconnected |= guarded.is_err();
        let (passed, result) = guarded?;
        if result.outcome.is_ok() && (step.action.is_some() || passed.is_ok()) {
            self.succeeded.insert(step.id);
        }
        let latest = &self.inventories.latest;
        let has_failed =
            result.outcome.is_err() && passed.as_ref().is_err_and(|it| it.status == Status::Failed);
        self.half_done
            .extend((has_failed && !latest.changes.is_empty()).then_some(step.id));
        for target in result
            .targets
            .iter()
            .map(|it| &it.target)
            .filter(|it| it.operation.applies_a_render())
        {
            let key = &target.rendered.key;
            self.failing_to_start.remove(key);
            self.failing_to_start
                .extend((has_failed && latest.diagnosis.pods_fail_to_start).then(|| key.clone()));
        }
        passed?;
        let first = session.scenario.steps.iter().find(|it| !it.explores());
        if let [only] = &result.targets[..]
            && first.is_some_and(|it| it.id == step.id && it.is_plain_install())
            && (result.succeeded() && only.target.operation == Operation::Install)
        {
            self.first_install = Some((only.target.rendered.clone(), latest.inventory.clone()));
        }
        pulls::note_obstacles(session);
        let settled = &self.inventories.latest.inventory.snapshot;
        self.checks.save_settled(step, settled);
        Ok(result)
    }

    /// Acts on each package of a list in turn, until one fails.
    async fn act(&mut self, session: &Session<'_>, step: &Step) -> Result<ActionResult> {
        let (action, now) = (step.action.as_ref(), session.mirror.now());
        let keys =
            action.map(|it| crate::action::keys(it, &session.scenario, &self.packages, &now));
        let (keys, mut earlier) = (keys.unwrap_or_default(), None);
        let is_in_turn = action.is_some_and(Action::is_done_in_turn);
        let at_once = if is_in_turn { 1 } else { keys.len() };
        let mut left = &keys[..];
        loop {
            let (turn, rest) = left.split_at(left.len().min(at_once));
            if action.is_some_and(Action::is_on_a_stack) {
                let packages = turn.to_vec();
                session.emit(Event::ActingOn { packages });
            }
            let running = action::run(session, &mut self.packages, step, turn, earlier);
            let result = Box::pin(running).await?;
            self.doubts.enter(session, &result);
            self.doubts.enter_exploration(Acted(session, step, &result));
            if rest.is_empty() || result.outcome.is_err() {
                return Ok(result);
            }
            let (started, acted) = (Instant::now(), Acted(session, step, &result));
            self.inventories.take_between(acted).await?;
            session.spent(Work::Inventory, started);
            (left, earlier) = (rest, Some(result));
        }
    }

    /// The outer error means that the cluster cannot be read, the inner that the step did not pass.
    async fn observe(&mut self, acted: Acted<'_>, probed: Vec<Measured>) -> Result<Result<()>> {
        let Acted(session, step, result) = acted;
        let (started, packages) = (Instant::now(), &mut self.packages);
        let mut passed = result.outcome.clone();
        if passed.is_ok() {
            passed = self.checks.run(acted, packages, probed).await;
            network_policies::record_bypassed(session, step);
        }
        session.spent(Work::Checks, started);
        // Even after a failure, since the changes and findings often explain it.
        let started = Instant::now();
        let taken = self.inventories.take(acted, passed.is_ok()).await;
        session.spent(Work::Inventory, started);
        match (taken, passed) {
            (Ok(()), passed) => Ok(passed.map_err(|it| self.weigh(it, acted))),
            (Err(mut unreadable), Err(first)) if first.status == Status::Failed => {
                unreadable.problem += &format!("\n{}", first.problem);
                Err(unreadable)
            }
            (Err(unreadable), _) => Err(unreadable),
        }
    }

    /// A failure that says nothing of the package under test is none.
    fn weigh(&mut self, mut failure: WalkFailure, acted: Acted) -> WalkFailure {
        let Acted(session, step, _) = acted;
        let latest = &mut self.inventories.latest;
        if !latest.diagnosis.lacks.is_empty() {
            record_lacks(&latest.diagnosis.lacks, session);
            failure = failure.skipped(Skip::ClusterLacks);
        } else if latest.diagnosis.needs_containers && step.exit == ExpectedExit::Code(0) {
            return failure.skipped(Skip::NeedsContainer);
        }
        let diagnosed = latest.diagnosis.install_failure;
        let cause = (self.doubts).previous_failure(acted, &self.packages, diagnosed);
        // An earlier version that merely does not get ready here says nothing of the later one.
        // Nor does an install that may only lack what kindwalk could not follow.
        let may_lack_input = !session.plan.unfollowed.is_empty()
            && failure.status == Status::Failed
            && matches!(step.action, Some(Action::Install(_)))
            && !step.is_trial;
        if cause == Some(InstallFailure::Unfinished) || may_lack_input {
            latest.findings.excuse_last_step();
            failure.status = Status::Unknown;
        }
        failure
    }
}
