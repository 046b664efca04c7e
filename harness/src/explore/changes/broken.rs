//! The keys that worked in the old version, and are gone from the new one or have another type there.

use std::collections::BTreeSet;

use super::effect::Effect;
use super::keys::{Shape, is_used, is_used_as_an_entry};
use super::side::{Change, Side, Trial};
use crate::explore::ignored::may_be_read_unseen;
use crate::explore::model::Model;
use crate::explore::reader::Role;
use crate::explore::request::ExploreError;
use crate::explore::values::{Configuration, Key, is_truthy};

pub struct BrokenKey {
    pub key: Key,
    /// What it did in the old version.
    pub before: Trial,
    pub fate: Fate,
}

#[derive(Clone, PartialEq)]
pub enum Fate {
    Removed,
    Renamed(Key),
    /// The key is still there for something else, and this one does what it did.
    Displaced(Key),
    /// With the values on which the new version fails, or that it ignores.
    Retyped([Shape; 2], Configuration),
}

pub fn broken_keys(old: &mut Side, new: &mut Side) -> Result<Vec<BrokenKey>, ExploreError> {
    let (was, is) = (old.model(), new.model());
    // A template may still name a key only to refuse it.
    let is_withdrawn = |key: &Key| was.charts.offers(key) && !is.charts.offers(key);
    let with_parents = old
        .keys
        .iter()
        .flat_map(|key| (1..=key.len()).map(|len| key.prefix(len)));
    let mut suspects = BTreeSet::from_iter(with_parents);
    suspects.retain(|key| {
        old.keys.contains(key) && (!is_used(key, is) || is_withdrawn(key))
            || !key.is_item() && shapes(key, was, is).is_some()
    });
    let changes = Vec::from_iter(suspects.iter().map(|it| change_of(it, was)));
    let before = old.try_all(&changes)?;
    // Of a key that values.yaml offers, it is enough that no render shows it idle.
    let has_worked = |key, trial: &Trial| match trial.effect {
        Effect::Lands(_) => true,
        _ if is_used(key, is) => are_declared_apart(key, was, is),
        Effect::None => false,
        Effect::Breaks | Effect::Unknown => is_withdrawn(key),
    };
    let tried = changes
        .iter()
        .zip(before)
        .filter(|(it, trial)| has_worked(&it.key, trial));
    let (changes, before): (Vec<_>, Vec<_>) = tried
        .map(|(it, trial)| {
            (
                Change {
                    from: None,
                    ..it.clone()
                },
                trial,
            )
        })
        .unzip();
    let (after, mut found) = (new.try_all(&changes)?, Vec::new());
    for ((Change { key, .. }, before), after) in changes.into_iter().zip(before).zip(after) {
        found.extend(fate(&key, after, was, new).map(|fate| BrokenKey { key, before, fate }));
    }
    // What is within a key that has another type follows from that.
    let retyped = found.iter().filter(|it| it.fate != Fate::Removed);
    let retyped = Vec::from_iter(retyped.map(|it| it.key.clone()));
    found.retain(|it| {
        !retyped
            .iter()
            .any(|above| it.key != *above && it.key.is_within(above))
    });
    found.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(found)
}

/// `None` if it still works, or if that cannot be told.
fn fate(
    key: &Key,
    Trial {
        effect,
        pair: [_, with],
    }: Trial,
    was: &Model,
    new: &Side,
) -> Option<Fate> {
    let is = new.model();
    let is_removed = match (shapes(key, was, is), effect) {
        (Some(shapes), Effect::Breaks) => return Some(Fate::Retyped(shapes, with)),
        (Some(shapes), Effect::None) if are_declared_apart(key, was, is) => {
            return Some(Fate::Retyped(shapes, with));
        }
        // It may get into a checksum of the map above it, once the chart's own check is turned off.
        (_, Effect::Lands(_)) => {
            !is_used(key, is)
                && with.settings.get(key).is_some_and(|it| {
                    new.solver
                        .refusal_of(&Configuration::of(key, it.clone()))
                        .is_some()
                })
        }
        (_, Effect::Breaks) if is_used(key, is) => is_only_refused(&with, new),
        // It may be in a map that is passed on where no render got to.
        (_, Effect::Unknown) if is.reading.is_passed_through(key) => false,
        _ => !is_used(key, is) && !is_used_as_an_entry(key, is) && !may_be_read_unseen(key, is),
    };
    is_removed.then_some(Fate::Removed)
}

/// A map is tried with a change to the first of its fields that is used.
fn change_of(key: &Key, model: &Model) -> Change {
    let mut change = Change::any(key, model);
    if let Some(serde_json::Value::Object(default)) =
        key.get(&model.base).filter(|it| is_truthy(it))
        && let Some(name) = default.keys().find(|it| is_used(&key.field(it), model))
        && !model.reading.uses.contains_key(key)
    {
        let inner = change_of(&key.field(name), model).to;
        change.to.value = serde_json::json!({name: inner.value});
    }
    change
}

fn shapes(key: &Key, old: &Model, new: &Model) -> Option<[Shape; 2]> {
    let (was, is) = Shape::of(key, old).zip(Shape::of(key, new))?;
    // A list or a map that is only passed on, with no example, may be either.
    let is_known =
        was == Shape::Text || old.charts.offers(key) || !old.reading.has_role(key, Role::Dumped);
    (was != is && is_known).then_some([was, is])
}

/// Whether values.yaml itself shows both types, so that neither is a guess.
fn are_declared_apart(key: &Key, old: &Model, new: &Model) -> bool {
    let [was, is] = [old, new].map(|it| key.get(&it.charts.defaults).filter(|it| !it.is_null()));
    was.zip(is)
        .is_some_and(|(was, is)| std::mem::discriminant(was) != std::mem::discriminant(is))
}

/// Whether a `fail` of the chart stops it, whatever else is set.
fn is_only_refused(with: &Configuration, side: &Side) -> bool {
    let refusal = side.solver.refusal_of(with);
    refusal.is_some_and(|it| {
        it.keys().all(|key| {
            !side.model().charts.offers(key) || key.get(&side.model().base).is_some_and(is_truthy)
        })
    })
}
