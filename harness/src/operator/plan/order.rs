//! The edits and the odd values of one object, each in the order in which they are tried.

use std::collections::{BTreeMap, VecDeque};

use serde_json::Value;

use super::conventions::is_metadata;
use super::edit::{Change, Edit};
use super::fields::Field;
use super::samples;

/// Deeper in a part that the user left out, a made-up value seldom makes sense.
const MAX_MISSING_PARENTS: usize = 2;

pub struct Plan {
    pub edits: VecDeque<Edit>,
    pub odd_values: VecDeque<Edit>,
    /// The fields that hold a value, and those that can take an odd one.
    pub fields: usize,
    pub odd_fields: usize,
}

impl Plan {
    /// Unless `only` is empty, it keeps to those fields and what is within them.
    pub fn new(schema: &Value, content: &Value, only: &[String]) -> Self {
        let mut all = Field::all(schema, content);
        let is_wanted = |field: &Field| {
            let path = field.path.to_string();
            let mut rests = only.iter().filter_map(|it| path.strip_prefix(it.as_str()));
            only.is_empty() || rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        all.retain(is_wanted);
        let fields = all.iter().filter(|it| !it.is_parent).count();
        let odd_fields = all.iter().filter(|it| !samples::odd(it).is_empty()).count();
        all.retain(|it| it.required.is_some() && it.missing_parents <= MAX_MISSING_PARENTS);
        // What the user set matters to them, and what is near the top to most.
        all.sort_by_key(|it| (it.value.is_none(), it.missing_parents, it.path.0.len()));
        Self {
            edits: edits(&all),
            odd_values: odd_values(&all),
            fields,
            odd_fields,
        }
    }
}

fn single(field: &Field, change: Change) -> Edit {
    Edit {
        changes: vec![change],
        required: field.required.clone().unwrap_or_default(),
    }
}

fn whole(field: &Field, value: Option<Value>) -> Edit {
    let path = field.path.clone();
    single(
        field,
        Change {
            field: path.clone(),
            path,
            value,
        },
    )
}

/// Labels and annotations go together first, since they are many and each shows where it came from.
fn edits(fields: &[Field]) -> VecDeque<Edit> {
    let (mut packs, mut ranked) = (BTreeMap::<_, Edit>::new(), Vec::new());
    for (number, field) in fields.iter().enumerate().filter(|(_, it)| !it.is_parent) {
        let (name, is_set) = (field.path.name(), field.value.is_some());
        if is_set && !field.is_required {
            ranked.push((2, whole(field, None)));
        }
        let Some(change) = samples::another(field, number + 1) else {
            continue;
        };
        let edit = single(field, change);
        if is_metadata(name) && edit.required.is_empty() && field.missing_parents < 2 {
            // A label may land in a selector, which cannot change, and would hide the others.
            let pack = (name.ends_with("abels"), field.missing_parents);
            packs.entry(pack).or_default().changes.extend(edit.changes);
            continue;
        }
        let is_a_choice = field.kind() == "boolean" || field.schema["enum"].is_array();
        let rank = match field.missing_parents {
            _ if is_set => 0,
            0 | 1 if is_a_choice => 1,
            _ => 3,
        };
        ranked.push((rank, edit));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    (packs.into_values())
        .chain(ranked.into_iter().map(|(_, it)| it))
        .collect()
}

fn odd_values(fields: &[Field]) -> VecDeque<Edit> {
    let mut ranked = Vec::new();
    for field in fields {
        for (place, value) in samples::odd(field).into_iter().enumerate() {
            let rank = (
                field.value.is_none(),
                field.missing_parents,
                place,
                field.is_parent,
            );
            ranked.push((rank, whole(field, Some(value))));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, it)| it).collect()
}
