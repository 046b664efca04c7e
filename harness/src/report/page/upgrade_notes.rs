//! "What changes for users": the draft of an upgrade guide.

use crate::record::{Compared, UpgradeNote};
use crate::report::document::outline::*;
use crate::report::summary::upgrade_notes::Changes;
use crate::report::walk::Walk;
use crate::wording::counted;

/// About what a phone's screen holds.
const BYTES_BEFORE_THE_FOLD: usize = 800;
/// A line takes room even if it is short.
const LEAST_BYTES_OF_A_LINE: usize = 60;

pub fn section(walk: &Walk, format: Format) -> Block {
    let mut all = walk.changes_for_users();
    all.retain(|it| !it.notes.is_empty());
    let parts = all
        .iter()
        .map(|it| changes(it, format, BYTES_BEFORE_THE_FOLD / all.len()));
    Block::Sequence(parts.collect()).section("changes", "What changes for users")
}

fn changes(
    Changes {
        upgrade,
        notes,
        compared,
    }: &Changes,
    format: Format,
    room: usize,
) -> Block {
    let versions = upgrade.from.as_ref().zip(upgrade.to.as_ref());
    let versions = versions
        .map(|(from, to)| format!(" from {from} to {to}"))
        .unwrap_or_default();
    let scope = match compared[..] {
        [Compared::Values] => "as its values show",
        [Compared::Manifests] => "as its manifests show",
        _ => "as its values and manifests show",
    };
    let rooms = notes.iter().scan(room, |room, it| {
        room.checked_sub(it.text.len().max(LEAST_BYTES_OF_A_LINE))
            .map(|left| *room = left)
    });
    // Markdown is for pasting, so it has them all in one list.
    let (first, rest) = notes.split_at(format.pick(notes.len(), rooms.count().max(1)));
    let lines = |all: &[&UpgradeNote]| Block::List(all.iter().map(|it| line(it, format)).collect());
    blocks![
        text(format!(
            "In the upgrade of {}{versions}, {scope}:",
            upgrade.release
        )),
        lines(first),
        (!rest.is_empty()).then(|| lines(rest).folded(counted(rest.len(), "more change"), false)),
    ]
    .styled("upgrade-notes")
}

fn line(note: &UpgradeNote, format: Format) -> Block {
    let own = note
        .in_your_values
        .then(|| spans![strong("In your values:"), " "]);
    let has_more = format == Format::Html && !note.details.is_empty();
    let details = has_more.then(|| list(&note.details).folded("All of them", false));
    blocks![spans![own, message(&note.text)], details]
}
