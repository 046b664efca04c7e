//! `index.md`, which is also the job summary on GitHub Actions, and `index.html`.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::once;

use super::entry::IndexEntry;
use super::news::news;
use super::overview::{Index, version_order};
use crate::record::{Severity, Status};
use crate::report::diff::Identity;
use crate::report::document::outline::*;
use crate::report::document::{html, markdown};
use crate::report::page::top::headline;
use crate::report::phrases;
use crate::report::text::{capitalized, clock, date, duration, excess, gist, truncated};
use crate::report::walk::Walk;
use crate::wording::{counted, shown_of};

/// With `MAX_WALKS`, this keeps the Markdown well within the 1 MiB that a job summary may have.
const MAX_FINDINGS: usize = 5;
const MAX_WALKS: usize = 500;
/// A longer list of walks starts folded, and says less of each.
const MAX_OPEN_WALKS: usize = 12;
/// The newest dates get a column each; older walks are only listed.
const MAX_DATES: usize = 14;

/// With an `earlier` run, it starts with what is new since.
pub fn index_markdown(entries: &[IndexEntry], earlier: Option<&[Walk]>) -> String {
    markdown::write(&outline(&Index::of(entries), earlier, Format::Markdown))
}

pub fn index_html(entries: &[IndexEntry], earlier: Option<&[Walk]>) -> String {
    let index = Index::of(entries);
    html::write(&index.headline(), &outline(&index, earlier, Format::Html))
}

fn outline(index: &Index, earlier: Option<&[Walk]>, format: Format) -> Block {
    let are_many = index.latest.len() > MAX_OPEN_WALKS;
    let tops = index.latest.iter().filter_map(|e| top(e, are_many, format));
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
        earlier.map(|earlier| news(index, earlier, format)),
        Block::List(tops.collect()).section("attention", "Verdicts"),
        by_version.section("versions", "By Kubernetes version"),
        (dates.len() > 1).then(|| by_date.section("dates", "By date")),
        every_walk(index, format).section("walks", "Every walk"),
    ]
}

/// The top of the walk's report. Among many walks, one that passed with no finding has none.
fn top(entry: &IndexEntry, is_among_many: bool, format: Format) -> Option<Block> {
    let (walk, address) = (entry.walk, entry.address(format));
    let (mut headlines, status) = (walk.headlines(), walk.end.status);
    let hidden = excess(headlines.len(), MAX_FINDINGS, "more finding").filter(|_| is_among_many);
    if is_among_many {
        headlines.truncate(shown_of(headlines.len(), MAX_FINDINGS));
        (headlines.iter_mut()).for_each(|it| it.sentence = truncated(&it.sentence));
    }
    let shown = headlines.iter().map(|it| headline(it, &address, format));
    let shown = shown.chain(hidden.map(|more| text(format!("And {more}."))));
    let shown = Block::List(shown.map(Block::from).collect());
    let problem = walk.unexplained_problem().map(gist);
    let problem = problem.map(|it| spans![" ", message(&capitalized(&it))]);
    let gaps = Some(walk.gaps().join(" ")).filter(|gaps| !is_among_many && !gaps.is_empty());
    let gaps = gaps.map(|gaps| styled("quiet", spans![strong("Not tested."), " ", message(&gaps)]));
    // A badge needs no punctuation around it.
    let (colon, stop) = format.pick((": ", ". "), (" ", " "));
    let (name, outcome) = (link(address, entry.label()), badge(status, true));
    let verdict = spans![name, colon, outcome, stop, walk.verdict(), problem];
    let gaps = Block::List(Vec::from_iter(gaps.map(Block::from)));
    let has_findings = walk
        .open_findings()
        .any(|it| it.finding.severity > Severity::Note);
    (!is_among_many || status != Status::Passed || has_findings)
        .then(|| blocks![verdict, shown, gaps])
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
            let row = rows.entry((name, Identity::of(entry.walk)));
            let (_, cells) = row.or_insert_with(|| (entry.urgency(), vec![None; columns.len()]));
            cells[column].get_or_insert(entry);
        }
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|(_, (urgency, _))| *urgency);
    let rows = rows.into_iter().map(|((name, _), (_, cells))| {
        let cells = (cells.into_iter()).map(|e| e.map(|e| result(e, format)).into());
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
    let rows = index.all.iter().take(shown_of(count, max)).map(|entry| {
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
