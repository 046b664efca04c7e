//! `report.md` and `report.html`: the sections of a walk's report, and their order.

mod coverage;
mod end_state;
mod environment;
mod findings;
mod items;
mod overview;
mod steps;
mod verdict;

use super::outline::{Block, Format, Inline, blocks, code, link, spans};
use super::text::date;
use super::walk::Walk;

pub fn markdown(walk: &Walk) -> String {
    super::markdown::write(&outline(walk, Format::Markdown))
}

pub fn html(walk: &Walk) -> String {
    let (title, date, status) = (&walk.info.title, date(walk.started), walk.end.status);
    let page = outline(walk, Format::Html);
    super::html::write(&format!("{title}, {date}: {status}"), &page)
}

fn outline(walk: &Walk, format: Format) -> Block {
    let (findings, environment) = (findings::section(walk, format), environment::section(walk));
    // Markdown reads in the order in which things happened. HTML leads with the findings.
    let (first, late, last) = match format {
        Format::Markdown => (environment, Some(findings), None),
        Format::Html => (findings, None, Some(environment)),
    };
    let log = format.pick(code("walk.log"), link("walk.log".into(), "walk.log"));
    let footer = spans![
        "Long output is cut here. ",
        log,
        ", beside this file, has it whole."
    ];
    blocks![
        verdict::section(walk, format),
        first,
        (walk.any_step_started()).then(|| overview::timeline(walk, format)),
        format.pick(None, Some(overview::after_each_step(walk))),
        items::items(&walk.before_steps, format).section("opening", "Before the first step"),
        steps::sections(walk, format),
        end_state::section(walk, format),
        late,
        coverage::section(walk),
        overview::time_spent(walk),
        last,
        Block::from(footer).styled("footer"),
    ]
}
