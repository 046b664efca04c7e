//! The index over many walks: scenarios against Kubernetes versions and dates.

mod html;
mod markdown;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use html::index_html;
pub use markdown::index_markdown;

use super::Walk;
use super::text::{capitalized, cut_line, date, headline, number, spelled};
use crate::model::{Finding, Severity, Status, counted, listed};

/// The newest dates get a column each; older walks are only listed.
const DATES_SHOWN: usize = 14;

pub struct IndexEntry<'a> {
    pub walk: &'a Walk,
    /// Relative to the index, with `/`.
    pub folder: String,
}

type Listed<'a> = &'a IndexEntry<'a>;

struct Index<'a> {
    /// The newest first.
    all: Vec<Listed<'a>>,
    /// The newest walk of each scenario at each version, the worst first.
    latest: Vec<Listed<'a>>,
}

struct Grid<'a> {
    columns: Vec<String>,
    rows: Vec<(String, Vec<Option<Listed<'a>>>)>,
}

impl<'a> Index<'a> {
    fn of(entries: &'a [IndexEntry<'a>]) -> Self {
        let mut all: Vec<_> = entries.iter().collect();
        all.sort_by_key(|entry| (Reverse(entry.walk.started), &entry.folder));
        let (mut places, mut names) = (BTreeSet::new(), BTreeSet::new());
        let mut latest = all.clone();
        latest.retain(|entry| {
            let newest_of_name = names.insert((&entry.walk.info.name, &entry.walk.info.title));
            // A walk that got no cluster has no version, so any later run of it replaces it.
            let replaced = !newest_of_name && entry.walk.clusters.is_empty();
            !replaced && places.insert((entry.key(), entry.version()))
        });
        latest.sort_by_cached_key(|e| (e.urgency(), e.key(), version_order(e.version())));
        Self { all, latest }
    }

    /// `Five of six walks passed`.
    fn headline(&self) -> String {
        let (total, passed) = (self.latest.len(), self.count(Status::Passed));
        match total {
            0 => "No walks".into(),
            1 if passed == 1 => "The walk passed".into(),
            1 => "The walk did not pass".into(),
            2 if passed == 2 => "Both walks passed".into(),
            _ if passed == total => format!("All {} walks passed", number(total)),
            _ if passed == 0 => format!("None of {} walks passed", number(total)),
            _ => capitalized(&format!(
                "{} of {} walks passed",
                number(passed),
                number(total)
            )),
        }
    }

    fn summary(&self) -> String {
        let (Some(newest), Some(oldest)) = (self.all.first(), self.all.last()) else {
            return "There is no record here yet.".into();
        };
        let fates = [
            (Status::Failed, "failed"),
            (Status::Error, "ended in an error"),
            (Status::Interrupted, "got interrupted"),
            (Status::Skipped, "got skipped"),
        ];
        let fates = fates.map(|(status, words)| (self.count(status), words));
        let fates = fates.iter().filter(|(count, _)| *count > 0);
        let fates: Vec<_> = fates
            .map(|(n, words)| format!("{} {words}", number(*n)))
            .collect();
        let mut sentences = Vec::new();
        if !fates.is_empty() {
            sentences.push(listed(fates, 4));
        }
        let findings = self.latest.iter().map(|entry| entry.findings().len()).sum();
        let verb = if findings == 1 { "is" } else { "are" };
        sentences.push(format!(
            "{} above a note {verb} open",
            spelled(findings, "finding")
        ));
        let (from, to) = (date(oldest.walk.started), date(newest.walk.started));
        let when = if from == to {
            format!("on {to}")
        } else {
            format!("from {from} to {to}")
        };
        sentences.push(match self.all.len() {
            all if all == self.latest.len() => format!("walked {when}"),
            all => format!(
                "this counts the latest walk of each scenario at each version, out of {} {when}",
                spelled(all, "walk")
            ),
        });
        let sentences: Vec<_> = sentences.iter().map(|s| capitalized(s) + ".").collect();
        sentences.join(" ")
    }

    fn count(&self, status: Status) -> usize {
        let latest = self.latest.iter();
        latest.filter(|entry| entry.walk.status == status).count()
    }

    fn needing_a_look(&self) -> Vec<Listed<'a>> {
        let needs = |e: &Listed| e.walk.status != Status::Passed || !e.findings().is_empty();
        self.latest.iter().copied().filter(needs).collect()
    }

    fn by_version(&self) -> Grid<'a> {
        let versions: BTreeSet<_> = self.latest.iter().map(|e| e.version()).collect();
        let mut versions: Vec<_> = versions.into_iter().map(str::to_owned).collect();
        versions.sort_by_cached_key(|version| version_order(version));
        let place = |entry: Listed| (entry.key(), entry.version().to_owned());
        Grid::of(&self.latest, versions, place)
    }

    /// `None` when all walks are of one day.
    fn by_date(&self) -> Option<Grid<'a>> {
        let mut dates: Vec<_> = self.all.iter().map(|e| date(e.walk.started)).collect();
        dates.dedup();
        dates.truncate(DATES_SHOWN);
        dates.reverse();
        let place = |e: Listed| ((e.label(), e.key().1), date(e.walk.started));
        (dates.len() > 1).then(|| Grid::of(&self.all, dates, place))
    }
}

impl<'a> Grid<'a> {
    /// The first entry for a cell takes it. Rows with the worst last result come first.
    fn of(
        entries: &[Listed<'a>],
        columns: Vec<String>,
        place: impl Fn(Listed<'a>) -> ((String, String), String),
    ) -> Self {
        let positions: HashMap<_, _> = columns.iter().zip(0..).collect();
        let mut rows = BTreeMap::new();
        for entry in entries {
            let (row, column) = place(entry);
            if let Some(position) = positions.get(&column) {
                let empty = || (entry.urgency(), vec![None; columns.len()]);
                rows.entry(row).or_insert_with(empty).1[*position].get_or_insert(*entry);
            }
        }
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_by_key(|(_, (urgency, _))| *urgency);
        let rows = rows
            .into_iter()
            .map(|((name, _), (_, cells))| (name, cells));
        let rows = rows.collect();
        Self { columns, rows }
    }
}

impl IndexEntry<'_> {
    /// The scenario with all that sets this walk apart, but for its version.
    fn scenario(&self) -> String {
        let info = &self.walk.info;
        let axes = info.matrix.iter().filter(|(key, _)| *key != "kubernetes");
        let mut traits: Vec<_> = axes.map(|(key, value)| format!("{key} {value}")).collect();
        if self.walk.is_simulated() {
            traits.push("simulated nodes".into());
        }
        match traits.is_empty() {
            true => info.scenario.clone(),
            false => format!("{} ({})", info.scenario, traits.join(", ")),
        }
    }

    /// The title keeps apart files of one name in different folders.
    fn key(&self) -> (String, String) {
        (self.scenario(), self.walk.info.title.clone())
    }

    fn version(&self) -> &str {
        let asked = self.walk.info.matrix.get("kubernetes");
        let asked = asked.map(|version| version.trim_start_matches('v'));
        self.walk.kubernetes().or(asked).unwrap_or("no cluster")
    }

    fn label(&self) -> String {
        format!("{}, {}", self.scenario(), self.version())
    }

    /// Open, and above a note.
    fn findings(&self) -> Vec<&Finding> {
        let mut findings = self.walk.open_findings();
        findings.retain(|finding| finding.severity > Severity::Note);
        findings.sort_by_key(|finding| Reverse(finding.severity));
        findings
    }

    /// `1 error and 2 warnings`.
    fn finding_counts(&self) -> Option<String> {
        let counts = [Severity::Error, Severity::Warning].map(|s| (self.walk.open_count(s), s));
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(n, s)| counted(*n, &s.to_string())).collect();
        (!counts.is_empty()).then(|| listed(counts, 2))
    }

    /// Why it did not pass, in a line.
    fn problem(&self) -> Option<String> {
        let step = self.walk.failed_step();
        let of_step = step.and_then(|step| Some((&step.info.name, step.problem.as_deref()?)));
        Some(cut_line(&match of_step {
            Some((name, problem)) => format!("In “{name}”: {}", headline(problem).0),
            None => headline(self.walk.problem()?).0.to_owned(),
        }))
    }

    /// Lower is worse.
    fn urgency(&self) -> u8 {
        match self.walk.status {
            Status::Failed => 0,
            Status::Error => 1,
            Status::Interrupted => 2,
            _ if self.walk.open_count(Severity::Error) > 0 => 3,
            _ if self.walk.open_count(Severity::Warning) > 0 => 4,
            Status::Skipped => 5,
            Status::Passed => 6,
        }
    }

    /// A relative address that needs no escaping in Markdown or HTML.
    fn link(&self, file: &str) -> String {
        let encode = |byte: u8| match byte {
            b'/' | b'-' | b'.' | b'_' => char::from(byte).to_string(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        match self.folder.trim_matches('/') {
            "" => file.to_owned(),
            folder => format!("{}/{file}", folder.bytes().map(encode).collect::<String>()),
        }
    }
}

/// 1.9 before 1.10, and what is no version last.
fn version_order(version: &str) -> Vec<u64> {
    let parts = version.split('.');
    parts.map(|part| part.parse().unwrap_or(u64::MAX)).collect()
}
