//! The points at which the operator is killed.

use super::history::History;
use super::write::{Verb, Write};
use crate::kube::Id;

/// After the last child. An operator may go on reporting for as long as pods take.
const MAX_STATUS_WRITES: usize = 3;

/// The operator is killed when it has made so many of the writes of a creation, or of a deletion.
#[derive(Clone, Copy, PartialEq)]
pub struct Point {
    pub is_deletion: bool,
    pub done: usize,
}

impl Point {
    /// In the order in which they are tried. Those of the deletion follow the first `turn` of the creation.
    pub fn all(history: &History, object: &Id, turn: usize) -> Vec<Self> {
        let for_children = history.creation.iter().rposition(|it| it.id != *object);
        let last_for_a_child = for_children.unwrap_or_default();
        // Killed before its first write for a new object, it has done nothing. But it may miss a deletion.
        let creation = (1..history
            .creation
            .len()
            .min(last_for_a_child + MAX_STATUS_WRITES + 1))
            .map(|done| Self {
                is_deletion: false,
                done,
            });
        let deletion = (0..history.deletion.len()).map(|done| Self {
            is_deletion: true,
            done,
        });
        let mut due = Vec::from_iter(creation);
        // An operator most often checks for only the first of two objects that it creates together.
        due.sort_by_key(|it| {
            let [last, next] = [it.done - 1, it.done].map(|at| &history.creation[at]);
            (
                last.verb != Verb::Create,
                next.verb != Verb::Create || last.resource != next.resource,
            )
        });
        due.splice(due.len().min(turn)..due.len().min(turn), deletion);
        due
    }

    pub fn writes(self, history: &History) -> &[Write] {
        match self.is_deletion {
            true => &history.deletion,
            false => &history.creation,
        }
    }

    /// Follows "killed".
    pub fn moment(self, history: &History) -> String {
        let (done, rest) = self.writes(history).split_at(self.done);
        let last = done.last().map(|it| format!("after it {} and ", it.done()));
        let during = if self.is_deletion {
            "during a deletion, "
        } else {
            ""
        };
        format!(
            "{during}{}before it can {}",
            last.unwrap_or_default(),
            rest[0]
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_objects_of_a_kind_come_first_and_a_long_run_of_status_updates_is_cut() {
        let write = |(verb, id): (Verb, &str)| Write {
            verb,
            id: id.into(),
            resource: Id::from(id).kind().into(),
            name: None,
            field: Some("status".into()),
            trace: None,
        };
        let created = ["service/a", "secret/a", "secret/b"].map(|id| (Verb::Create, id));
        let history = History {
            marker: String::new(),
            creation: created
                .into_iter()
                .chain([(Verb::Update, "db/a"); 9])
                .map(write)
                .collect(),
            deletion: vec![write((Verb::Delete, "secret/a"))],
            remains: Default::default(),
        };
        let all = Point::all(&history, &"db/a".into(), 1);
        assert_eq!(all.len(), 6);
        assert_eq!(
            Vec::from_iter(all[..2].iter().map(|it| it.moment(&history))),
            [
                "after it has created secret/a and before it can create secret/b",
                "during a deletion, before it can delete secret/a"
            ]
        );
    }
}
