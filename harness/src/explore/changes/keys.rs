//! The keys that a chart's templates use, and the form of their values.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::explore::ignored::other_than;
use crate::explore::model::Model;
use crate::explore::plan::{changed_sample, sample};
use crate::explore::reader::{NEVER, Use};
use crate::explore::values::{Key, Segment, Setting, Trust, is_truthy};

/// A map of which only some fields are read is no key of its own.
pub fn used_keys(model: &Model) -> BTreeSet<Key> {
    let reading = &model.reading;
    let own = reading.uses.iter().filter(|(key, uses)| {
        let has_fields = reading
            .uses_within(key)
            .any(|it| it.0.names().count() > key.names().count());
        let mut live = uses.iter().filter(|it| is_live(it, model));
        key.len() > 0 && live.any(|it| !has_fields || it.role.reads_all_below())
    });
    let last_field = |key: &Key| key.segments().iter().rposition(|it| *it != Segment::Item);
    own.filter_map(|(key, _)| Some(key.prefix(last_field(key)? + 1)))
        .collect()
}

/// Whether a template names the key or one within it. A map above it that is passed on does not count.
pub fn is_used(key: &Key, model: &Model) -> bool {
    model
        .reading
        .uses_within(key)
        .any(|it| is_live(it.1, model))
        || (model.charts.all.iter()).any(|it| it.switches.contains(key))
}

/// Whether a template that ranges over a map reads this field of each entry.
pub fn is_used_as_an_entry(key: &Key, model: &Model) -> bool {
    let mut uses = model.reading.uses.iter();
    uses.any(|(own, uses)| {
        own.is_within(key) && own.name() == key.name() && uses.iter().any(|it| is_live(it, model))
    })
}

/// The notes, and a template that only refuses old keys, put nothing into the cluster.
pub fn is_live(it: &Use, model: &Model) -> bool {
    let (reading, file) = (&model.reading, it.site.file);
    let only_refuses = || {
        reading.refusals.iter().any(|it| it.file == file)
            && reading.objects.iter().all(|it| it.file != file)
    };
    it.site.guard != NEVER && !model.charts.templates[file].is_notes() && !only_refuses()
}

/// One that the key does not have already, of the form that this version takes.
pub fn another_value(key: &Key, model: &Model) -> Setting {
    // A comment's example of a text is often what the template falls back to.
    let is_sure_to_differ = |it: &Setting| !it.value.is_string() || it.trust != Trust::Example;
    let changed = changed_sample(model, key).map(|it| match is_sure_to_differ(&it) {
        true => it,
        false => other_than(&it.value, key),
    });
    changed.unwrap_or_else(|| {
        let own = key.get(&model.base).filter(|it| !it.is_object());
        own.map_or_else(|| sample(model, key), |it| other_than(it, key))
    })
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Shape {
    #[error("a boolean")]
    Boolean,
    #[error("a number")]
    Number,
    #[error("a string")]
    Text,
    #[error("a map")]
    Map,
    #[error("a list")]
    List,
    #[error("a list of maps")]
    ListOfMaps,
}

impl Shape {
    pub fn of(key: &Key, model: &Model) -> Option<Self> {
        is_used(key, model).then_some(())?;
        let default = key.get(&model.charts.defaults).filter(|it| is_truthy(it));
        Some(
            match default.cloned().unwrap_or_else(|| sample(model, key).value) {
                Value::Null => return None,
                Value::Bool(_) => Self::Boolean,
                Value::Number(_) => Self::Number,
                Value::String(_) => Self::Text,
                Value::Object(_) => Self::Map,
                Value::Array(items) if items.iter().any(Value::is_object) => Self::ListOfMaps,
                Value::Array(_) => Self::List,
            },
        )
    }
}
