//! `index.md`, which is also the job summary on GitHub Actions, and `index.html`.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;

use super::entry::IndexEntry;
use super::overview::{Index, version_order};
use crate::model::{Status, counted};
use crate::report::outline::{
    Block, Format, Inline, badge, blocks, code, link, message, spans, status, styled, table, text,
};
use crate::report::text::{clock, date, duration, excess, truncated};
use crate::report::{html, markdown, phrases};

/// With `MAX_WALKS`, this keeps the Markdown well within the 1 MiB that a job summary may have.
const MAX_FINDINGS: usize = 5;
const MAX_WALKS: usize = 500;
/// A longer list of walks starts folded.
const MAX_OPEN_WALKS: usize = 12;
/// The newest dates get a column each; older walks are only listed.
const MAX_DATES: usize = 14;

pub fn index_markdown(entries: &[IndexEntry]) -> String {
    markdown::write(&outline(&Index::of(entries), Format::Markdown))
}

pub fn index_html(entries: &[IndexEntry]) -> String {
    let index = Index::of(entries);
    html::write(&index.headline(), &outline(&index, Format::Html))
}

fn outline(index: &Index, format: Format) -> Block {
    let failures = index.latest.iter().filter_map(|e| failure(e, format));
    let versions: BTreeSet<_> = index.latest.iter().map(|e| e.version()).collect();
    let mut versions = Vec::from_iter(versions);
    versions.sort_by_cached_key(|version| version_order(version));
    let by_version = grid(&index.latest, &versions, format, |e| {
        (e.scenario(), e.version())
    });
    let dates: BTreeSet<_> = index.all.iter().map(|e| date(e.walk.started)).collect();
    let dates = &Vec::from_iter(dates);
    let dates = &dates[dates.len().saturating_sub(MAX_DATES)..];
    let by_date = grid(&index.all, dates, format, |e| {
        (e.label(), date(e.walk.started))
    });
    blocks![
        Block::Title(text(index.headline())),
        styled("lead", index.summary()),
        Block::List(failures.collect()).section("attention", "Failures and findings"),
        by_version.section("versions", "By Kubernetes version"),
        (dates.len() > 1).then(|| by_date.section("dates", "By date")),
        every_walk(index, format).section("walks", "Every walk"),
    ]
}

/// `None` for a walk that passed with no finding above a note.
fn failure(entry: &IndexEntry, format: Format) -> Option<Block> {
    let (findings, address) = (entry.findings(), entry.address(format));
    let max = format.pick(MAX_FINDINGS, usize::MAX);
    let shown = findings.iter().take(max).map(|finding| {
        let anchor = format!("{address}#finding-{}", finding.number);
        let rule = link(anchor, code(&finding.rule));
        let severity = styled(finding.severity, format!("({})", finding.severity));
        let what = message(format.pick(&truncated(&finding.message), &finding.message));
        spans![rule, " ", severity, ": ", what]
    });
    let more = (findings.len() > max).then(|| text(format!("and {} more", findings.len() - max)));
    let list = Block::List(shown.chain(more).map(Block::from).collect());
    let (name, status) = (link(address, entry.label()), entry.walk.end.status);
    let problem = entry.problem().map(|problem| message(&problem));
    // A badge needs no punctuation around it.
    let (colon, stop) = format.pick((": ", ". "), (" ", " "));
    let item = blocks![
        spans![name, colon, badge(status, true), stop, problem],
        list
    ];
    (status != Status::Passed || !findings.is_empty()).then_some(item)
}

/// `place` gives an entry's row and column. The first entry for a cell takes it, and the rows whose
/// first entry is worst come first.
fn grid(
    entries: &[&IndexEntry],
    columns: &[String],
    format: Format,
    place: fn(&IndexEntry) -> (String, String),
) -> Block {
    let mut rows = BTreeMap::new();
    for &entry in entries {
        let (name, column) = place(entry);
        if let Some(column) = columns.iter().position(|known| *known == column) {
            let row = rows.entry((name, &entry.walk.info.title));
            let (_, cells) = row.or_insert_with(|| (entry.urgency(), vec![None; columns.len()]));
            cells[column].get_or_insert(entry);
        }
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(_, (urgency, _))| *urgency);
    let rows = rows.into_iter().map(|((name, _), (_, cells))| {
        let cells = cells
            .into_iter()
            .map(|e| e.map(|e| result(e, format)).into());
        once(text(name)).chain(cells).collect()
    });
    let head = once(text("Scenario")).chain(columns.iter().map(text));
    Block::Table(head.collect(), rows.collect())
}

fn result(entry: &IndexEntry, format: Format) -> Inline {
    let (findings, status) = (entry.findings(), status(entry.walk.end.status));
    let counts = styled("small", phrases::by_severity(&findings, counted));
    let counts = (!findings.is_empty()).then(|| spans![format.pick(", ", " "), counts]);
    spans![link(entry.address(format), status), counts]
}

fn every_walk(index: &Index, format: Format) -> Block {
    let (count, max) = (index.all.len(), format.pick(MAX_WALKS, usize::MAX));
    let rows = index.all.iter().take(max).map(|entry| {
        vec![
            spans![date(entry.walk.started), " ", clock(entry.walk.started)],
            text(entry.scenario()),
            text(entry.version()),
            result(entry, format),
            text(duration(entry.walk.end.seconds)),
        ]
    });
    let head = ["Started", "Scenario", "Kubernetes", "Result", "Time"];
    let summary = format.pick(None, Some(format!("All {count}, the newest first")));
    let hidden = excess(count, max, "older walk");
    blocks![
        (count > 0).then(|| table(&head, rows).folded(summary, count <= MAX_OPEN_WALKS)),
        hidden.map(|walks| text(format!("This list leaves out {walks}.")))
    ]
}
