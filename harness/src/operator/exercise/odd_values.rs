//! Gives a copy empty and odd values that the server accepts, and then the user's own again.

use std::collections::VecDeque;

use serde_json::Value;

use super::bench::Bench;
use super::course::{Aim, Course, Round};
use super::fault::Fault;
use super::operator_crash;
use super::seen::{Seen, Usual};
use crate::deploy::Result;
use crate::finding::operator::no_recovery;
use crate::operator::plan::Edit;
use crate::record::Tally;
use crate::scenario::Trial;

/// So many go to one copy in a row. If that does not recover, each gets a copy of its own.
const PER_COPY: usize = 3;

pub struct OddValues {
    pub due: VecDeque<Edit>,
    pub tally: Tally,
    pub faults: Vec<Fault>,
}

impl OddValues {
    pub fn new(due: VecDeque<Edit>, total: usize) -> Self {
        let (tally, faults) = (
            Tally {
                tried: Vec::new(),
                total,
            },
            Vec::new(),
        );
        Self { due, tally, faults }
    }

    pub async fn try_next(&mut self, bench: &mut Bench<'_>) -> Result<()> {
        let (mut refused, count) = (Vec::new(), bench.width * PER_COPY);
        let edits = bench
            .take_admitted(&mut self.due, count, &mut refused)
            .await;
        self.tally.add(refused.iter().flat_map(Edit::fields));
        let stuck = self.stuck_after(edits, Round::First, bench).await?;
        // One finding says that it gives up on a bad spec.
        if self
            .faults
            .iter()
            .any(|it| it.rule.id == no_recovery::RULE.id)
        {
            return Ok(());
        }
        let suspects = stuck.into_iter().map(|(edit, _)| edit).collect();
        let stuck = self.stuck_after(suspects, Round::Repeat, bench).await?;
        if let Some((first, _)) = stuck.first() {
            let base = &bench.copies.content;
            let clauses = stuck
                .iter()
                .map(|(it, why)| (it.clause_on(base), why.clone()));
            self.faults.push(Fault {
                rule: &no_recovery::RULE,
                draft: no_recovery::draft(bench.original(), clauses),
                trial: Some(Trial::OddValues),
                fields: first.fields().collect(),
            });
        }
        Ok(())
    }

    /// The edits of each copy that did not get ready again, with the reason. One that crashes the operator is
    /// taken out, and the others go on without it.
    async fn stuck_after(
        &mut self,
        mut edits: Vec<Edit>,
        round: Round,
        bench: &mut Bench<'_>,
    ) -> Result<Vec<(Edit, String)>> {
        let (per_copy, activity) = match round {
            Round::First => (PER_COPY, "odd values"),
            Round::Repeat => (1, "the repeat of odd values that it did not recover from"),
        };
        let base = bench.copies.content.clone();
        while !edits.is_empty() && !bench.is_down {
            bench.announce(activity, edits.iter().map(|it| it.clause_on(&base)));
            let courses = Vec::from_iter(
                edits
                    .chunks(per_copy)
                    .map(|it| course(it, &base, &bench.usual)),
            );
            if let Some(seen) = bench.follow(&courses, round).await? {
                let was_seen = edits
                    .chunks(per_copy)
                    .zip(&seen)
                    .filter(|(_, it)| it.iter().any(Seen::is_touched));
                self.tally
                    .add(was_seen.flat_map(|(it, _)| it).flat_map(Edit::fields));
                let stuck = edits.chunks(per_copy).zip(&seen).flat_map(|(edits, seen)| {
                    let why = why_stuck(seen, &bench.usual);
                    edits
                        .iter()
                        .filter_map(move |it| Some((it.clone(), why.clone()?)))
                });
                return Ok(stuck.collect());
            }
            let Some(fault) = operator_crash::find(bench, &edits, Trial::OddValues).await? else {
                break;
            };
            // Another odd value in the same field would only show it again.
            let is_elsewhere = |edit: &Edit| edit.fields().all(|it| !fault.fields.contains(&it));
            self.due.retain(is_elsewhere);
            edits.retain(is_elsewhere);
            self.tally.add(fault.fields.clone());
            self.faults.push(fault);
            if matches!(round, Round::First) {
                edits.drain(..).rev().for_each(|it| self.due.push_front(it));
            }
        }
        Ok(Vec::new())
    }
}

/// An object that is never ready cannot be seen to recover.
fn course(edits: &[Edit], base: &Value, usual: &Usual) -> Course {
    let mut course = vec![(base.clone(), Aim::Ready)];
    course.extend(edits.iter().map(|it| (it.applied_to(base), Aim::Quiet)));
    let last = if usual.ready_when.is_some() {
        Aim::Ready
    } else {
        Aim::Quiet
    };
    course.push((base.clone(), last));
    course
}

fn why_stuck(seen: &[Seen], usual: &Usual) -> Option<String> {
    let (first, last) = seen.first().zip(seen.last())?;
    let is_excused =
        !usual.is_ready(first) || last.is_refused || last.is_obstructed || last.is_neglected;
    last.why_unready.clone().filter(|_| !is_excused)
}
