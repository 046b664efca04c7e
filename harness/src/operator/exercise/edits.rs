//! Edits a field, and compares the children with those of a copy that was created so.
//!
//! A copy is created with the edit, has it taken back, and gets it again. That tries both directions.

use std::collections::{BTreeSet, VecDeque};

use serde_json::Value;

use super::bench::Bench;
use super::course::{Aim, Course, Round};
use super::fault::Fault;
use super::operator_crash;
use super::seen::{Seen, Usual};
use crate::deploy::Result;
use crate::finding::distinct;
use crate::finding::operator::change_not_applied;
use crate::kube::custom::{Children, Mismatch};
use crate::kube::{Id, WORKLOAD_KINDS};
use crate::operator::plan::Edit;
use crate::record::Tally;
use crate::scenario::Trial;

pub struct Edits {
    pub due: VecDeque<Edit>,
    pub tally: Tally,
    crashes: Vec<Fault>,
    /// Those that concern the same children are one finding.
    confirmed: Vec<Vec<Suspect>>,
    /// The children that followed some edit.
    updated: BTreeSet<Id>,
}

struct Suspect {
    edit: Edit,
    is_taken_back: bool,
    mismatches: Vec<Mismatch>,
}

impl Edits {
    pub fn new(due: VecDeque<Edit>, total: usize) -> Self {
        Self {
            due,
            tally: Tally {
                tried: Vec::new(),
                total,
            },
            crashes: Vec::new(),
            confirmed: Vec::new(),
            updated: BTreeSet::new(),
        }
    }

    pub async fn try_next(&mut self, bench: &mut Bench<'_>) -> Result<()> {
        let mut refused = Vec::new();
        let mut edits = bench
            .take_admitted(&mut self.due, bench.width, &mut refused)
            .await;
        self.tally.add(refused.iter().flat_map(Edit::fields));
        if edits.is_empty() {
            return Ok(());
        }
        let base = bench.copies.content.clone();
        bench.announce("edits", edits.iter().map(|it| it.clause_on(&base)));
        let courses = Vec::from_iter(edits.iter().map(|edit| {
            let edited = edit.applied_to(&base);
            vec![
                (edited.clone(), Aim::Built),
                (base.clone(), Aim::AsUsual),
                (edited, Aim::AsAtFirst),
            ]
        }));
        let Some(seen) = bench.follow(&courses, Round::First).await? else {
            if let Some(fault) = operator_crash::find(bench, &edits, Trial::Edits).await? {
                edits.retain(|edit| edit.fields().all(|it| !fault.fields.contains(&it)));
                edits
                    .into_iter()
                    .rev()
                    .for_each(|it| self.due.push_front(it));
                self.tally.add(fault.fields.clone());
                self.crashes.push(fault);
            }
            return Ok(());
        };
        let both = edits.iter().zip(&seen);
        let was_seen = both
            .clone()
            .filter(|(_, seen)| seen.iter().any(Seen::is_touched));
        self.tally.add(was_seen.flat_map(|(it, _)| it.fields()));
        let mut suspects =
            Vec::from_iter(both.filter_map(|(edit, it)| self.judge(edit, it, &bench.usual)));
        // An operator may rightly wait with these for pods that never got ready, unless it was seen not to.
        let may_wait = |id: &Id| {
            let needs_pods = WORKLOAD_KINDS.contains(&id.kind()) || id.kind() == "secret";
            bench.usual.ready_when.is_none() && needs_pods && !self.updated.contains(id)
        };
        for suspect in &mut suspects {
            suspect
                .mismatches
                .retain(|it| !may_wait(&it.child) && !self.is_known(it));
            suspect.edit =
                (suspect.edit).narrowed(suspect.mismatches.iter().filter_map(Mismatch::path));
        }
        suspects.retain(|it| !it.mismatches.is_empty());
        self.repeat(suspects, bench).await
    }

    fn judge(&mut self, edit: &Edit, seen: &[Seen], usual: &Usual) -> Option<Suspect> {
        let [fresh, back, again] = seen else {
            return None;
        };
        if usual.is_refused(fresh, None) {
            return None;
        }
        let followed = back.children.mismatches(&fresh.children, &usual.chance);
        (self.updated).extend(
            followed
                .into_iter()
                .filter(|it| it.path().is_some())
                .map(|it| it.child),
        );
        let suspect = |is_taken_back, before, after, wanted| {
            let mismatches = unapplied(edit, is_taken_back, [before, after], wanted, usual);
            let edit = edit.clone();
            (!mismatches.is_empty()).then_some(Suspect {
                edit,
                is_taken_back,
                mismatches,
            })
        };
        let is_sound = usual.is_built(fresh) || usual.ready_when.is_none() && edit.enables_a_part();
        let forth = suspect(false, back, again, &fresh.children).filter(|_| is_sound);
        forth.or_else(|| suspect(true, fresh, back, &usual.children))
    }

    fn is_known(&self, mismatch: &Mismatch) -> bool {
        let mut known = self
            .confirmed
            .iter()
            .flatten()
            .flat_map(|it| &it.mismatches);
        known.any(|it| it.is_at_the_place_of(mismatch))
    }

    /// With new copies. Only what comes out the same again stands.
    async fn repeat(&mut self, suspects: Vec<Suspect>, bench: &mut Bench<'_>) -> Result<()> {
        if suspects.is_empty() {
            return Ok(());
        }
        let base = bench.copies.content.clone();
        bench.announce(
            "the repeat of edits that were not applied",
            suspects.iter().map(|it| it.clause(&base)),
        );
        let courses = Vec::from_iter(suspects.iter().map(|it| it.course(&base)));
        let Some(seen) = bench.follow(&courses, Round::Repeat).await? else {
            let edits = Vec::from_iter(suspects.into_iter().map(|it| it.edit));
            self.crashes
                .extend(operator_crash::find(bench, &edits, Trial::Edits).await?);
            return Ok(());
        };
        for (mut suspect, seen) in suspects.into_iter().zip(seen) {
            let (usual, edit) = (&bench.usual, &suspect.edit);
            let again = match &seen[..] {
                [fresh, back] => unapplied(edit, true, [fresh, back], &usual.children, usual),
                [fresh, back, again] => {
                    unapplied(edit, false, [back, again], &fresh.children, usual)
                }
                _ => Vec::new(),
            };
            suspect
                .mismatches
                .retain(|it| again.contains(it) && !self.is_known(it));
            let is_within = |group: &&mut Vec<Suspect>| {
                let mut mismatches = suspect.mismatches.iter();
                mismatches.all(|new| group[0].mismatches.iter().any(|it| it.child == new.child))
            };
            match self.confirmed.iter_mut().find(is_within) {
                _ if suspect.mismatches.is_empty() => {}
                Some(group) => group.push(suspect),
                None => self.confirmed.push(vec![suspect]),
            }
        }
        Ok(())
    }

    pub fn faults(self, bench: &Bench) -> Vec<Fault> {
        let base = &bench.copies.content;
        let unapplied = self.confirmed.iter().map(|group| {
            let edits = group
                .iter()
                .map(|it| (it.clause(base), it.mismatches.clone()));
            Fault {
                rule: &change_not_applied::RULE,
                draft: change_not_applied::draft(bench.original(), edits),
                trial: Some(Trial::Edits),
                fields: distinct(group.iter().flat_map(|it| it.edit.fields())),
            }
        });
        self.crashes.into_iter().chain(unapplied).collect()
    }
}

fn unapplied(
    edit: &Edit,
    is_taken_back: bool,
    [before, after]: [&Seen; 2],
    wanted: &Children,
    usual: &Usual,
) -> Vec<Mismatch> {
    if usual.is_refused(after, Some(before)) || after.is_neglected {
        return Vec::new();
    }
    let mut found = after
        .children
        .unapplied(&before.children, wanted, &usual.chance);
    // A copy that was created with a made-up value may lack a child only since the operator could not use that.
    // And one that is never ready may only not have got as far as that child.
    let should_go = match usual.ready_when {
        Some(_) => is_taken_back || edit.is_a_switch(),
        None => edit.enables_a_part(),
    };
    found.retain(|it| should_go || !it.is_left_over());
    found
}

impl Suspect {
    fn clause(&self, base: &Value) -> String {
        let edited = self.edit.applied_to(base);
        match self.is_taken_back {
            true => self.edit.clause(&edited, base),
            false => self.edit.clause(base, &edited),
        }
    }

    fn course(&self, base: &Value) -> Course {
        let edited = self.edit.applied_to(base);
        let mut course = vec![(edited.clone(), Aim::Built), (base.clone(), Aim::AsUsual)];
        course.extend((!self.is_taken_back).then_some((edited, Aim::AsAtFirst)));
        course
    }
}
