//! Shares the budget among the objects, and among the kinds of trial.

use std::time::Duration;

use super::baseline::{self, Baseline};
use super::bench::Bench;
use super::children::DeletedChildren;
use super::copies::{Copies, Naming, schema_of};
use super::crashes::Crashes;
use super::edits::Edits;
use super::fault::Fault;
use super::odd_values::OddValues;
use crate::clock::Clock;
use crate::deploy::Result;
use crate::finding::Rule;
use crate::finding::operator::*;
use crate::kube::Id;
use crate::operator::plan::Plan;
use crate::operator::pods::Operator;
use crate::operator::user_object::UserObject;
use crate::operator::{OperatorContext, UserObjects};
use crate::record::{CoverageGap, Event, ExerciseInfo, Tally};
use crate::scenario::{Exercise, Trial};

#[derive(Default)]
pub struct Outcome {
    /// The rules that the trials could have raised.
    pub rules: Vec<&'static Rule>,
    pub faults: Vec<Fault>,
    /// One of the user's objects was deleted, to make room for its copies.
    pub was_in_place: bool,
    /// Some object got as far as its trials.
    pub has_tried: bool,
}

/// Takes the first of `ids` of each kind that the operator has acted on. It leaves no copy behind.
pub async fn run(
    options: &Exercise,
    ids: &[Id],
    objects: &mut UserObjects,
    ctx: OperatorContext<'_>,
) -> Result<Outcome> {
    let known = ids.iter().filter_map(|id| objects.all.get(id));
    let mut due: Vec<(&UserObject, Operator)> = Vec::new();
    for user in known.filter(|it| it.is_acted_on()) {
        let id = &user.family.head;
        if due.iter().all(|(it, _)| it.family.head.kind() != id.kind()) {
            due.extend(Operator::of(id, &objects.log, ctx).map(|it| (user, it)));
        }
    }
    let running = Clock::default();
    let ctx = ctx.unless_obstructed(due.iter().any(|(it, _)| it.is_obstructed()), &running);
    let (mut outcome, end, mut count) = (Outcome::default(), ctx.time() + options.budget, 0);
    for (left, (user, operator)) in (1..=due.len() as u32).rev().zip(due) {
        let now = ctx.now();
        let mut bench = Bench {
            ctx,
            runs: operator.runs(&now),
            operator,
            log: &mut objects.log,
            copies: Copies::new(user.manifest.clone(), count, &now),
            usual: Default::default(),
            width: 1,
            is_down: false,
            started: ctx.time(),
            budget: end.saturating_sub(ctx.time()) / left,
            activity: String::new(),
            made: Default::default(),
            made_up: Default::default(),
        };
        exercise(&mut bench, user, options, &mut outcome).await?;
        bench.activity = "the removal of the copies".into();
        Crashes::remove_policy(&bench).await?;
        bench.sweep().await?;
        count = bench.copies.count();
        outcome.was_in_place |= bench.copies.naming == Naming::InPlace;
    }
    Ok(outcome)
}

async fn exercise(
    bench: &mut Bench<'_>,
    user: &UserObject,
    options: &Exercise,
    outcome: &mut Outcome,
) -> Result<()> {
    let (id, recorder) = (bench.original().clone(), bench.ctx.deploy.recorder());
    if user.ready_when.is_some() && !user.is_ready() {
        recorder.emit(CoverageGap::NotExercised(
            id,
            "it is no longer ready".into(),
        ));
        return Ok(());
    }
    outcome
        .rules
        .extend(user.ready_when.iter().map(|_| &user_object_not_ready::RULE));
    let is_enough = options.trials.is_empty() || bench.budget == Duration::ZERO;
    let mut info = ExerciseInfo::new(id.clone());
    match baseline::learn(bench, user, is_enough).await? {
        Ok(Some(baseline)) => try_all(bench, baseline, options, &mut info, outcome).await?,
        Ok(None) if options.trials.is_empty() => {}
        Ok(None) => recorder.emit(CoverageGap::ExerciseCutOff(id)),
        Err(why) => {
            outcome.faults.extend(user.is_ready().then(|| Fault {
                rule: &user_object_not_ready::RULE,
                draft: user_object_not_ready::of_new_object(&id, &why),
                trial: None,
                fields: Vec::new(),
            }));
            recorder.emit(CoverageGap::NotExercised(
                id,
                format!("a new one does not get as far, since {why}"),
            ));
            return Ok(());
        }
    }
    outcome.has_tried |= info.has_trials() || options.trials.is_empty();
    recorder.emit(Event::Exercised(info));
    Ok(())
}

/// The kinds of trial take turns, so that a small budget reaches the likeliest faults of each.
async fn try_all(
    bench: &mut Bench<'_>,
    baseline: Baseline,
    options: &Exercise,
    info: &mut ExerciseInfo,
    outcome: &mut Outcome,
) -> Result<()> {
    let (recorder, has) = (bench.ctx.deploy.recorder(), |trial| {
        options.trials.contains(&trial)
    });
    let schema = schema_of(&bench.copies.original, &bench.ctx.now()).unwrap_or_default();
    let plan = Plan::new(&schema, &bench.copies.content, &options.fields);
    let mut edits = has(Trial::Edits).then(|| Edits::new(plan.edits, plan.fields));
    let mut odd = has(Trial::OddValues).then(|| OddValues::new(plan.odd_values, plan.odd_fields));
    let mut children =
        has(Trial::Children).then(|| DeletedChildren::new(baseline.deletable_children));
    let mut crashes = (has(Trial::Crashes).then(|| Crashes::new(baseline.histories, bench)))
        .and_then(|it| {
            it.map_err(|why| recorder.emit(CoverageGap::NoCrashTrials(why.into())))
                .ok()
        });
    let mut is_first_turn = true;
    loop {
        // Each kind has its first turn whatever the time, so that a slow machine finds what a fast one does.
        let may = |bench: &Bench| bench.has_time() || is_first_turn && !bench.is_down;
        if let Some(it) = edits.as_mut().filter(|it| !it.due.is_empty() && may(bench)) {
            it.try_next(bench).await?;
        }
        if let Some(it) = crashes
            .as_mut()
            .filter(|it| !it.due.is_empty() && may(bench))
        {
            it.try_next(bench).await?;
        }
        if let Some(it) = odd.as_mut().filter(|it| !it.due.is_empty() && may(bench)) {
            it.try_next(bench).await?;
        }
        if let Some(it) = children
            .as_mut()
            .filter(|it| !it.due.is_empty() && may(bench))
        {
            it.try_next(bench).await?;
        }
        is_first_turn = false;
        let is_done = edits.iter().all(|it| it.due.is_empty())
            && crashes.iter().all(|it| it.due.is_empty())
            && odd.iter().all(|it| it.due.is_empty())
            && children.iter().all(|it| it.due.is_empty());
        let id = bench.original().clone();
        match (is_done, bench.is_down, bench.has_time()) {
            (false, false, true) => continue,
            (true, ..) => {}
            (_, true, _) => recorder.emit(CoverageGap::NotExercised(
                id,
                "the operator did not start again".into(),
            )),
            _ => recorder.emit(CoverageGap::ExerciseCutOff(id)),
        }
        break;
    }
    info.edits = edits.as_ref().map(|it| it.tally.clone());
    info.odd_values = odd.as_ref().map(|it| it.tally.clone());
    info.children = children.as_ref().map(|it| it.tally.clone());
    info.crashes = crashes.as_ref().map(|it| it.tally.clone());
    outcome
        .rules
        .extend(rules_tried(info, bench.usual.ready_when.is_some()));
    outcome
        .faults
        .extend(odd.into_iter().flat_map(|it| it.faults));
    outcome
        .faults
        .extend(edits.into_iter().flat_map(|it| it.faults(bench)));
    outcome
        .faults
        .extend(children.and_then(|it| it.faults(bench)));
    outcome
        .faults
        .extend(crashes.into_iter().flat_map(|it| it.faults));
    Ok(())
}

fn rules_tried(
    info: &ExerciseInfo,
    gets_ready: bool,
) -> impl Iterator<Item = &'static Rule> + use<> {
    let any = |tally: &Option<Tally>| tally.as_ref().is_some_and(|it| !it.tried.is_empty());
    let rules = [
        (&change_not_applied::RULE, any(&info.edits)),
        (
            &operator_crashes::RULE,
            any(&info.edits) || any(&info.odd_values),
        ),
        (&no_recovery::RULE, any(&info.odd_values) && gets_ready),
        (&child_not_restored::RULE, any(&info.children)),
        (&crash_changes_outcome::RULE, any(&info.crashes)),
    ];
    rules
        .into_iter()
        .filter_map(|(rule, is_tried)| is_tried.then_some(rule))
}
