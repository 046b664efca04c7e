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
        let mut refused = Vec::new();
        let mut edits = bench
            .take_admitted(&mut self.due, bench.width * PER_COPY, &mut refused)
            .await;
        self.tally.add(refused.iter().flat_map(Edit::fields));
        if edits.is_empty() {
            return Ok(());
        }
        let base = bench.copies.content.clone();
        let clause = |it: &Edit| it.clause(&base, &it.applied_to(&base));
        bench.announce("odd values", edits.iter().map(clause));
        let courses = Vec::from_iter(
            edits
                .chunks(PER_COPY)
                .map(|it| course(it, &base, &bench.usual)),
        );
        let Some(seen) = bench.follow(&courses, Round::First).await? else {
            if let Some((at, fault)) = operator_crash::find(bench, &edits, Trial::OddValues).await?
            {
                edits
                    .split_off(at + 1)
                    .into_iter()
                    .rev()
                    .for_each(|it| self.due.push_front(it));
                self.tally.add(edits.iter().flat_map(Edit::fields));
                self.add(fault);
            }
            return Ok(());
        };
        self.tally.add(edits.iter().flat_map(Edit::fields));
        let stuck = (edits.chunks(PER_COPY).zip(&seen))
            .filter(|(_, it)| why_stuck(it, &bench.usual).is_some());
        let suspects = Vec::from_iter(stuck.flat_map(|(edits, _)| edits));
        if suspects.is_empty() {
            return Ok(());
        }
        bench.announce(
            "the repeat of odd values that it did not recover from",
            suspects.iter().copied().map(clause),
        );
        let courses = Vec::from_iter(
            suspects
                .iter()
                .map(|&it| course(std::slice::from_ref(it), &base, &bench.usual)),
        );
        let Some(seen) = bench.follow(&courses, Round::Repeat).await? else {
            return bench.restart_operator().await;
        };
        let both = suspects.into_iter().zip(&seen);
        let stuck = Vec::from_iter(
            both.filter_map(|(edit, it)| Some((edit, why_stuck(it, &bench.usual)?))),
        );
        // One finding says it. More would only repeat that it gives up on a bad spec.
        if !stuck.is_empty()
            && self
                .faults
                .iter()
                .all(|it| it.rule.id != no_recovery::RULE.id)
        {
            self.faults.push(Fault {
                rule: &no_recovery::RULE,
                draft: no_recovery::draft(
                    bench.original(),
                    stuck.iter().map(|(it, why)| (clause(it), why.clone())),
                ),
                trial: Some(Trial::OddValues),
                fields: stuck
                    .iter()
                    .take(1)
                    .flat_map(|(it, _)| it.fields())
                    .collect(),
            });
        }
        Ok(())
    }

    /// Another odd value in the same field would only show it again.
    fn add(&mut self, fault: Fault) {
        (self.due).retain(|edit| edit.fields().all(|it| !fault.fields.contains(&it)));
        self.faults.push(fault);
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
    let is_excused = !usual.is_ready(first) || last.is_refused || last.is_obstructed;
    last.why_unready.clone().filter(|_| !is_excused)
}
