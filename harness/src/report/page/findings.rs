//! What the walk found.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::items::verbatim;
use crate::kube::Id;
use crate::record::{Finding, FindingState, OptionDetails, Severity, Standing};
use crate::report::document::outline::*;
use crate::report::summary::accepting::{HOW_TO_ACCEPT, unused_acceptances};
use crate::report::walk::Walk;
use crate::wording::{counted, listed};
use crate::yaml;

/// Longer evidence starts folded.
const MAX_OPEN_LINES: usize = 6;

pub fn above_a_note(walk: &Walk, format: Format) -> Block {
    let cards = |preexisting: bool| {
        cards(walk, format, |it| {
            it.severity > Severity::Note && it.options.preexisting == preexisting
        })
    };
    let entries = Some(walk.entries_to_accept().join("\n")).filter(|it| !it.is_empty());
    let entries = entries.map(|it| blocks![message(HOW_TO_ACCEPT), Block::Code("yaml", it)]);
    let unused = unused_acceptances(&walk.unused_acceptances);
    blocks![
        cards(false).section("findings", "What was found, and what to do"),
        cards(true).section(
            "preexisting",
            walk.preexisting_heading() + ", and what to do"
        ),
        blocks![entries, unused.map(|it| message(&it))].section("accept", "Accepting findings"),
    ]
}

pub fn notes(walk: &Walk, format: Format) -> Block {
    cards(walk, format, |it| it.severity == Severity::Note).section("notes", "Notes")
}

fn cards(walk: &Walk, format: Format, is_wanted: impl Fn(&Finding) -> bool) -> Block {
    let findings = walk.findings_worst_first().into_iter();
    let wanted = findings.filter(|it| is_wanted(&it.finding));
    Block::Sequence(wanted.map(|it| card(walk, it, format)).collect())
}

fn card(walk: &Walk, tracked: &FindingState, format: Format) -> Block {
    let (finding, severity) = (&tracked.finding, tracked.finding.severity);
    let closed = Some(tracked.standing());
    let closed = closed.filter(|it| !matches!(it, Standing::Open | Standing::Expected));
    let state = format.pick(
        spans!["(", text(severity), closed.map(|it| format!(", {it}")), ")"],
        spans![badge(severity, false), closed.map(|it| badge(it, false))],
    );
    let heading = spans![code(&finding.rule), " ", state];
    let history = history(walk, tracked) + &repeats(walk, finding);
    let evidence = evidence(finding);
    let lines = evidence.lines().count();
    let summary = spans!["Evidence ", styled("small", counted(lines, "line"))];
    let summary = (format == Format::Html && lines > 0).then_some(summary);
    let is_open = closed.is_none() && lines <= MAX_OPEN_LINES;
    let advice = spans![strong("What to do."), " ", message(&finding.advice)];
    let details = blocks![
        verbatim(&evidence, format.pick(14, 400)).folded(summary, is_open),
        how_to_see_it(&finding.options),
        scenario(finding),
        consequences(walk, finding),
        (!finding.advice.is_empty() && !tracked.is_mended).then_some(advice),
    ];
    let opening = spans![
        message(&finding.message),
        " ",
        styled("quiet", message(&history))
    ];
    let content = match severity {
        Severity::Note => details.folded(opening, false),
        _ => blocks![opening, details],
    };
    let section = content.section(format!("finding-{}", finding.number), heading);
    section.styled("card")
}

fn how_to_see_it(options: &OptionDetails) -> Block {
    let values = (!options.values.is_empty()).then(|| yaml::to_yaml(&options.values).ok());
    let values = values.flatten().map(|it| {
        blocks![
            text("It shows with these values, on top of the package's own:"),
            Block::Code("yaml", it)
        ]
    });
    let command = (options.command.clone())
        .map(|it| blocks![text("To see it again:"), Block::Code("sh", it)]);
    blocks![values, command]
}

fn scenario(finding: &Finding) -> Option<Block> {
    let (file, scenario) = (finding.scenario_file(), finding.scenario.clone()?);
    let intro =
        format!("This scenario fails until it is mended. It is beside this report, as `{file}`.");
    Some(Block::Code("yaml", scenario).folded(message(&intro), false))
}

/// What other rules say of the same cause. What both versions have is said once.
fn consequences(walk: &Walk, cause: &Finding) -> Option<Block> {
    let others = walk.consequences(cause).filter(|it| it.rule != cause.rule);
    let others = IndexMap::<_, _>::from_iter(others.map(|it| ((&it.rule, &it.subjects), it)));
    let line = |it: &&Finding| format!("`{}`: {}", it.rule, it.message);
    let lines = Vec::from_iter(others.values().map(line));
    (!lines.is_empty()).then(|| blocks![strong("From the same cause:"), list(&lines)])
}

/// Whether the fault is new, or was there before.
fn repeats(walk: &Walk, cause: &Finding) -> String {
    let same = walk.consequences(cause).filter(|it| it.rule == cause.rule);
    let sentences = same.map(|it| match &it.scope.version {
        Some(version) if it.scope.version != cause.scope.version => {
            format!(" Version {version} has it too.")
        }
        _ => format!(" It also showed in “{}”.", it.step),
    });
    IndexSet::<_>::from_iter(sentences).into_iter().collect()
}

/// Where a finding was raised, and whether it was resolved or expected.
fn history(walk: &Walk, tracked: &FindingState) -> String {
    let Finding { number, step, .. } = &tracked.finding;
    let state = match walk.steps.iter().rfind(|it| it.resolved.contains(number)) {
        Some(step) => format!(", and resolved in “{}”", step.info.name),
        None if tracked.is_mended => ", and mended in the later version".into(),
        None => String::new(),
    };
    let expected = match &Vec::from_iter(tracked.unexpected())[..] {
        _ if tracked.expected.is_empty() => String::new(),
        [] => " The scenario expects it.".into(),
        ids => format!(" The scenario expects it, but not for {}.", listed(ids, 5)),
    };
    let mut history = format!("Raised in “{step}”{state}.{expected}");
    if tracked.finding.options.preexisting {
        history += " The old version has it too.";
    }
    let place = tracked.shown_place();
    history.extend(place.map(|it| format!(" See `{}:{}`.", it.file, it.line)));
    history.extend(tracked.acceptance().map(|it| format!(" {it}")));
    history
}

/// The lines of evidence, then each object that they and the message leave out. With no lines, that is a whole list.
fn evidence(finding: &Finding) -> String {
    let lines = finding.evidence.iter().chain([&finding.message]);
    let words = lines.flat_map(|line| line.split_whitespace());
    let named: HashSet<_> = words
        .map(|word| word.trim_matches([':', ',', '.', ';', '(', ')', '`']))
        .map(|word| word.split_once('=').map_or(word, |(key, _)| key))
        .collect();
    let mut lines = finding.evidence.clone();
    // Node state is shown by its prefix: 70 labels are one line. A release is no object, and nor is a value.
    let is_object = |id: &&Id| !id.is_node_state() && !id.is_value() && id.kind() != "release";
    let is_unnamed = |id: &&Id| {
        ![id.as_str(), id.rest(), id.name()]
            .iter()
            .any(|it| named.contains(it))
    };
    let objects = finding.subjects.iter().filter(is_object);
    match lines.is_empty() && objects.clone().any(|id| is_unnamed(&id)) {
        true => lines.extend(objects.map(Id::to_string)),
        false => lines.extend(objects.filter(is_unnamed).map(Id::to_string)),
    }
    lines.join("\n")
}
