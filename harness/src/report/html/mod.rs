//! `report.html`: the walk report as one file that loads nothing and runs no script.

mod overview;
pub(super) mod parts;
mod step;

use parts::{badge, document, each, escape, fold, list, message, paragraph, prose, section, table};

use super::text::{clock, date, excerpt};
use super::walk::{Found, Walk};
use super::words;
use crate::model::{Severity, Status, counted};

const EVIDENCE_LINES: usize = 400;
const OPEN_EVIDENCE_LINES: usize = 6;
const LEFTOVER_ROWS: usize = 200;

pub fn html(walk: &Walk) -> String {
    let steps = each(walk.started_steps(), |one| step::step(walk, one));
    let gaps = list(&words::not_covered(walk));
    let sections = [
        ("findings", "What the walk found", findings(walk)),
        ("timeline", "The answer in brief", overview::timeline(walk)),
        ("across", "After each step", overview::across_steps(walk)),
        (
            "opening",
            "Before the first step",
            step::items(walk, &walk.opening),
        ),
        ("steps", "Step by step", steps),
        ("end", "The end state, and clean-up", ending(walk)),
        ("gaps", "What the walk did not cover", gaps),
        ("time", "Where the time went", overview::time_spent(walk)),
        ("setting", "Versions and setting", setting(walk)),
    ];
    let body = header(walk)
        + &each(sections, |(id, heading, html)| section(id, heading, &html))
        + "<footer>Long output is cut here. <a href=\"walk.log\">walk.log</a>, beside this file, \
           has it whole.</footer>\n";
    let (title, date) = (&walk.info.title, date(walk.started));
    document(&format!("{title}, {date}: {}", walk.status), &body)
}

fn header(walk: &Walk) -> String {
    let mut facts = vec![
        walk.info.name.clone(),
        format!("{} {}", date(walk.started), clock(walk.started)),
    ];
    facts.extend(walk.kubernetes().map(|v| format!("Kubernetes {v}")));
    facts.extend(walk.provider.map(|provider| format!("on {provider}")));
    let mut html = format!(
        "<header><p class=\"eyebrow\">{}</p><h1>{}</h1><p class=\"lead\">{} <span>{}</span></p>\n",
        each(facts, |fact| format!("<span>{}</span>", escape(&fact))),
        escape(&walk.info.title),
        badge(walk.status),
        escape(&words::summary(walk))
    );
    html += &each(walk.problem(), |text| step::problem(walk.status, text));
    if walk.is_simulated() && !walk.clusters.is_empty() {
        html += &step::problem(Status::Skipped, words::SIMULATED);
    }
    html + &prose(walk.info.about.as_deref()) + "</header>\n"
}

fn findings(walk: &Walk) -> String {
    each(walk.findings_by_weight(), finding)
}

fn finding(found: &Found) -> String {
    let finding = &found.finding;
    let evidence = words::evidence(finding);
    let lines = evidence.lines().count();
    let minor = found.resolved || finding.severity == Severity::Note;
    let mut html = format!(
        "<article class=\"card\" id=\"finding-{number}\"><h3><span class=\"number\">{number}</span>\
         <span class=\"name\"><code>{}</code></span>{}{}</h3>\n<p>{} <span class=\"quiet\">{}</span></p>\n",
        finding.rule,
        each(found.resolved.then_some("resolved"), badge),
        badge(finding.severity),
        message(&finding.message),
        escape(&words::fate(found)),
        number = finding.number,
    );
    if !finding.advice.is_empty() {
        html += &format!(
            "<p><strong>What to do.</strong> {}</p>\n",
            message(&finding.advice)
        );
    }
    if lines > 0 {
        let summary = format!("Evidence <small>{}</small>", counted(lines, "line"));
        let evidence = parts::verbatim(&excerpt(&evidence, EVIDENCE_LINES));
        html += &fold(
            "",
            &summary,
            &evidence,
            !minor && lines <= OPEN_EVIDENCE_LINES,
        );
    }
    html + "</article>\n"
}

fn ending(walk: &Walk) -> String {
    let mut html = each(words::end_state(walk), |text| paragraph(&text));
    let leftovers = words::leftover_rows(walk);
    let rows = leftovers
        .iter()
        .take(LEFTOVER_ROWS)
        .map(|[what, step, manager]| {
            vec![
                format!("<code>{}</code>", escape(what)),
                escape(step),
                escape(manager),
            ]
        });
    html += &table("", &["What remained", "Appeared in", "Written by"], rows);
    if leftovers.len() > LEFTOVER_ROWS {
        let rest = counted(leftovers.len() - LEFTOVER_ROWS, "more row");
        html += &paragraph(&format!(
            "The table leaves out {rest}; events.jsonl has all."
        ));
    }
    html + &step::items(walk, &walk.closing) + &list(&words::clean_up(walk))
}

fn setting(walk: &Walk) -> String {
    let rows = words::setting(walk).into_iter().map(|fact| {
        let digest = each(fact.digest, |d| {
            format!("<code class=\"digest\">{}</code>", escape(&d))
        });
        vec![escape(&fact.name), escape(&fact.value) + &digest]
    });
    table("facts", &[], rows)
}
