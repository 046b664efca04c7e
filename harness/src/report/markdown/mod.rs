//! `report.md`: the walk report.

pub(super) mod page;
mod step;

use page::{Page, code, escape, message, prose};

use super::text::{capitalized, date, duration};
use super::walk::Walk;
use super::words;
use crate::model::{Status, counted};

const EVIDENCE_LINES: usize = 14;
const LEFTOVER_ROWS: usize = 30;

pub fn markdown(walk: &Walk) -> String {
    let mut page = Page::default();
    verdict(&mut page, walk);
    setting(&mut page, walk);
    brief(&mut page, walk);
    if !walk.opening.is_empty() {
        page.block("## Before the first step");
        step::items(&mut page, walk, &walk.opening);
    }
    for step in walk.started_steps() {
        step::write(&mut page, walk, step);
    }
    ending(&mut page, walk);
    findings(&mut page, walk);
    let gaps = words::not_covered(walk);
    if !gaps.is_empty() {
        page.block("## What the walk did not cover");
        page.list(&gaps);
    }
    time(&mut page, walk);
    page.block("Long output is cut here. `walk.log`, beside this file, has it whole.");
    page.finish()
}

fn verdict(page: &mut Page, walk: &Walk) {
    let (title, date) = (escape(&walk.info.title), date(walk.started));
    page.block(&format!("# {title}, {date}"));
    let status = capitalized(&walk.status.to_string());
    let summary = words::summary(walk);
    page.block(&format!("**{status}.** {}", escape(&summary)));
    if let Some(problem) = walk.problem() {
        step::problem(page, problem);
    }
    if walk.is_simulated() && !walk.clusters.is_empty() {
        page.block(&format!("> {}", words::SIMULATED));
    }
    page.block(&prose(walk.info.about.as_deref().unwrap_or_default()));
}

fn setting(page: &mut Page, walk: &Walk) {
    page.block("## Versions and setting");
    let rows = words::setting(walk).into_iter().map(|fact| {
        let digest = fact.digest.map(|digest| format!(" ({})", code(&digest)));
        let value = escape(&fact.value) + &digest.unwrap_or_default();
        vec![escape(&fact.name), value]
    });
    page.table(&["What", "Value"], rows);
}

fn brief(page: &mut Page, walk: &Walk) {
    if walk.started_steps().next().is_none() {
        return;
    }
    page.block("## The answer in brief");
    let rows = walk.steps.iter().map(|step| {
        let result = match step.status {
            Status::Skipped => "skipped".to_owned(),
            Status::Passed => format!("passed, {}", duration(step.seconds)),
            status => format!("**{status}**, {}", duration(step.seconds)),
        };
        vec![
            format!("{}. {}", step.number, escape(&step.title())),
            escape(&words::did(walk, step)),
            message(&words::saw(walk, step)),
            result,
        ]
    });
    page.table(
        &["Step", "What the walk did", "What it saw", "Result"],
        rows,
    );
}

fn ending(page: &mut Page, walk: &Walk) {
    page.block("## The end state, and clean-up");
    page.text(&words::end_state(walk).unwrap_or_default());
    let leftovers = words::leftover_rows(walk);
    let rows = leftovers.iter().take(LEFTOVER_ROWS);
    let rows = rows.map(|[what, step, manager]| vec![code(what), escape(step), escape(manager)]);
    page.table(&["What remained", "Appeared in", "Written by"], rows);
    if leftovers.len() > LEFTOVER_ROWS {
        let rest = counted(leftovers.len() - LEFTOVER_ROWS, "more row");
        page.block(&format!(
            "The table leaves out {rest}; `events.jsonl` has all."
        ));
    }
    step::items(page, walk, &walk.closing);
    page.list(&words::clean_up(walk));
}

fn findings(page: &mut Page, walk: &Walk) {
    page.block("## What the walk found");
    page.text(&words::findings_summary(walk));
    for found in &walk.findings {
        let finding = &found.finding;
        let state = if found.resolved { ", resolved" } else { "" };
        page.block(&format!(
            "### Finding {}: `{}` ({}{state})",
            finding.number, finding.rule, finding.severity
        ));
        page.text(&format!("{} {}", finding.message, words::fate(found)));
        step::verbatim(page, &words::evidence(finding), EVIDENCE_LINES);
        if !finding.advice.is_empty() {
            page.block(&format!("**What to do.** {}", message(&finding.advice)));
        }
    }
}

fn time(page: &mut Page, walk: &Walk) {
    let shares = words::time_spent(walk);
    if shares.is_empty() {
        return;
    }
    page.block("## Where the time went");
    let rows = shares.iter().map(|share| {
        let percent = format!("{:.0}%", share.percent);
        vec![share.work.to_owned(), duration(share.seconds), percent]
    });
    page.table(&["Work", "Time", "Share"], rows);
}
