//! One write of the operator's, as the journal shows it.

use std::fmt;

use crate::kube::{
    Delta, Id, JournalEntry, Object, Segment, differences, is_significant, significant_part,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verb {
    Create,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    pub verb: Verb,
    /// As it would be for the user's object.
    pub id: Id,
    pub resource: String,
    /// As it was for the copy. `None` if it is drawn.
    pub name: Option<String>,
    /// For an update: the first field that it changed.
    pub field: Option<String>,
    /// For an update: a CEL expression on `oldObject` that is true once it has been made.
    pub trace: Option<String>,
}

impl Verb {
    /// `None` if nothing of note changed. The end of an object that was terminating is that of its last finalizer.
    pub fn of(entry: &JournalEntry) -> Option<Self> {
        let is_going = |it: &Object| it.terminating_since().is_some();
        let was_going = entry.previous.as_deref().is_some_and(is_going);
        match (&entry.delta, &entry.previous) {
            (Delta::Put(_), None) => Some(Self::Create),
            (Delta::Put(new), _) if is_going(new) && !was_going => Some(Self::Delete),
            (Delta::Put(_), _) => is_significant(entry).then_some(Self::Update),
            (Delta::Deleted(_), _) if was_going => Some(Self::Update),
            (Delta::Deleted(_), _) => Some(Self::Delete),
            _ => None,
        }
    }

    /// Whether the audit log's verb can stand for it. A server-side apply creates by `patch`.
    pub fn is_done_by(self, verb: &str) -> bool {
        match self {
            Self::Create => matches!(verb, "create" | "patch" | "update"),
            Self::Update => matches!(verb, "patch" | "update"),
            Self::Delete => verb.starts_with("delete"),
        }
    }
}

/// The first field that differs, and a trace of the update that is the same for each copy.
pub fn field_and_trace(old: &Object, new: &Object) -> (Option<String>, Option<String>) {
    let [old, new] = [old, new].map(significant_part);
    let changed = differences(&old, &new);
    let trace = changed.iter().find_map(|it| {
        let (mut part, mut tests) = ("oldObject".to_owned(), Vec::new());
        for segment in &it.path {
            let (test, index) = match segment {
                Segment::Key(key) => (format!("{key:?} in {part}"), format!("{key:?}")),
                Segment::Index(index) => (format!("size({part}) > {index}"), index.to_string()),
            };
            tests.push(test);
            part = format!("{part}[{index}]");
        }
        let exists = tests.join(" && ");
        let is_word = |text: &str| text.chars().all(char::is_alphabetic);
        match (it.before, it.after) {
            (None, _) => Some(exists),
            (_, None) => Some(format!("!({exists})")),
            (_, Some(value))
                if value.is_boolean() || value.is_i64() || value.as_str().is_some_and(is_word) =>
            {
                Some(format!("{exists} && {part} == {value}"))
            }
            _ => None,
        }
    });
    (changed.first().map(|it| it.path()), trace)
}

impl Write {
    /// `has created secret/shop/tls`.
    pub fn done(&self) -> String {
        let (_, participle, object) = self.words();
        format!("has {participle} {object}")
    }

    fn words(&self) -> (&str, &str, String) {
        let id = &self.id;
        match (self.verb, &self.field) {
            (Verb::Create, _) => ("create", "created", id.to_string()),
            (Verb::Delete, _) => ("delete", "deleted", id.to_string()),
            (Verb::Update, Some(field)) => ("update", "updated", format!("{field} of {id}")),
            (Verb::Update, None) => ("remove", "removed", format!("the last finalizer of {id}")),
        }
    }
}

/// `create secret/shop/tls`.
impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (verb, _, object) = self.words();
        write!(f, "{verb} {object}")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::kube::fixture::object;

    #[test]
    fn a_trace_never_rests_on_a_value_that_is_the_copys_own() {
        let trace = |old, new| {
            let id = "cluster.a.example.org/default/copy001".into();
            let [old, new] = [old, new].map(|it| object(&id, json!({"status": it})));
            field_and_trace(&old, &new).1
        };
        let has = r#""status" in oldObject && "a" in oldObject["status"]"#;
        assert_eq!(trace(json!({}), json!({"a": "copy001"})).unwrap(), has);
        assert_eq!(
            trace(json!({"a": 1}), json!({})).unwrap(),
            format!("!({has})")
        );
        assert_eq!(
            trace(json!({"a": "New"}), json!({"a": "Done"})).unwrap(),
            format!(r#"{has} && oldObject["status"]["a"] == "Done""#)
        );
        assert_eq!(trace(json!({"a": "x"}), json!({"a": "copy001"})), None);
    }
}
