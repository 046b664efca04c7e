//! The index as one HTML page.

use super::{Grid, Index, IndexEntry};
use crate::model::Status;
use crate::report::html::parts::{badge, document, each, escape, fold, message, section, table};
use crate::report::text::{clock, date, duration};

pub fn index_html(entries: &[IndexEntry]) -> String {
    let index = Index::of(entries);
    let (headline, summary) = (index.headline(), index.summary());
    let mut body = format!(
        "<header><p class=\"eyebrow\">kindwalk</p><h1>{headline}</h1>\
         <p class=\"lead\">{summary}</p></header>\n"
    );
    let needing = each(index.needing_a_look(), attention);
    body += &section("attention", "Failures and findings", &needing);
    let by_version = grid(&index.by_version(), result);
    body += &section("versions", "By Kubernetes version", &by_version);
    if let Some(mut by_date) = index.by_date() {
        for column in &mut by_date.columns {
            column.drain(..column.find('-').map_or(0, |dash| dash + 1));
        }
        let legend = "<p class=\"quiet\">Each day's last walk. An amber tick passed with open findings.</p>\n";
        body += &section("dates", "By date", &(grid(&by_date, mark) + legend));
    }
    body += &section("walks", "Every walk", &every_walk(&index));
    document(&headline, &body)
}

fn attention(entry: &IndexEntry) -> String {
    let (status, link) = (entry.walk.status, entry.link("report.html"));
    let problem = each(entry.problem(), |text| format!("<p>{}</p>", message(&text)));
    let findings = each(entry.findings(), |finding| {
        format!(
            "<p class=\"brief\">{} <span><a href=\"{link}#finding-{}\"><code>{}</code></a> {}</span></p>",
            badge(finding.severity),
            finding.number,
            finding.rule,
            message(&finding.message)
        )
    });
    format!(
        "<article class=\"card\"><h3>{} <a href=\"{link}\">{}</a></h3>{problem}{findings}</article>\n",
        badge(status),
        escape(&entry.label())
    )
}

fn grid(grid: &Grid, cell: fn(&IndexEntry) -> String) -> String {
    let columns = grid.columns.iter().map(String::as_str);
    let head: Vec<_> = ["Scenario"].into_iter().chain(columns).collect();
    let rows = grid.rows.iter().map(|(name, cells)| {
        let cells = cells.iter().map(|entry| each(*entry, cell));
        [escape(name)].into_iter().chain(cells).collect()
    });
    table("grid", &head, rows)
}

fn result(entry: &IndexEntry) -> String {
    let findings = each(entry.finding_counts(), |c| format!(" <small>{c}</small>"));
    let (link, badge) = (entry.link("report.html"), badge(entry.walk.status));
    format!("<a class=\"plain\" href=\"{link}\">{badge}</a>{findings}")
}

/// The result in one character, since there are many dates.
fn mark(entry: &IndexEntry) -> String {
    let (status, findings) = (entry.walk.status, entry.finding_counts());
    let (tone, sign) = match (status, &findings) {
        (Status::Passed, Some(_)) => ("warning".into(), '✓'),
        (Status::Passed, None) => (status.to_string(), '✓'),
        (Status::Failed, _) => (status.to_string(), '✕'),
        (Status::Skipped, _) => (status.to_string(), '–'),
        (Status::Error | Status::Interrupted, _) => (status.to_string(), '!'),
    };
    let label = format!("{status}{}", each(findings, |counts| format!(", {counts}")));
    format!(
        "<a class=\"mark {tone}\" href=\"{}\" title=\"{label}\" aria-label=\"{label}\">{sign}</a>",
        entry.link("report.html")
    )
}

fn every_walk(index: &Index) -> String {
    let rows = index.all.iter().map(|entry| {
        let started = entry.walk.started;
        vec![
            format!("{} {}", date(started), clock(started)),
            escape(&entry.scenario()),
            escape(entry.version()),
            result(entry),
            duration(entry.walk.seconds),
        ]
    });
    let head = ["Started", "Scenario", "Kubernetes", "Result", "Time"];
    let list = table("", &head, rows);
    match index.all.len() {
        ..=12 => list,
        count => fold("", &format!("All {count}, the newest first"), &list, false),
    }
}
