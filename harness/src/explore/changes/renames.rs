//! Pairs a key that went with the one that took its place, by where their values land.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use regex::regex;

use super::broken::{BrokenKey, Fate};
use super::effect::{Effect, Landing, overlap, words};
use super::keys::Shape;
use super::side::{Change, Side, Trial};
use crate::explore::model::Model;
use crate::explore::request::ExploreError;
use crate::explore::values::Key;

/// Of the keys that may have taken one's place, how many are rendered.
const MAX_CANDIDATES: usize = 5;
/// A key in another place and of another name needs so much likeness of its path and its comment.
const LEAST_LIKENESS: f64 = 0.5;

type Trials = BTreeMap<Key, Trial>;

struct Pairing<'m> {
    models: [&'m Model; 2],
    /// The keys that only the new version uses.
    added: BTreeSet<Key>,
    before: Trials,
    after: Trials,
}

/// Two keys whose values land alike.
struct Match<'k> {
    key: &'k Key,
    other: &'k Key,
    score: f64,
    /// Their names or their places are alike too.
    is_plain: bool,
}

pub fn pair(
    broken: &mut Vec<BrokenKey>,
    old: &mut Side,
    new: &mut Side,
) -> Result<(), ExploreError> {
    let (was, is) = (old.model(), new.model());
    let (kept, mut added): (BTreeSet<_>, BTreeSet<_>) = new
        .keys
        .iter()
        .cloned()
        .partition(|it| old.keys.contains(it));
    added.retain(|it| !was.reading.is_passed_through(it));
    let mut pairing = Pairing {
        models: [was, is],
        added,
        before: Trials::new(),
        after: Trials::new(),
    };
    let gone = Vec::from_iter(broken.iter().filter(|it| it.fate == Fate::Removed));
    let mut candidates = BTreeMap::from_iter(
        gone.iter()
            .map(|it| (it.key.clone(), pairing.candidates(&it.key, &pairing.added))),
    );
    // A key that stays may take the place of another, if a new one takes its own.
    let mut reused = BTreeSet::new();
    for key in gone.iter().map(|it| &it.key) {
        let alike = kept.iter().filter(|it| is_shorter_name(it, key)).cloned();
        for other in pairing.candidates(key, &alike.collect()) {
            candidates
                .entry(other.clone())
                .or_insert_with(|| pairing.candidates(&other, &pairing.added));
            candidates
                .entry(key.clone())
                .or_default()
                .push(other.clone());
            reused.insert(other);
        }
    }
    pairing.before = trials(&reused, old)?;
    pairing
        .before
        .extend(gone.iter().map(|it| (it.key.clone(), it.before.clone())));
    pairing.after = trials(&candidates.values().flatten().cloned().collect(), new)?;

    let of_reused = candidates.iter().filter(|it| reused.contains(it.0));
    let mut successors = pairing.best(of_reused, |key, other| pairing.is_closer(key, other));
    follow_moves(&mut successors, reused.iter(), |it| {
        pairing.added.contains(it)
    });
    let of_gone = candidates.iter().filter(|it| !reused.contains(it.0));
    let mut renamed = pairing.best(of_gone, |_, other| {
        !reused.contains(other) || successors.contains_key(other)
    });
    let targets = BTreeSet::from_iter(renamed.values().cloned());
    successors.retain(|key, other| targets.contains(key) && !targets.contains(other));
    renamed.retain(|_, other| !reused.contains(other) || successors.contains_key(other));

    follow_moves(&mut renamed, gone.iter().map(|it| &it.key), |it| {
        new.keys.contains(it)
    });
    let displaced = renamed.values().filter(|it| kept.contains(it));
    follow_moves(&mut successors, displaced, |it| pairing.added.contains(it));
    for it in broken.iter_mut() {
        it.fate = renamed
            .remove(&it.key)
            .map_or(it.fate.clone(), Fate::Renamed);
    }
    for (key, other) in successors {
        let before = pairing.before.remove(&key).unwrap_or_default();
        broken.push(BrokenKey {
            key,
            before,
            fate: Fate::Displaced(other),
        });
    }
    Ok(())
}

fn trials(keys: &BTreeSet<Key>, side: &mut Side) -> Result<Trials, ExploreError> {
    let changes = Vec::from_iter(keys.iter().map(|it| Change::any(it, side.model())));
    Ok(keys.iter().cloned().zip(side.try_all(&changes)?).collect())
}

/// As `ingress.host` is of `apiIngress.host`.
fn is_shorter_name(key: &Key, of: &Key) -> bool {
    key.len() == of.len() && path_words(key).is_subset(&path_words(of))
}

/// Whether the new path has a word of the last name that tells something, as `admin.username` has of `adminUser`.
fn is_named_alike(old: &Key, new: &Key) -> bool {
    let is_common = |word: &String| {
        regex!("^(enabled?|create|name|type|port|path|annotation|label|extra)$").is_match(word)
    };
    let mut names = old
        .names()
        .map(|it| Vec::from_iter(words(it).filter(|it| !is_common(it))));
    let telling = names
        .rfind(|it| !it.is_empty())
        .unwrap_or_else(|| words(old.name()).collect());
    let path = new.to_string().to_lowercase();
    old.is_settable() == new.is_settable() && telling.iter().any(|it| path.contains(it))
}

fn path_words(key: &Key) -> BTreeSet<String> {
    key.names().flat_map(words).collect()
}

/// The two without the end that they share: what has moved, and where to.
pub fn moved_parts(old: &Key, new: &Key) -> (Key, Key) {
    let ends = old.segments().iter().rev().zip(new.segments().iter().rev());
    let shared = ends.take_while(|it| it.0 == it.1).count();
    (
        old.prefix(old.len() - shared),
        new.prefix(new.len() - shared),
    )
}

/// A key that no render could pair goes the way that two of its neighbours went.
fn follow_moves<'k>(
    pairs: &mut BTreeMap<Key, Key>,
    keys: impl Iterator<Item = &'k Key>,
    exists: impl Fn(&Key) -> bool,
) {
    let mut counts = BTreeMap::<_, usize>::new();
    for (old, new) in pairs.iter() {
        let (from, to) = moved_parts(old, new);
        // Not every key has moved, but only those of one section.
        let section = &old.segments()[..usize::from(from.len() == 0)];
        *counts
            .entry((from.join(section), to.join(section)))
            .or_default() += 1;
    }
    let mut moves = Vec::from_iter(counts.into_iter().filter(|it| it.1 > 1));
    moves.sort_by_key(|it| Reverse(it.1));
    for key in keys {
        let within = moves
            .iter()
            .map(|it| &it.0)
            .filter(|it| key.is_within(&it.0));
        let mut moved = within.map(|(from, to)| to.join(&key.segments()[from.len()..]));
        if let Some(other) = moved.find(|it| exists(it) && pairs.values().all(|taken| taken != it))
        {
            pairs.entry(key.clone()).or_insert(other);
        }
    }
}

impl Pairing<'_> {
    fn candidates(&self, key: &Key, among: &BTreeSet<Key>) -> Vec<Key> {
        let [was, is] = self.models;
        let field = |key, model: &Model| model.reading.landings.get(key).map(|it| it.field.clone());
        let is_switch = |key, model| Shape::of(key, model) == Some(Shape::Boolean);
        let ranked = among.iter().map(|other| {
            let has_same_field = field(key, was).is_some() && field(key, was) == field(other, is);
            (self.likeness(key, other) + f64::from(has_same_field), other)
        });
        let mut ranked = Vec::from_iter(ranked.filter(|it| it.0 >= LEAST_LIKENESS));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let alike = ranked
            .into_iter()
            .map(|it| it.1)
            .filter(|it| is_switch(key, was) == is_switch(it, is));
        alike.take(MAX_CANDIDATES).cloned().collect()
    }

    /// Of their names, their paths and their comments.
    fn likeness(&self, key: &Key, other: &Key) -> f64 {
        let comment = |key, model: &Model| {
            let entry = model.charts.comments.entries.get(key);
            BTreeSet::from_iter(entry.into_iter().flat_map(|it| words(&it.description)))
        };
        let name = |key: &Key| BTreeSet::from_iter(words(key.name()));
        overlap(&name(key), &name(other))
            + overlap(&path_words(key), &path_words(other))
            + overlap(
                &comment(key, self.models[0]),
                &comment(other, self.models[1]),
            )
            + f64::from(key.parent() == other.parent()) / 2.0
    }

    fn landings(&self, key: &Key, other: &Key) -> Option<(&Landing, &Landing)> {
        let [own, theirs] = [self.before.get(key)?, self.after.get(other)?].map(|it| &it.effect);
        own.landing().zip(theirs.landing())
    }

    /// Whether `other` does what the key did, more than the key itself now does.
    fn is_closer(&self, key: &Key, other: &Key) -> bool {
        let likeness = |other| {
            self.landings(key, other)
                .map(|(own, theirs)| own.likeness(theirs))
        };
        let is_known = self
            .after
            .get(key)
            .is_some_and(|it| it.effect != Effect::Unknown);
        is_known && likeness(other) > likeness(key)
    }

    /// No key twice. A move that many keys share goes first, and then the likest pair.
    fn best<'k>(
        &self,
        candidates: impl Iterator<Item = (&'k Key, &'k Vec<Key>)>,
        is_allowed: impl Fn(&Key, &Key) -> bool,
    ) -> BTreeMap<Key, Key> {
        let all = candidates.flat_map(|(key, others)| others.iter().map(move |other| (key, other)));
        let scored = all
            .filter(|it| is_allowed(it.0, it.1))
            .filter_map(|(key, other)| {
                let (own, theirs) = self.landings(key, other).filter(|it| it.0.is_like(it.1))?;
                let is_beside =
                    key.parent() == other.parent() && own.places.is_subset(&theirs.places);
                let score = own.likeness(theirs) + self.likeness(key, other);
                Some(Match {
                    key,
                    other,
                    score,
                    is_plain: is_beside || is_named_alike(key, other),
                })
            });
        let mut matches = Vec::from_iter(scored);
        let mut moves = HashMap::<_, Vec<f64>>::new();
        for it in &matches {
            moves
                .entry(moved_parts(it.key, it.other))
                .or_default()
                .push(it.score);
        }
        // Many keys land alike by chance, so it takes a like name too, or neighbours that moved the same way.
        let scores = |it: &Match| &moves[&moved_parts(it.key, it.other)];
        matches.retain(|it| it.is_plain || scores(it).len() > 1);
        let rank = |it: &Match| scores(it).iter().sum::<f64>();
        matches.sort_by(|a, b| {
            rank(b)
                .total_cmp(&rank(a))
                .then(b.score.total_cmp(&a.score))
        });
        let mut pairs = BTreeMap::<Key, Key>::new();
        for Match { key, other, .. } in matches {
            if !pairs.contains_key(key) && pairs.values().all(|it| it != other) {
                pairs.insert(key.clone(), other.clone());
            }
        }
        pairs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_common_word_makes_no_two_keys_alike() {
        let are_alike = |old, new| is_named_alike(&Key::dotted(old), &Key::dotted(new));
        assert!(are_alike("app.adminUser", "app.admin.username"));
        assert!(are_alike("apiIngress.enabled", "ingress.enabled"));
        assert!(!are_alike("worker.enabled", "cleanup.enabled"));
        assert!(!are_alike("ingress.extraTls", "ingress.extraHosts"));
    }
}
