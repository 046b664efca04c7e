//! Puts changed keys into lines. Keys that went the same way share one.

use indexmap::IndexMap;
use serde_json::Value;

use super::broken::{BrokenKey, Fate};
use super::defaults::ChangedDefault;
use super::keys::{Shape, is_used};
use super::renames::moved_parts;
use crate::explore::model::Model;
use crate::explore::reader::Role;
use crate::explore::values::Key;
use crate::finding::distinct;
use crate::record::NoteKind;
use crate::record::masking::is_telling;
use crate::wording::{by_count, in_backticks, is_cut, listed};

const MAX_KEYS_IN_A_LINE: usize = 6;
const MAX_DEFAULTS_IN_A_LINE: usize = 3;
const MAX_VALUE_BYTES: usize = 60;

pub struct Line {
    pub kind: NoteKind,
    /// A sentence with no full stop, which starts with a key.
    pub clause: String,
    pub keys: Vec<Key>,
    /// All of a list that the clause cuts short.
    pub details: Vec<String>,
}

impl Line {
    fn new(kind: NoteKind, clause: String, keys: Vec<Key>) -> Self {
        Self {
            kind,
            clause,
            keys,
            details: Vec::new(),
        }
    }
}

/// Empty unless a line has no room for them.
fn overflow(names: &[String]) -> Vec<String> {
    let is_cut = is_cut(names.len(), MAX_KEYS_IN_A_LINE);
    names
        .iter()
        .filter(|_| is_cut)
        .map(|it| format!("`{it}`"))
        .collect()
}

pub fn of_broken(all: &[BrokenKey], new: &Model) -> Vec<Line> {
    let (mut lines, mut moves, mut removed) = (
        Vec::new(),
        IndexMap::<_, Vec<_>>::new(),
        IndexMap::<_, Vec<_>>::new(),
    );
    for BrokenKey { key, fate, .. } in all {
        match fate {
            Fate::Renamed(other) | Fate::Displaced(other) => {
                let is_displaced = matches!(fate, Fate::Displaced(_));
                let group = moves.entry((moved_parts(key, other), is_displaced));
                group.or_default().push((key, other));
            }
            Fate::Retyped(shapes, _) => lines.push(retyped(key, *shapes, new)),
            Fate::Removed => {
                let parent = subtree(key, all, new, |it| it.fate == Fate::Removed).parent();
                removed.entry(parent).or_default().push(key.clone());
            }
        }
    }
    for (((from, to), is_displaced), pairs) in moves {
        let keys = Vec::from_iter(pairs.iter().map(|it| it.0.clone()));
        let section = keys[0].prefix(1);
        let (from, to) = match from.len() == 0 && keys.iter().all(|it| it.is_within(&section)) {
            true => (section.clone(), to.join(section.segments())),
            false => (from, to),
        };
        // What is gone from a subtree has a line of its own.
        let goes_along = |it: &BrokenKey| it.fate == Fate::Removed || keys.contains(&it.key);
        let mut details = Vec::new();
        let mut clause = match pairs[..] {
            [(old, new)] => format!("`{old}` is replaced by `{new}`"),
            _ if from.len() > 0 && to.len() > 0 && (is_displaced || !is_used(&from, new)) => {
                format!("`{from}.*` is replaced by `{to}.*`")
            }
            _ => {
                let names = folded(&keys, |it| subtree(it, all, new, goes_along));
                let place = if to.len() > 0 {
                    &format!("under `{to}`")
                } else {
                    "to the top level"
                };
                details = overflow(&names);
                let verb = by_count(names.len(), "moves", "move");
                format!("{} {verb} {place}", in_backticks(names, MAX_KEYS_IN_A_LINE))
            }
        };
        if is_displaced {
            clause += ", and the old name now sets something else";
        }
        lines.push(Line {
            details,
            ..Line::new(NoteKind::ValueRenamed, clause, keys)
        });
    }
    for keys in removed.into_values() {
        let names = folded(&keys, |key| {
            subtree(key, all, new, |it| it.fate == Fate::Removed)
        });
        let verb = by_count(names.len(), "is", "are");
        let clause = format!("{} {verb} gone", in_backticks(&names, MAX_KEYS_IN_A_LINE));
        lines.push(Line {
            details: overflow(&names),
            ..Line::new(NoteKind::ValueRemoved, clause, keys)
        });
    }
    lines
}

/// The highest map above the key of which the new version uses nothing, and all of whose keys went alike.
fn subtree(
    key: &Key,
    all: &[BrokenKey],
    new: &Model,
    is_alike: impl Fn(&BrokenKey) -> bool,
) -> Key {
    let is_whole = |above: &Key| {
        !is_used(above, new)
            && !new.reading.is_passed_through(above)
            && (all.iter()).all(|it| !it.key.is_within(above) || is_alike(it))
    };
    let mut above = (1..key.len()).map(|len| key.prefix(len));
    above.find(is_whole).unwrap_or(key.clone())
}

fn folded(keys: &[Key], subtree: impl Fn(&Key) -> Key) -> Vec<String> {
    distinct(keys.iter().map(|key| match subtree(key) {
        whole if whole == *key => key.to_string(),
        whole => format!("{whole}.*"),
    }))
}

fn retyped(key: &Key, [was, is]: [Shape; 2], new: &Model) -> Line {
    let mut fields = Vec::from_iter(
        new.reading
            .uses_within(key)
            .filter_map(|it| it.0.names().nth(key.names().count())),
    );
    fields.dedup();
    let with = match is {
        Shape::Map | Shape::ListOfMaps if !fields.is_empty() => {
            format!(" with {},", in_backticks(fields, MAX_KEYS_IN_A_LINE))
        }
        _ => ",".into(),
    };
    let clause = format!("`{key}` is now {is}{with} and no longer {was}");
    Line::new(NoteKind::ValueRetyped, clause, vec![key.clone()])
}

pub fn of_defaults(all: &[ChangedDefault], new: &Model) -> Vec<Line> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for it in all {
        let mut above = (1..it.key.len()).map(|len| it.key.prefix(len));
        let whole = above.rfind(|it| new.reading.has_role(it, Role::Dumped));
        groups
            .entry(whole.unwrap_or(it.key.parent()))
            .or_default()
            .push(it);
    }
    let mut lines = Vec::new();
    let line = |clause, all: &[&ChangedDefault]| {
        let each = all
            .iter()
            .map(|it| format!("`{}` {}", it.key, predicate(it)));
        let keys = all.iter().map(|it| it.key.clone()).collect();
        Line {
            details: each
                .filter(|_| is_cut(all.len(), MAX_DEFAULTS_IN_A_LINE))
                .collect(),
            ..Line::new(NoteKind::DefaultChanged, clause, keys)
        }
    };
    // Several components often get the same change.
    let mut alike = IndexMap::<_, (Vec<_>, Vec<_>)>::new();
    for (parent, all) in groups {
        let (alone, together): (Vec<&ChangedDefault>, Vec<_>) = all
            .iter()
            .partition(|it| it.garbled_image.is_some() || parent.len() == 0);
        for it in alone {
            let image = it
                .garbled_image
                .as_ref()
                .map(|it| format!(". The old value now gives the image `{it}`"));
            lines.push(line(
                format!(
                    "`{}` {}{}",
                    it.key,
                    predicate(it),
                    image.unwrap_or_default()
                ),
                &[it],
            ));
        }
        let each = together.iter().map(|it| {
            format!(
                "`{}` {}",
                Key::default().join(&it.key.segments()[parent.len()..]),
                predicate(it)
            )
        });
        let (parents, members) = alike.entry(Vec::from_iter(each)).or_default();
        parents.push(parent);
        members.extend(together);
    }
    for (clauses, (parents, members)) in alike {
        let clause = match members[..] {
            [] => continue,
            [only] => format!("`{}` {}", only.key, predicate(only)),
            _ => format!(
                "Under {}, {}",
                in_backticks(parents, MAX_DEFAULTS_IN_A_LINE),
                listed(clauses, MAX_DEFAULTS_IN_A_LINE)
            ),
        };
        lines.push(line(clause, &members));
    }
    lines
}

fn predicate(ChangedDefault { key, old, new, .. }: &ChangedDefault) -> String {
    let shown = |value: &Value| {
        let text = value
            .as_str()
            .filter(|it| !it.is_empty())
            .map_or(value.to_string(), str::to_owned);
        let may_be_secret = !value.is_boolean() && is_telling(key.name());
        (text.len() <= MAX_VALUE_BYTES && !text.contains(['\n', '`']) && !may_be_secret)
            .then(|| format!("`{text}`"))
    };
    match (shown(old), shown(new)) {
        (Some(old), _) if new.is_null() => format!("no longer defaults to {old}"),
        (_, Some(new)) if old.is_null() => format!("now defaults to {new}"),
        (Some(old), Some(new)) => format!("defaults to {new} in place of {old}"),
        _ => "has another default".into(),
    }
}
