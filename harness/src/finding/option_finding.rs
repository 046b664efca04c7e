//! A fault that shows with certain values, and how to see it again.

use serde_json::{Map, Value};

use super::{Draft, Rule};
use crate::record::Severity;

#[derive(Clone)]
pub struct OptionFinding {
    pub rule: &'static Rule,
    pub draft: Draft,
    /// The least that show it, on top of the package's own. Not masked.
    pub values: Map<String, Value>,
    /// Shell text that shows it.
    pub command: Option<String>,
    pub template: Option<TemplateLine>,
    pub age: Age,
    /// Its rule has compared the two versions, and so has weighed the change itself.
    pub is_of_a_change: bool,
    /// The package's own values show it, with nothing added.
    pub is_of_own_values: bool,
}

/// A place in a chart's file. `file` is Helm's name for it, which starts with the chart's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TemplateLine {
    pub file: std::sync::Arc<str>,
    pub line: usize,
}

/// Whether the old version has the fault too, with the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Age {
    New,
    /// There is no old version to ask.
    Unknown,
    Preexisting,
}

impl OptionFinding {
    /// A change is judged on what it did.
    pub fn severity(&self) -> Severity {
        let own = self.draft.case.map_or(self.rule.severity, |it| it.severity);
        match (own, self.age) {
            (Severity::Note, _) => Severity::Note,
            _ if self.is_of_a_change => own,
            (_, Age::New) => Severity::Error,
            (_, Age::Unknown | Age::Preexisting) => Severity::Warning,
        }
    }
}
