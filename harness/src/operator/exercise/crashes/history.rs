//! The operator's writes for one copy, in order. The journal has what changed, and the audit log who did it.

use std::sync::Arc;

use super::write::{Verb, Write, field_and_trace};
use crate::kube::custom::{Children, Family};
use crate::kube::{Delta, JournalEntry, Object, Request};
use crate::operator::exercise::bench::Bench;

/// A copy's writes, from its creation to its deletion.
pub struct History {
    /// What the copy's name is told by.
    pub marker: String,
    pub creation: Vec<Write>,
    pub deletion: Vec<Write>,
    pub remains: Children,
}

impl History {
    pub fn of(
        copy: &Family,
        [creation, deletion]: [&Recorded; 2],
        remains: Children,
        bench: &Bench,
    ) -> Option<Self> {
        Some(Self {
            marker: copy.marker.clone(),
            creation: creation.writes(copy, bench)?,
            deletion: deletion.writes(copy, bench)?,
            remains,
        })
    }
}

/// A position in the journal, at which the audit log was read to its end.
pub struct Recording(usize);

pub struct Recorded {
    pub journal: Vec<JournalEntry>,
    /// The operator's writes. `None` if the audit log cannot be read.
    requests: Option<Vec<Request>>,
}

impl Recording {
    pub async fn start(bench: &mut Bench<'_>) -> Self {
        bench.log.read(bench.ctx.cluster).await;
        Self(bench.ctx.deploy.mirror.journal_len())
    }

    pub async fn finish(self, bench: &mut Bench<'_>) -> Recorded {
        let mut journal = bench.ctx.deploy.mirror.follow().unread().split_off(self.0);
        // Each kind has a watch of its own.
        journal.sort_by_key(|it| it.delta.object().map(|it| it.resource_version));
        let mut requests = bench.log.read(bench.ctx.cluster).await;
        let is_operators = |it: &Request| {
            it.account
                .iter()
                .any(|it| bench.operator.accounts.contains(it))
        };
        requests
            .iter_mut()
            .for_each(|all| all.retain(|it| it.is_write() && is_operators(it)));
        Recorded { journal, requests }
    }
}

impl Recorded {
    pub fn writes(&self, copy: &Family, bench: &Bench) -> Option<Vec<Write>> {
        let (requests, now) = (self.requests.as_ref()?, bench.ctx.now());
        let rename = |text: &str| bench.copies.as_original(copy, text);
        let write = |entry: &JournalEntry| {
            let object: &Arc<Object> = entry.delta.object()?;
            let is_head = object.id == copy.head;
            (is_head || Family::is_child(object) && copy.includes(object, &now)).then_some(())?;
            let (verb, resource) = (
                Verb::of(entry)?,
                now.store(object.id.kind())?.kind.plural.clone(),
            );
            let is_asked = |it: &Request| {
                it.resource == resource
                    && verb.is_done_by(&it.verb)
                    && ["", object.name()].contains(&&*it.name)
            };
            // Only kindwalk creates and deletes the copy itself, and only the operator updates it.
            (if is_head {
                verb == Verb::Update
            } else {
                requests.iter().any(is_asked)
            })
            .then_some(())?;
            let (field, trace) = match (&entry.delta, &entry.previous) {
                (Delta::Put(new), Some(old)) if verb == Verb::Update => field_and_trace(old, new),
                _ => (None, None),
            };
            let id = Children::id_of(object, &rename);
            let name = (!id.as_str().contains('*')).then(|| object.name().to_owned());
            Some(Write {
                verb,
                id,
                resource,
                name,
                field,
                trace,
            })
        };
        Some(self.journal.iter().filter_map(write).collect())
    }
}
