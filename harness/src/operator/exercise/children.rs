//! Deletes each child that holds no data, and waits for it to come back.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::bench::Bench;
use super::course::{Aim, Round};
use super::fault::Fault;
use super::kubectl;
use super::seen::Seen;
use crate::deploy::Result;
use crate::finding::operator::child_not_restored;
use crate::kube::custom::{Children, Family, holds_data, is_custom};
use crate::kube::{Id, Object};
use crate::record::Tally;
use crate::scenario::Trial;

/// Longer than the half minute after which many operators look again by themselves.
const LONG_WAIT: Duration = Duration::from_secs(35);
/// Where several are deleted from one copy, the return of one may bring back the others. So they are few.
const PER_COPY: usize = 4;

pub struct DeletedChildren {
    /// Positions among a copy's children, since their names may be drawn.
    pub due: VecDeque<usize>,
    pub tally: Tally,
    lost: Vec<Id>,
}

struct Deleted {
    position: usize,
    copy: usize,
    id: Id,
    object: Arc<Object>,
}

impl DeletedChildren {
    pub fn new(total: usize) -> Self {
        Self {
            due: (0..total).collect(),
            tally: Tally {
                tried: Vec::new(),
                total,
            },
            lost: Vec::new(),
        }
    }

    pub async fn try_next(&mut self, bench: &mut Bench<'_>) -> Result<()> {
        let count = self.due.len().min(bench.width * PER_COPY);
        let due = Vec::from_iter(self.due.drain(..count));
        bench.announce("the deletion of children", []);
        let missing = self.missing_after(&due, Round::First, bench).await?;
        if !missing.is_empty() {
            bench.announce(
                "the repeat for children that did not come back",
                missing.iter().map(|it| it.id.to_string()),
            );
            let due = Vec::from_iter(missing.iter().map(|it| it.position));
            let missing = self.missing_after(&due, Round::Repeat, bench).await?;
            self.lost.extend(missing.into_iter().map(|it| it.id));
        }
        Ok(())
    }

    async fn missing_after(
        &mut self,
        due: &[usize],
        round: Round,
        bench: &mut Bench<'_>,
    ) -> Result<Vec<Deleted>> {
        let copies = bench.new_copies(due.len().min(bench.width));
        bench.create(&copies).await?;
        let before = bench.settle_new(&copies, Aim::Ready).await?;
        let mut deleted = Vec::new();
        for (&position, copy) in due.iter().zip((0..copies.len()).cycle()) {
            let child = deletable(&copies[copy], &before[copy], bench)
                .into_iter()
                .nth(position);
            deleted.extend(child.map(|(id, object)| Deleted {
                position,
                copy,
                id,
                object,
            }));
        }
        self.tally.add(deleted.iter().map(|it| it.id.to_string()));
        let objects = Vec::from_iter(deleted.iter().map(|it| it.object.clone()));
        kubectl::delete("children", &objects, bench.ctx).await?;
        bench.until_gone(&objects, bench.usual.patience).await?;
        kubectl::touch(&bench.heads(&copies), bench.ctx).await?;
        let is_back = |child: &Deleted, seen: &Seen| {
            let count = |it: &Seen| {
                it.sighting
                    .children()
                    .filter(|it| it.id.kind() == child.id.kind())
                    .count()
            };
            seen.sighting.children().any(|it| it.id == child.object.id)
                || count(seen) >= count(&before[child.copy])
        };
        let is_whole =
            |at, seen: &Seen| deleted.iter().all(|it| it.copy != at || is_back(it, seen));
        let deadline = bench.ctx.clock.deadline(LONG_WAIT);
        let mut after = bench
            .settle_in(round, &copies, |_, at, it| is_whole(at, it))
            .await?;
        if matches!(round, Round::Repeat) && after.iter().all(|it| !it.is_neglected) {
            after = bench.settle(&copies, deadline.left(), is_whole).await?;
        }
        deleted.retain(|it| {
            !is_back(it, &after[it.copy]) && !after[it.copy].is_neglected && !bench.has_crashed()
        });
        bench.remove(&copies).await?;
        if bench.has_crashed() {
            bench.restart_operator().await?;
        }
        Ok(deleted)
    }

    pub fn faults(self, bench: &Bench) -> Option<Fault> {
        (!self.lost.is_empty()).then(|| Fault {
            rule: &child_not_restored::RULE,
            draft: child_not_restored::draft(bench.original(), &self.lost, LONG_WAIT.as_secs()),
            trial: Some(Trial::Children),
            fields: Vec::new(),
        })
    }
}

/// Those that the copy owns itself, in an order that is the same for each copy. A custom resource may hold data.
pub fn deletable(copy: &Family, seen: &Seen, bench: &Bench) -> Vec<(Id, Arc<Object>)> {
    let (now, uid) = (
        bench.ctx.now(),
        seen.sighting.head.as_ref().map_or("", |it| it.uid()),
    );
    let own = (seen.sighting.children()).filter(|it| it.is_owned_by(uid) && copy.is_new(it));
    let own = own.filter(|it| !holds_data(&it.id) && !is_custom(&it.id, &now));
    let rename = |text: &str| bench.copies.as_original(copy, text);
    let mut all = Vec::from_iter(own.map(|it| (Children::id_of(it, &rename), it.clone())));
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}
