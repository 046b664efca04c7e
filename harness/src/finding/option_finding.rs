//! A fault that shows with certain values, and how to see it again.

use serde_json::{Map, Value};

use super::{Draft, Rule};
use crate::record::masking::{Redactor, Secrets};
use crate::record::{Finding, Operation, OptionDetails, Place, Scope, Severity};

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
    /// Its age does not count, as when its rule has compared the two versions and weighed the change itself.
    pub has_own_severity: bool,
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
            _ if self.has_own_severity => own,
            (_, Age::New) => Severity::Error,
            (_, Age::Unknown | Age::Preexisting) => Severity::Warning,
        }
    }

    /// It has no number and no step yet.
    pub fn worded(&self, chart: &str, version: Option<&str>) -> Finding {
        let (rule, draft) = (self.rule, &self.draft);
        let text = draft.text();
        let template = self.template.as_ref().map(|it| Place {
            file: it.file.to_string(),
            line: it.line,
        });
        masked_by_key(Finding {
            number: 0,
            rule: rule.id.into(),
            severity: self.severity(),
            step: String::new(),
            subjects: draft.subjects.clone(),
            message: text.message,
            evidence: text.evidence,
            advice: draft.case.map_or(rule.advice, |it| it.advice).to_owned(),
            scope: Scope {
                package: Some(chart.into()),
                version: version.map(Into::into),
                action: Some(Operation::Explore),
                is_of_one_version: self.age == Age::New,
                fails_to_render: false,
            },
            scenario: None,
            options: OptionDetails {
                values: self.values.clone(),
                command: self.command.clone(),
                template,
                preexisting: self.age == Age::Preexisting,
            },
        })
    }
}

/// The record does not learn these secrets. They are made up, and the same word may be a name in other findings.
fn masked_by_key(mut finding: Finding) -> Finding {
    let (mut secrets, options) = (Secrets::default(), &mut finding.options);
    secrets.search_fields(&options.values);
    if secrets.values.is_empty() {
        return finding;
    }
    let mut redactor = Redactor::knowing(&secrets);
    for (key, value) in &mut options.values {
        redactor.mask_values(key, value);
    }
    let texts = (finding.evidence.iter_mut()).chain([&mut finding.message]);
    for text in texts.chain(&mut options.command) {
        *text = redactor.mask(text);
    }
    finding
}
