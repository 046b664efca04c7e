//! The keys of values.yaml that no template reads.

use regex::regex;
use serde_json::Value;

use super::spelling::nearest;
use crate::explore::chart::Entry;
use crate::explore::model::Model;
use crate::explore::reader::{Role, Use};
use crate::explore::values::Key;
use crate::yaml;

type Uses<'a> = Vec<(&'a Key, &'a Vec<Use>)>;

/// A map of which nothing is read counts as one key.
pub fn unread_keys(model: &Model) -> Vec<Key> {
    let (charts, uses) = (&model.charts, Uses::from_iter(&model.reading.uses));
    // What a subchart offers in vain is for its own maintainers.
    let own = charts
        .files
        .get("values.yaml")
        .and_then(|it| yaml::one_value(it).ok());
    let mut unread = unread_within(&Key::default(), &own.unwrap_or_default(), &uses, model);
    // A key that is commented out may be prose. A near spelling that is only read shows that it is meant.
    let is_misspelt = |key: &Key| {
        nearest(key, model).is_some_and(|it| it.parent() == key.parent() && !charts.offers(&it))
    };
    let commented = unread_within(&Key::default(), &charts.comments.examples, &uses, model);
    unread.extend(commented.into_iter().filter(|key| {
        key.get(&charts.defaults).is_none() && charts.is_own(key) && is_misspelt(key)
    }));
    unread
}

/// `uses` are those that overlap `at`.
fn unread_within(at: &Key, value: &Value, uses: &Uses, model: &Model) -> Vec<Key> {
    let fields = value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, it)| (at.field(name), it));
    let first_entry = value.get(0).filter(|it| it.is_object());
    let mut found = Vec::new();
    for (key, value) in fields.chain(first_entry.map(|it| (at.item(), it))) {
        let uses = Uses::from_iter(uses.iter().filter(|it| it.0.overlaps(&key)).copied());
        let is_read_whole = uses
            .iter()
            .any(|(own, uses)| own.len() <= key.len() && reads_all_below(own, uses, model));
        if is_for_a_parent(&key) || is_read_whole || is_explained(&key, model) {
            continue;
        }
        let is_subchart = model.charts.all.iter().any(|it| it.key == key);
        if is_subchart || uses.iter().any(|it| it.0.len() >= key.len()) {
            found.extend(unread_within(&key, value, &uses, model));
        } else if !key.is_item() && !may_be_read_unseen(&key, model) {
            found.push(key);
        }
    }
    found
}

/// The entries of a list have uses of their own.
fn reads_all_below(key: &Key, uses: &[Use], model: &Model) -> bool {
    let is_list = key.get(&model.charts.defaults).is_some_and(Value::is_array);
    let mut roles = uses.iter().map(|it| it.role);
    roles.any(|it| it.reads_all_below() && !(is_list && it == Role::List))
}

/// A parent chart hands down `global` whole, and has a switch for this one.
pub fn is_for_a_parent(key: &Key) -> bool {
    matches!(
        key.names().next(),
        Some("global" | "tags" | "exports" | "enabled")
    )
}

/// An anchor or an example uses it, or its comment says that it does nothing.
pub fn is_explained(key: &Key, model: &Model) -> bool {
    let words = regex!(
        r"(?ix)deprecat|unused|not\s((currently|yet|actually)\s)?(used|read|implemented|supported)|no\slonger|ignored
        |no\seffect|parent\schart|umbrella|sub-?chart|reserved|placeholder|compatib|internal\suse|legacy|removed|obsolete"
    );
    let is_said = |it: &Entry| it.has_anchor || words.is_match(&it.description);
    let entries = &model.charts.comments.entries;
    let mut within = entries.range(key..).take_while(|it| it.0.is_within(key));
    // Users' own templates may read it, as an example shows.
    let is_shown = || {
        model
            .charts
            .text("values.yaml")
            .contains(&format!(".Values.{key}"))
    };
    entries.get(key).is_some_and(is_said)
        || (within.any(|it| it.1.has_anchor) || is_shown()) && !model.reading.is_read(key)
}

/// Where a template could not be read, only a name that no file has is sure to be unread.
pub fn may_be_read_unseen(key: &Key, model: &Model) -> bool {
    !model.obstacles.is_empty() && model.charts.mentions(key.name())
}
