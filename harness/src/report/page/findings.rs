//! What the walk found.

use std::cmp::Reverse;
use std::collections::HashSet;

use indexmap::IndexMap;

use super::items::verbatim;
use crate::model::{Finding, Id, Severity, counted, listed};
use crate::report::outline::{
    Block, Format, Inline, badge, blocks, code, list, message, spans, strong, styled, text,
};
use crate::report::phrases::by_severity;
use crate::report::text::{capitalized, number, spelled, were};
use crate::report::walk::{TrackedFinding, Walk};

/// Longer evidence starts folded.
const MAX_OPEN_LINES: usize = 6;

pub fn section(walk: &Walk, format: Format) -> Block {
    let mut findings: Vec<_> = walk.first_causes().collect();
    if format == Format::Html {
        findings.sort_by_key(|f| (!f.is_open(), Reverse(f.finding.severity)));
    }
    let cards = Block::Sequence(findings.iter().map(|one| card(walk, one, format)).collect());
    blocks![format.pick(Some(text(summary(walk))), None), cards]
        .section("findings", "What the walk found")
}

fn card(walk: &Walk, tracked: &TrackedFinding, format: Format) -> Block {
    let (finding, is_resolved) = (&tracked.finding, !tracked.is_open());
    let closed = if tracked.is_mended {
        "mended"
    } else {
        "resolved"
    };
    let (number, severity) = (finding.number, finding.severity);
    let state = format.pick(
        spans![
            "(",
            text(severity),
            is_resolved.then(|| text(format!(", {closed}"))),
            ")"
        ],
        spans![
            badge(severity, false),
            is_resolved.then(|| badge(closed, false))
        ],
    );
    let name = format!("Finding {number}:");
    let heading = spans![name, " ", code(&finding.rule), " ", state];
    let history = styled("quiet", message(&history(tracked)));
    let evidence = evidence(finding);
    let lines = evidence.lines().count();
    let summary = spans!["Evidence ", styled("small", counted(lines, "line"))];
    let summary = (format == Format::Html && lines > 0).then_some(summary);
    let is_open = !is_resolved && severity > Severity::Note && lines <= MAX_OPEN_LINES;
    let advice = spans![strong("What to do."), " ", message(&finding.advice)];
    let content = blocks![
        spans![message(&finding.message), " ", history],
        verbatim(&evidence, format.pick(14, 400)).folded(summary, is_open),
        consequences(walk, finding),
        (!finding.advice.is_empty() && !tracked.is_mended).then_some(advice),
    ];
    let section = content.section(format!("finding-{number}"), heading);
    section.styled("card")
}

/// What follows from the finding. What both versions have is said once.
fn consequences(walk: &Walk, cause: &Finding) -> Option<Block> {
    let all = walk.consequences(cause).map(|it| {
        (
            (it.finding.rule.as_str(), &it.finding.subjects),
            &it.finding,
        )
    });
    let lines =
        IndexMap::<_, _>::from_iter(all)
            .into_values()
            .map(|it| match it.rule == cause.rule {
                true => format!("The same was seen in “{}”.", it.step),
                false => format!("`{}`: {}", it.rule, it.message),
            });
    let lines = Vec::from_iter(lines);
    (!lines.is_empty()).then(|| blocks![strong("From the same cause:"), list(&lines)])
}

/// `Two findings are open: one error and one note. One was resolved by a later step.`
pub fn summary(walk: &Walk) -> String {
    if walk.findings.is_empty() {
        return match walk.inventories().next() {
            Some(_) => "The walk raised no findings.".into(),
            None => "No step came far enough to raise a finding.".into(),
        };
    }
    let open = walk.open_findings_worst_first();
    let count = spelled(open.len(), "finding");
    let mended = walk.first_causes().filter(|it| it.is_mended).count();
    let resolved = walk.first_causes().count() - open.len() - mended;
    let mut text = match open[..] {
        [] => "No finding is open.".into(),
        [only] if only.severity == Severity::Error => "One finding is open: an error.".into(),
        [only] => format!("One finding is open: a {}.", only.severity),
        [first, .., last] if first.severity == last.severity => {
            let all = if open.len() == 2 { "both" } else { "all" };
            format!("{count} are open, {all} {}s.", first.severity)
        }
        _ => format!("{count} are open: {}.", by_severity(&open, spelled)),
    };
    if resolved > 0 {
        let (count, were) = (capitalized(&number(resolved)), were(resolved));
        let more = if open.is_empty() { "" } else { " more" };
        text += &format!(" {count}{more} {were} raised, then resolved by a later step.");
    }
    if mended > 0 {
        let (count, were) = (capitalized(&spelled(mended, "fault")), were(mended));
        text += &format!(" {count} of the previous version {were} mended.");
    }
    capitalized(&text)
}

/// Where a finding was raised, and whether it was resolved or expected.
fn history(tracked: &TrackedFinding) -> String {
    let state = match &tracked.resolved_in {
        Some(step) => format!("resolved in “{step}”"),
        None if tracked.is_mended => "mended in the later version".into(),
        None => "still open at the end".into(),
    };
    let expected = match tracked.unexpected().as_deref() {
        None => String::new(),
        Some([]) => " The scenario expects it.".into(),
        Some(ids) => format!(" The scenario expects it, but not for {}.", listed(ids, 5)),
    };
    let step = &tracked.finding.step;
    format!("Raised in “{step}”, and {state}.{expected}")
}

/// The lines of evidence, then each object that neither they nor the message name.
fn evidence(finding: &Finding) -> String {
    let lines = finding.evidence.iter().chain([&finding.message]);
    let words = lines.flat_map(|line| line.split_whitespace());
    let named: HashSet<_> = words
        .map(|word| word.trim_matches([':', ',', '.', ';', '(', ')', '`']))
        .map(|word| word.split_once('=').map_or(word, |(key, _)| key))
        .collect();
    let mut lines = finding.evidence.clone();
    // Node state is shown by its prefix: 70 labels are one line. A release is no object.
    let is_object = |id: &&Id| !id.is_node_state() && id.kind() != "release";
    for id in finding.subjects.iter().filter(is_object) {
        let name = id.as_str().rsplit('/').next().unwrap_or_default();
        if !(named.contains(id.as_str()) || named.contains(id.rest()) || named.contains(name)) {
            lines.push(id.to_string());
        }
    }
    lines.join("\n")
}
