//! `--debug`: pauses at a failure with the cluster alive, and lets the user try the step again.

use std::collections::BTreeSet;

use super::config::{Answer, Pause};
use super::failure::{Result, WalkFailure};
use super::observe::inventory::Inventories;
use super::session::Session;
use super::step::attempt::Failed;
use super::step::data::Data;
use super::step::doubts::Doubts;
use super::step::run::WalkState;
use super::{masking, outline};
use crate::deploy::Releases;
use crate::operator::UserObjects;
use crate::record::{Event, StepId};
use crate::report;
use crate::scenario::{Scenario, Step};

/// What the walk knew before a step. A retry is judged against that, as if it were the first try.
pub(super) struct Checkpoint {
    inventories: Inventories,
    doubts: Doubts,
    data: Data,
    user_objects: UserObjects,
    releases: Releases,
    succeeded: BTreeSet<StepId>,
}

impl Checkpoint {
    pub fn of(state: &WalkState) -> Self {
        Self {
            inventories: state.inventories.clone(),
            doubts: state.doubts.clone(),
            data: state.data.clone(),
            user_objects: state.packages.user_objects.clone(),
            releases: state.packages.releases.clone(),
            succeeded: state.succeeded.clone(),
        }
    }

    pub fn restore(self, state: &mut WalkState) {
        (state.inventories, state.succeeded) = (self.inventories, self.succeeded);
        (state.doubts, state.data) = (self.doubts, self.data);
        state.packages.user_objects = self.user_objects;
        state.packages.releases.rewind_to(&self.releases);
    }
}

/// For a retry, `steps` are those of the edited file from `index` on. An error is an interruption.
pub(super) async fn pause(
    session: &mut Session<'_>,
    state: &mut WalkState,
    failed: &Failed,
    steps: &mut Vec<Step>,
    index: usize,
) -> Result<Answer> {
    let Some(debugger) = &session.config.debugger else {
        return Ok(Answer::End);
    };
    let clues = report::quote_clues(&failed.clues);
    let mut problem = format!("{}\n{clues}", failed.failure.problem);
    loop {
        let pause = Pause {
            step: steps[index].name.clone(),
            problem: session.recorder().mask(problem.trim_end()),
            cluster: session.cluster.name.clone(),
            kubeconfig: session.cluster.kubeconfig.clone(),
        };
        let asking = debugger.ask(&pause);
        let answer = session.stop().run_until_cancelled(asking).await;
        match answer.ok_or_else(WalkFailure::interrupted)? {
            Answer::Retry => {}
            Answer::GoOn => {
                let step = pause.step;
                let text = format!("The walk went on under `--debug` after “{step}” had failed.");
                session.recorder().notice(text);
                return Ok(Answer::GoOn);
            }
            Answer::End => return Ok(Answer::End),
        }
        let read = session.read_again(&mut state.packages).await;
        match read.and_then(|()| remaining_steps(&session.scenario, &steps[..=index])) {
            Ok(remaining) => {
                masking::learn(&session.plan, session.recorder());
                session.emit(Event::StepRetried {
                    index: StepId(index),
                    steps: remaining.iter().map(outline::step_info).collect(),
                });
                steps.splice(index.., remaining);
                return Ok(Answer::Retry);
            }
            Err(unreadable) => problem = unreadable.problem,
        }
    }
}

/// `taken` ends with the step that failed. The walk goes on after the one before it, so a step that
/// was put between the two runs too. Only names last through an edit, and else places must do.
fn remaining_steps(edited: &Scenario, taken: &[Step]) -> Result<Vec<Step>> {
    let all = Vec::from_iter(edited.all_steps().cloned());
    let find = |position: usize| {
        let name = &taken[position].name;
        let named = (0..all.len()).filter(|other| all[*other].name == *name);
        named.min_by_key(|other| other.abs_diff(position))
    };
    let failed = taken.len() - 1;
    let next = match failed.checked_sub(1) {
        Some(previous) => find(previous).map(|it| it + 1).or_else(|| find(failed)),
        None => Some(0),
    };
    match all.get(next.unwrap_or(failed)..) {
        Some(remaining @ [_, ..]) => Ok(renumbered(remaining, &taken[..failed])),
        _ => Err(WalkFailure::error(
            "The scenario now has no step in the place of this one. Put one back, or go on.",
        )),
    }
}

/// Gives an edited file's steps, and their `needs`, the IDs that they have behind those `taken`.
fn renumbered(remaining: &[Step], taken: &[Step]) -> Vec<Step> {
    let mut all = [taken, remaining].concat();
    for index in taken.len()..all.len() {
        let (earlier, rest) = all.split_at_mut(index);
        let step = &mut rest[0];
        step.id = StepId(index);
        for needed in step.needs.iter_mut().chain(&mut step.undoes) {
            // A step that is not in the walk has not succeeded, as this one has not.
            let found = earlier.iter().rfind(|it| it.name == needed.name);
            needed.id = found.map_or(step.id, |it| it.id);
        }
    }
    all.split_off(taken.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::{Overrides, from_text};

    /// A letter for each step.
    fn scenario(names: &str) -> Scenario {
        let steps = String::from_iter(
            names
                .chars()
                .map(|name| format!("{{name: {name}, run: x}},")),
        );
        let text = format!("kindwalk: 1\nsteps: [{steps}]");
        from_text(&text, "s", ".".as_ref(), &Overrides::default())
            .unwrap()
            .remove(0)
            .scenario
    }

    #[test]
    fn after_an_edit_a_step_needs_the_same_steps_as_before() {
        let text = "kindwalk: 1\nsteps: [{name: X, run: x}, {name: a, run: x}, {name: b, run: x}, \
                    {name: c, run: x, needs: [X, a, b]}]";
        let edited = from_text(text, "s", ".".as_ref(), &Overrides::default()).unwrap();
        let remaining = remaining_steps(&edited[0].scenario, &scenario("ab").steps).unwrap();
        let last = &remaining[1];
        assert_eq!((last.id, last.position), (StepId(2), 3));
        let needs = Vec::from_iter(last.needs.iter().map(|it| it.id.0));
        assert_eq!(needs, [2, 0, 1]);
    }

    #[test]
    fn a_retry_goes_on_after_the_last_step_that_was_taken() {
        let old = scenario("abc");
        let taken = old.steps;
        for (edited, expected) in [
            ("abcd", "cd"),
            ("abXcd", "Xcd"),
            ("Xabc", "c"),
            ("abXd", "Xd"),
            ("acd", "cd"),
            ("XZWd", "Wd"),
            ("ab", ""),
        ] {
            let remaining = remaining_steps(&scenario(edited), &taken).unwrap_or_default();
            assert_eq!(
                String::from_iter(remaining.into_iter().map(|it| it.name)),
                expected,
                "{edited}"
            );
        }
    }
}
