//! A step's changes as the lines of a diff.

use std::mem::take;

use super::kinds::{collapsed, counts, prefix, rank};
use crate::kube::{Change, ChangeKind, FieldChange};
use crate::report::text::{one_line, truncated};
use crate::wording::{counted, listed};

/// More keys of node state than this under one prefix become one line.
const MAX_KEYS: usize = 5;

/// Lines start with `+` (created), `-` (removed), `!` (changed) or a space (a field of the line
/// above).
pub fn change_list(changes: &[Change]) -> String {
    let mut sorted: Vec<_> = changes.iter().collect();
    sorted.sort_by_cached_key(|change| (rank(change.id.kind()), change.id.clone()));
    let mut sizes = counts(changes.iter().filter_map(group));
    let mut lines = Vec::new();
    for change in sorted {
        match group(change).and_then(|group| Some((group, sizes.get_mut(&group)?))) {
            // The group already has its line.
            Some((_, 0)) => {}
            Some(((sign, kind, prefix), size)) if *size > MAX_KEYS => {
                lines.push(format!("{sign} {}", collapsed(kind, prefix, take(size))));
            }
            _ => describe(change, &mut lines),
        }
    }
    lines.iter().map(|line| truncated(line) + "\n").collect()
}

fn group(change: &Change) -> Option<(char, &str, &str)> {
    Some((sign(change.change), change.id.kind(), prefix(&change.id)?))
}

fn sign(kind: ChangeKind) -> char {
    match kind {
        ChangeKind::Created => '+',
        ChangeKind::Changed => '!',
        ChangeKind::Removed => '-',
    }
}

fn describe(change: &Change, lines: &mut Vec<String>) {
    let mut line = format!("{} {}", sign(change.change), change.id);
    if change.change != ChangeKind::Changed {
        let value = change.fields.first().and_then(|field| field.after.as_ref());
        let same = change.fields.iter().all(|f| f.after.as_ref() == value);
        if let Some(value) = value.filter(|_| same && change.id.is_node_state()) {
            line += &format!(" = {value}");
        }
        if change.change == ChangeKind::Removed && !change.actors.is_empty() {
            line += &format!(" (by {})", listed(&change.actors, 3));
        }
        return lines.push(one_line(&line));
    }
    let generation = change.generation.map(|n| format!("generation {n}"));
    let manager = match &change.actors[..] {
        [] => change.manager.as_ref().map(|name| format!("by {name}")),
        actors => Some(format!("by {}", listed(actors, 3))),
    };
    let remarks: Vec<_> = generation.into_iter().chain(manager).collect();
    if !remarks.is_empty() {
        line += &format!(" ({})", remarks.join(", "));
    }
    lines.push(one_line(&line));
    let fields = change.fields.iter();
    lines.extend(fields.map(|change| format!("    {}", one_line(&field(change)))));
    let unlisted = change.field_count.saturating_sub(change.fields.len());
    if unlisted > 0 {
        lines.push(format!("    and {}", counted(unlisted, "more field")));
    }
}

fn field(change: &FieldChange) -> String {
    let path = &change.path;
    match (&change.before, &change.after) {
        (Some(before), Some(after)) => format!("{path}: {before} -> {after}"),
        (None, Some(after)) => format!("{path}: added {after}"),
        (Some(before), None) => format!("{path}: removed {before}"),
        (None, None) => path.clone(),
    }
}
