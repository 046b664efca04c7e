//! The first screen: the verdict, each finding above a note, what changes for users, and what was not tested.

use super::{items, upgrade_notes};
use crate::report::document::outline::*;
use crate::report::summary::top::Headline;
use crate::report::text::{clock, date};
use crate::report::walk::Walk;

pub fn section(walk: &Walk, format: Format) -> Block {
    let badge = format.pick(None, Some(spans![status(walk.end.status), " "]));
    let day = format.pick(Some(spans![", ", date(walk.started)]), None);
    let all = walk.headlines();
    let headlines = |preexisting: bool| {
        let wanted = (all.iter()).filter(|it| it.finding.options.preexisting == preexisting);
        Block::List(wanted.map(|it| headline(it, "", format).into()).collect()).styled("headlines")
    };
    let problems = walk.unexplained_problems().into_iter();
    let problems = problems.map(|it| items::problem(&it, walk.end.status, format));
    let lead = spans![strong(walk.outcome()), " ", message(&walk.verdict())];
    blocks![
        format.pick(None, Some(spans![badge, styled("small", facts(walk))])),
        Block::Title(spans![text(&walk.info.title), day]),
        styled("lead", lead),
        headlines(false),
        Block::Sequence(problems.collect()),
        items::clues(walk.clues(), format),
        upgrade_notes::section(walk, format),
        headlines(true).section("old", walk.preexisting_heading()),
        list(&walk.reaches()).section("reach", "How far the options were explored"),
        list(&walk.exercise_reaches()).section("exercise", "How far the operator was exercised"),
        list(&walk.gaps()).section("gaps", "What was not tested"),
    ]
}

/// `page` is the address of the report that has the finding.
pub fn headline(headline: &Headline, page: &str, format: Format) -> Inline {
    let (finding, state) = (headline.finding, headline.state);
    let address = format!("{page}#finding-{}", finding.number);
    let rule = link(address, code(&finding.rule));
    let label = match format {
        Format::Markdown => {
            let state = state.map(|state| format!(", {state}")).unwrap_or_default();
            strong(spans![rule, " ", format!("({}{state}).", finding.severity)])
        }
        Format::Html => {
            let state = state.map(|state| spans![badge(state, false), " "]);
            spans![badge(finding.severity, false), " ", state, rule]
        }
    };
    spans![label, " ", message(&headline.sentence)]
}

fn facts(walk: &Walk) -> String {
    let started = format!("{} {}", date(walk.started), clock(walk.started));
    let mut facts = vec![walk.info.name.clone(), started];
    facts.extend(walk.kubernetes().map(|v| format!("Kubernetes {v}")));
    facts.extend(walk.provider.map(|provider| format!("on {provider}")));
    facts.join(" · ")
}
