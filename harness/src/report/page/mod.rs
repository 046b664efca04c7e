//! `report.md` and `report.html`: the sections of a walk's report, and their order.

mod end_state;
mod environment;
mod findings;
mod items;
mod overview;
mod steps;
mod timeline;
pub(super) mod top;
mod upgrade_notes;

use super::document::outline::{Block, Format, Inline, blocks, code, link, spans};
use super::text::date;
use super::walk::Walk;

pub fn markdown(walk: &Walk) -> String {
    super::document::markdown::write(&outline(walk, Format::Markdown))
}

pub fn html(walk: &Walk) -> String {
    let (title, date, status) = (&walk.info.title, date(walk.started), walk.end.status);
    let page = outline(walk, Format::Html);
    super::document::html::write(&format!("{title}, {date}: {status}"), &page)
}

fn outline(walk: &Walk, format: Format) -> Block {
    let log = format.pick(code("walk.log"), link("walk.log".into(), "walk.log"));
    let footer = spans![log, ", beside this file, has every command's whole output."];
    let details = blocks![
        format.pick(None, Some(overview::after_each_step(walk))),
        end_state::section(walk, format),
        environment::section(walk),
        items::items(&walk.before_steps, format).section("opening", "Before the first step"),
        overview::time_spent(walk),
    ];
    let summary = format.pick(None, Some("Inventories, the end state, versions and times"));
    blocks![
        top::section(walk, format),
        findings::above_a_note(walk, format),
        timeline::section(walk, format),
        findings::notes(walk, format),
        steps::sections(walk, format),
        details.folded(summary, false).styled("appendix"),
        Block::from(footer).styled("footer"),
    ]
}
