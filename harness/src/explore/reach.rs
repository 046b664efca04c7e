//! Counts what was tried.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::reader::Use;
use super::reader::{NEVER, Site};
use super::render::{Batches, Rendering};
use super::schedule::Schedule;
use super::values::Key;
use crate::record::{Reach, Share};

/// `unconfirmed` are keys that showed something which there was no budget to follow up.
pub fn reach(batches: &Batches, schedule: &Schedule, unconfirmed: Vec<Key>) -> Reach {
    let (model, mut tried) = (
        &batches.target.model,
        BTreeSet::from_iter(&schedule.tried_by_base),
    );
    let has_run = |it: &Rendering| matches!(it, Rendering::Made(_) | Rendering::Failed(_));
    for pack in &schedule.packs {
        let is_whole = batches.get(&pack.configuration).is_whole();
        let probes = pack
            .probes
            .iter()
            .filter(|it| is_whole || has_run(batches.get(&it.configuration)));
        tried.extend(probes.flat_map(|it| &it.keys));
    }
    let made = Vec::from_iter(
        batches
            .all()
            .filter(|it| it.1.files().is_some())
            .map(|it| it.0),
    );
    let is_reached = |ways: &&Vec<Site>| {
        ways.iter().any(|way| {
            made.iter()
                .any(|it| way.guard.holds(it, &model.base) == Some(true))
        })
    };
    let is_usable = |uses: &&Vec<Use>| uses.iter().any(|it| it.site.guard != NEVER);
    let branches = &model.reading.branches;
    let cut_off = schedule
        .cut_off
        .iter()
        .filter(|it| !tried.contains(it))
        .chain(&unconfirmed);
    Reach {
        configurations: batches
            .all()
            .filter(|it| !matches!(it.1, Rendering::Untried))
            .count(),
        keys: Share {
            reached: tried.len(),
            total: model.reading.uses.values().filter(is_usable).count(),
        },
        branches: Share {
            reached: branches.values().filter(is_reached).count(),
            total: branches.len(),
        },
        cut_off: Vec::from_iter(IndexSet::<_>::from_iter(cut_off.map(Key::to_string))),
        ..Reach::default()
    }
}
