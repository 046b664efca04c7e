//! Finds the key that was likely meant.

use std::collections::BTreeSet;

use crate::explore::model::Model;
use crate::explore::values::Key;

/// Of those that templates read.
pub fn nearest(key: &Key, model: &Model) -> Option<Key> {
    let lower = |it: &Key| (it.to_string().to_lowercase(), it.name().to_lowercase());
    let (path, name) = lower(key);
    let closeness = |other: &Key| {
        let (other_path, other_name) = lower(other);
        let is_offered = other.get(&model.charts.defaults).is_some();
        let is_own_offered = key.get(&model.charts.defaults).is_some();
        let stem = |it: &str| it.trim_end_matches('s').to_owned();
        let is_part = |a: &str, b: &str| a.len() > 4 && b.contains(&stem(a));
        let is_respelt = strsim::damerau_levenshtein(&name, &other_name)
            <= name.len() / 5 + usize::from(name.len() > 3)
            || is_part(&name, &other_name)
            || is_part(&other_name, &name);
        let (shorter, longer) = if key.len() < other.len() {
            (key, other)
        } else {
            (other, key)
        };
        let has_moved =
            longer.parent().parent() == shorter.parent() && (shorter.len() > 1 || !is_own_offered);
        let is_near = match other.parent() == key.parent() {
            true => is_respelt,
            // It has moved up or down, or its parent is misspelt.
            false => {
                name == other_name
                    && name != "enabled"
                    && (has_moved
                        || !is_own_offered
                            && strsim::normalized_levenshtein(&path, &other_path) > 0.6)
            }
        };
        // Two keys that values.yaml both has are meant to be two.
        let likeness = strsim::normalized_levenshtein(&path, &other_path);
        (is_near && !(is_offered && is_own_offered))
            .then_some((other.parent() == key.parent(), (likeness * 1000.0) as u32))
    };
    let read = model
        .reading
        .uses
        .keys()
        .flat_map(|it| (1..=it.settable().len()).map(|len| it.prefix(len)));
    let read = BTreeSet::from_iter(read)
        .into_iter()
        .filter(|it| !it.overlaps(key));
    read.filter_map(|it| Some((closeness(&it)?, it)))
        .max_by_key(|it| it.0)
        .map(|it| it.1)
}

/// They differ in case, or by one letter.
pub fn is_slip(a: &str, b: &str) -> bool {
    let distance = strsim::damerau_levenshtein(&a.to_lowercase(), &b.to_lowercase());
    distance == 0 || distance == 1 && a.len().min(b.len()) > 6
}
