//! The top of the report: the title, the status, and why the walk did not pass.

use super::{findings, items};
use crate::model::{Section, Status, Truth};
use crate::report::outline::{Block, Format, Inline, blocks, spans, status, strong, styled, text};
use crate::report::phrases::SIMULATED;
use crate::report::text::{capitalized, clock, date, duration, fraction, spelled};
use crate::report::walk::Walk;

pub fn section(walk: &Walk, format: Format) -> Block {
    let summary = match walk.any_step_started() {
        true => format!("{} {}", progress(walk), findings::summary(walk)),
        false => "No step ran.".into(),
    };
    let word = strong(capitalized(&format!("{}.", walk.end.status)));
    let word = format.pick(word, status(walk.end.status));
    let day = format.pick(Some(spans![", ", date(walk.started)]), None);
    let has_simulated_cluster = !walk.runs_containers() && !walk.clusters.is_empty();
    blocks![
        format.pick(None, Some(styled("small", facts(walk)))),
        Block::Title(spans![text(&walk.info.title), day]),
        styled("lead", spans![word, " ", summary]),
        items::problem(&walk.end, format),
        has_simulated_cluster.then(|| Block::Quote(SIMULATED.into())),
        walk.info.about.clone().map(Block::Prose),
    ]
}

fn facts(walk: &Walk) -> String {
    let started = format!("{} {}", date(walk.started), clock(walk.started));
    let mut facts = vec![walk.info.name.clone(), started];
    facts.extend(walk.kubernetes().map(|v| format!("Kubernetes {v}")));
    facts.extend(walk.provider.map(|provider| format!("on {provider}")));
    facts.join(" · ")
}

fn progress(walk: &Walk) -> String {
    let (steps, total, time) = (&walk.steps, walk.steps.len(), duration(walk.end.seconds));
    if let Some(step) = steps
        .iter()
        .find(|step| step.went_wrong() && !step.is_allowed_failure())
    {
        let (number, name) = (step.number, &step.info.name);
        let mut later = walk.started_steps().filter(|it| it.number > number);
        let verb = if later.any(|it| it.info.section != Section::Finally) {
            "failed"
        } else {
            "stopped"
        };
        return format!("The walk {verb} in step {number} of {total}, “{name}”, and took {time}.");
    }
    let checks = steps.iter().flat_map(|step| &step.checks);
    let checks = spelled(checks.filter(|c| c.truth == Truth::True).count(), "check");
    let passed = steps.iter().filter(|s| s.end.status == Status::Passed);
    let passed = match passed.count() {
        0 => return "No step ran.".into(),
        1 if total == 1 => "The one step".into(),
        passed => fraction(passed, total, "step"),
    };
    format!("{passed} passed, with {checks}, in {time}.")
}
