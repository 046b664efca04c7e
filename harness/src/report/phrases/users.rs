//! What was tried with the user's data and objects.

use crate::record::{ExerciseInfo, Tally};
use crate::wording::{by_count, counted, listed};

pub fn verified(holds: bool) -> &'static str {
    match holds {
        true => "The data was read back.",
        false => "The data could not be read back.",
    }
}

/// How far an exercise got.
pub fn exercise(info: &ExerciseInfo) -> String {
    let share = |it: &Tally, noun| format!("{} of {}", it.tried.len(), counted(it.total, noun));
    let children = |it: &Tally| {
        let noun = by_count(it.total, "child", "children");
        format!("deleted {} of {} {noun}", it.tried.len(), it.total)
    };
    let parts = [
        any(&info.edits).map(|it| format!("edited {}", share(it, "field"))),
        any(&info.odd_values).map(|it| format!("gave odd values to {}", share(it, "field"))),
        any(&info.children).map(children),
        any(&info.crashes).map(|it| format!("killed the operator at {}", share(it, "write"))),
    ];
    match Vec::from_iter(parts.into_iter().flatten()) {
        parts if parts.is_empty() => format!("One more object like {} was made.", info.object),
        parts => format!(
            "On objects like {}, kindwalk {}.",
            info.object,
            listed(parts, 4)
        ),
    }
}

fn any(tally: &Option<Tally>) -> Option<&Tally> {
    tally.as_ref().filter(|it| it.total > 0)
}

/// A line for each thing that it tried.
pub fn trials(info: &ExerciseInfo) -> String {
    let kinds = [
        ("edited", &info.edits),
        ("gave an odd value to", &info.odd_values),
        ("deleted", &info.children),
        ("killed it before it could", &info.crashes),
    ];
    let lines = kinds.into_iter().flat_map(|(verb, tally)| {
        let tried = tally.iter().flat_map(|it| &it.tried);
        tried.map(move |it| format!("{verb} {it}"))
    });
    Vec::from_iter(lines).join("\n")
}
