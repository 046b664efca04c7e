//! The index as Markdown, which is also the job summary on GitHub Actions.

use super::{Grid, Index, IndexEntry};
use crate::model::{Status, counted};
use crate::report::markdown::page::{Page, escape, message};
use crate::report::text::{clock, cut_line, date, duration};

const FINDINGS_SHOWN: usize = 5;
/// Keeps the page well within the 1 MiB that a job summary may have.
const WALKS_LISTED: usize = 500;

pub fn index_markdown(entries: &[IndexEntry]) -> String {
    let index = Index::of(entries);
    let mut page = Page::default();
    page.block(&format!("# {}", index.headline()));
    page.text(&index.summary());
    if entries.is_empty() {
        return page.finish();
    }
    let needing = index.needing_a_look();
    if !needing.is_empty() {
        page.block("## Failures and findings");
        page.block(&needing.into_iter().map(attention).collect::<String>());
    }
    page.block("## By Kubernetes version");
    grid(&mut page, &index.by_version());
    if let Some(by_date) = index.by_date() {
        page.block("## By date");
        grid(&mut page, &by_date);
    }
    page.block("## Every walk");
    let rows = index.all.iter().take(WALKS_LISTED).map(|entry| {
        let started = entry.walk.started;
        vec![
            format!("{} {}", date(started), clock(started)),
            escape(&entry.scenario()),
            escape(entry.version()),
            result(entry),
            duration(entry.walk.seconds),
        ]
    });
    page.table(
        &["Started", "Scenario", "Kubernetes", "Result", "Time"],
        rows,
    );
    if entries.len() > WALKS_LISTED {
        let rest = counted(entries.len() - WALKS_LISTED, "older walk");
        page.text(&format!("This list leaves out {rest}."));
    }
    page.finish()
}

fn attention(entry: &IndexEntry) -> String {
    let (label, link) = (escape(&entry.label()), entry.link("report.md"));
    let problem = message(&entry.problem().unwrap_or_default());
    let line = format!("- [{label}]({link}): **{}**. {problem}", entry.walk.status);
    let mut text = format!("{}\n", line.trim_end());
    let findings = entry.findings();
    for finding in findings.iter().take(FINDINGS_SHOWN) {
        let message = message(&cut_line(&finding.message));
        text += &format!("  - `{}` ({}): {message}\n", finding.rule, finding.severity);
    }
    if findings.len() > FINDINGS_SHOWN {
        text += &format!("  - and {} more\n", findings.len() - FINDINGS_SHOWN);
    }
    text
}

fn grid(page: &mut Page, grid: &Grid) {
    let columns: Vec<_> = grid.columns.iter().map(|column| escape(column)).collect();
    let head = ["Scenario"]
        .into_iter()
        .chain(columns.iter().map(String::as_str));
    let rows = grid.rows.iter().map(|(name, cells)| {
        let cells = cells
            .iter()
            .map(|cell| cell.map_or_else(String::new, result));
        [escape(name)].into_iter().chain(cells).collect()
    });
    page.table(&head.collect::<Vec<_>>(), rows);
}

fn result(entry: &IndexEntry) -> String {
    let status = match entry.walk.status {
        status @ (Status::Passed | Status::Skipped) => status.to_string(),
        status => format!("**{status}**"),
    };
    let findings = entry.finding_counts().map(|counts| format!(", {counts}"));
    let link = entry.link("report.md");
    format!("[{status}]({link}){}", findings.unwrap_or_default())
}
