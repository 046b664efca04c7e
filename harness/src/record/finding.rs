//! Faults that kindwalk finds with no check written.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wildmatch::WildMatch;

use super::Operation;
use crate::kube::{Id, IdPattern};

/// A rule's name. It is stored as text, so that an older kindwalk can show a newer rule.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RuleId(String);

impl RuleId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<&str> for RuleId {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// From 1, in the order raised.
    pub number: usize,
    pub rule: RuleId,
    /// That of the rule or of one of its cases, or `note` if a simulated hook might have prevented it.
    pub severity: Severity,
    /// The name of the step that raised it.
    pub step: String,
    pub subjects: Vec<Id>,
    /// One or two whole sentences.
    pub message: String,
    /// One line per piece of evidence.
    pub evidence: Vec<String>,
    /// What to do, in whole sentences.
    pub advice: String,
    #[serde(default)]
    pub scope: Scope,
    /// For a fault of an operator, the text of a scenario that shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<String>,
    #[serde(flatten)]
    pub options: OptionDetails,
}

impl Finding {
    /// Where its `scenario` is written, beside the report.
    pub fn scenario_file(&self) -> String {
        format!("finding-{}.yaml", self.number)
    }

    /// Whether an exploration of a chart's options raised it.
    pub fn is_of_options(&self) -> bool {
        self.scope.action == Some(Operation::Explore)
    }
}

/// What only the findings of an exploration have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OptionDetails {
    /// The least that show the fault, on top of the package's own.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub values: Map<String, Value>,
    /// Shell text that shows it, from the folder in which kindwalk ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// By Helm's name for the file, which a chart from a server has too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<Place>,
    /// The old version has the fault too, with the same values.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub preexisting: bool,
}

/// Where a finding was seen, as `accept` entries name that.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scope {
    /// The chart's name, or else the release's.
    pub package: Option<String>,
    /// For a rollback, the version that it leaves.
    pub version: Option<String>,
    pub action: Option<Operation>,
    /// It says nothing of the next release, as with a fault of one upgrade.
    pub is_of_one_version: bool,
    /// A step failed since the chart does not render, which no entry covers.
    pub fails_to_render: bool,
}

/// A line of one of the user's files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

/// A finding that the user knows of, and that fails nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Acceptance {
    pub rule: RuleId,
    /// A name, in which `*` matches anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub action: Option<Operation>,
    /// With no pattern, it covers every subject.
    pub subjects: Vec<IdPattern>,
    pub reason: String,
}

impl Acceptance {
    pub fn covers(&self, finding: &Finding, subject: &Id) -> bool {
        let scope = &finding.scope;
        let package = scope.package.as_deref().unwrap_or_default();
        let version = scope.version.as_deref().map(without_v);
        self.rule == finding.rule
            && !scope.fails_to_render
            && (self.package.iter()).all(|it| WildMatch::new(it).matches(package))
            && self.version.iter().all(|it| Some(without_v(it)) == version)
            && self.action.is_none_or(|it| Some(it) == scope.action)
            && (self.subjects.is_empty()
                || IdPattern::any_matches(&self.subjects, subject.as_str()))
    }
}

fn without_v(version: &str) -> &str {
    version.trim_start_matches('v')
}
