//! What the user's own steps did to objects, and no step of a package has overwritten since.
//!
//! A package that puts such an edit back, or leaves it alone, is not at fault.

use imbl::OrdMap;

use crate::kube::{Change, ChangeKind, Id};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserEdits(OrdMap<Id, Edit>);

#[derive(Clone, Debug, PartialEq)]
enum Edit {
    /// The object was created, deleted or made anew.
    Whole,
    Fields(Vec<String>),
}

impl UserEdits {
    pub fn add(&mut self, change: &Change) {
        let paths = change.fields.iter().map(|field| field.path.clone());
        let is_whole = change.change != ChangeKind::Changed
            || paths.clone().any(|path| path == "metadata.uid");
        let edit = self.0.entry(change.id.clone());
        match edit.or_insert(Edit::Fields(Vec::new())) {
            Edit::Fields(known) if !is_whole => known.extend(paths),
            edit => *edit = Edit::Whole,
        }
    }

    /// Forgets what a package's step overwrote with `change`.
    pub fn overwrite(&mut self, change: &Change) {
        match self.0.get_mut(&change.id) {
            Some(Edit::Fields(paths)) if change.change == ChangeKind::Changed => {
                paths.retain(|path| !change.fields.iter().any(|field| overlap(path, &field.path)));
            }
            _ => drop(self.0.remove(&change.id)),
        }
    }

    pub fn covers_object(&self, id: &Id) -> bool {
        matches!(self.0.get(id), Some(Edit::Whole))
    }

    pub fn covers_field(&self, id: &Id, path: &str) -> bool {
        self.0.get(id).is_some_and(|edit| match edit {
            Edit::Whole => true,
            Edit::Fields(paths) => paths.iter().any(|edited| overlap(edited, path)),
        })
    }
}

/// Whether one field is, or is within, the other.
fn overlap(a: &str, b: &str) -> bool {
    let is_within = |inner: &str, outer: &str| {
        let rest = inner.strip_prefix(outer);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    is_within(a, b) || is_within(b, a)
}

#[cfg(test)]
mod tests {
    use super::overlap;

    #[test]
    fn fields_overlap_only_by_whole_keys() {
        assert!(overlap(
            "metadata.labels",
            "metadata.labels[\"example.org/a\"]"
        ));
        assert!(overlap("data.a", "data") && overlap("data.a", "data.a"));
        assert!(!overlap("data.a", "data.ab"));
    }
}
