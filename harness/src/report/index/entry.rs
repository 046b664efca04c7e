//! One walk, as the index shows it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::record::{Finding, Severity, Status};
use crate::report::document::outline::Format;
use crate::report::walk::Walk;

/// With all but these encoded, a link needs no escaping in Markdown and cannot name a scheme.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_');

pub struct IndexEntry<'a> {
    pub walk: &'a Walk,
    /// Relative to the index, with `/`.
    pub folder: String,
}

impl IndexEntry<'_> {
    /// The scenario with its matrix values and simulated nodes, but not its version.
    pub(super) fn scenario(&self) -> String {
        let info = &self.walk.info;
        let axes = info.matrix.iter().filter(|(key, _)| *key != "kubernetes");
        let mut traits: Vec<_> = axes.map(|(key, value)| format!("{key} {value}")).collect();
        traits.extend((!self.walk.runs_containers()).then(|| "simulated nodes".into()));
        match traits.is_empty() {
            true => info.scenario.clone(),
            false => format!("{} ({})", info.scenario, traits.join(", ")),
        }
    }

    pub(super) fn version(&self) -> String {
        let asked = self.walk.info.matrix.get("kubernetes");
        let asked = asked.map(|version| version.trim_start_matches('v'));
        (self.walk.kubernetes().or(asked).unwrap_or("no cluster")).into()
    }

    pub(super) fn label(&self) -> String {
        format!("{}, {}", self.scenario(), self.version())
    }

    /// Open, above a note, and not accepted.
    pub(super) fn findings(&self) -> Vec<&Finding> {
        let open = self.walk.open_findings_worst_first().into_iter();
        let unaccepted = open.filter(|it| !it.is_accepted()).map(|it| &it.finding);
        Vec::from_iter(unaccepted.filter(|it| it.severity > Severity::Note))
    }

    /// Lower is worse.
    pub(super) fn urgency(&self) -> u8 {
        let worst = self.findings().first().map(|finding| finding.severity);
        match self.walk.end.status {
            Status::Failed => 0,
            Status::Error => 1,
            Status::Interrupted | Status::Unknown => 2,
            _ if worst == Some(Severity::Error) => 3,
            _ if worst == Some(Severity::Warning) => 4,
            Status::Skipped => 5,
            Status::Passed => 6,
        }
    }

    /// The relative address of the walk's report.
    pub(super) fn address(&self, format: Format) -> String {
        let file = format.pick("report.md", "report.html");
        let path = format!("{}/{file}", self.folder);
        utf8_percent_encode(path.trim_start_matches('/'), ENCODED).to_string()
    }
}
