//! One finding that was raised, with what the walk knows of it beyond the record.

use std::sync::Arc;

use super::situation::Situation;
use crate::finding::draft::Draft;
use crate::finding::rule::{Judge, Rule};
use crate::finding::rules::REFUSALS;
use crate::finding::violation::Text;
use crate::kube::HookPhase;
use crate::manifest::{Declared, Installation};
use crate::record::{Event, FindingState, Operation, Scope, Severity, StepId};
use crate::wording::counted;

/// The step that raises a finding.
#[derive(Clone, Default)]
pub struct Source {
    pub step: StepId,
    pub installation: Option<Installation>,
    pub operation: Option<Operation>,
    /// The step's package, or for a step of the user's the one that was last acted on.
    pub version: Option<Arc<Declared>>,
    /// For a rollback, the version that it leaves.
    pub rolled_back: Option<Arc<Declared>>,
    pub situation: Option<Situation>,
    pub is_a_failed_delete: bool,
    /// The step's name does not say which release the finding is about, so its message must.
    pub names_release: bool,
}

impl Source {
    pub fn scope(&self, rule: &Rule) -> Scope {
        let version = self.rolled_back.as_ref().or(self.version.as_ref());
        let is_refusal = REFUSALS.contains(&rule.id);
        let is = |operation| self.operation == Some(operation);
        let is_of_a_pair = is(Operation::Upgrade) || is(Operation::Rollback);
        let is_deploy = self.operation.is_some_and(Operation::applies_a_render);
        Scope {
            package: version.map(|it| it.name.clone()),
            version: version.and_then(|it| it.version.clone()),
            action: self.operation,
            is_of_one_version: is_refusal
                || version.is_some_and(|it| it.is_previous)
                || is_of_a_pair && !matches!(rule.judge, Judge::Manifests(_)),
            fails_to_render: is_refusal
                && is_deploy
                && version.is_some_and(|it| it.fails_to_render),
        }
    }
}

/// What a finding says after the rule's own message.
#[derive(Clone, PartialEq)]
pub enum Caveat {
    Release(String),
    FailedDelete,
    SimulatedHook(HookPhase),
}

pub fn with_caveats(message: String, caveats: &[Caveat]) -> String {
    caveats.iter().fold(message, |text, caveat| match caveat {
        Caveat::Release(name) => format!("{text} This concerns the release {name}."),
        Caveat::FailedDelete => format!("{text} The delete did not run to its end."),
        Caveat::SimulatedHook(phase) => format!(
            "{text} The {phase} hook was only simulated, and might have prevented this; walk it \
             on kind to know."
        ),
    })
}

#[derive(Clone)]
pub struct TrackedFinding {
    pub rule: &'static Rule,
    /// As the rule last drafted it.
    pub draft: Draft,
    pub source: Source,
    /// Only the finding's events change it, so that a report sees the same.
    pub state: FindingState,
    pub caveats: Vec<Caveat>,
    /// The last step on its package acted on another version.
    pub is_superseded: bool,
    /// It is a `previous` package's, and counts against no later version.
    pub is_excused: bool,
    /// Its severity, unless a hook that was only simulated prevents it.
    pub full_severity: Severity,
}

impl TrackedFinding {
    pub fn number(&self) -> usize {
        self.state.finding.number
    }

    pub fn severity(&self) -> Severity {
        self.state.finding.severity
    }

    pub fn is_of_options(&self) -> bool {
        self.state.finding.is_of_options()
    }

    /// It says why its step failed.
    pub fn is_refusal(&self) -> bool {
        REFUSALS.contains(&self.rule.id)
    }

    pub fn follow_from(&mut self, cause: usize) -> Event {
        let number = self.number();
        self.state.apply(Event::FindingExplained { number, cause })
    }

    pub fn resolve(&mut self) -> Event {
        let number = self.number();
        self.state.apply(Event::FindingResolved { number })
    }

    /// Resolves the subjects that `remaining` no longer has.
    pub fn update(&mut self, remaining: Draft) -> Option<Event> {
        let count = remaining.subjects.len();
        (count != self.state.finding.subjects.len()).then_some(())?;
        if count == 0 {
            return Some(self.resolve());
        }
        let resolved = counted(self.state.as_raised.subjects.len() - count, "other subject");
        let Text { message, evidence } = remaining.text();
        let message = with_caveats(message, &self.caveats);
        self.draft = remaining;
        Some(self.state.apply(Event::FindingPartlyResolved {
            number: self.number(),
            subjects: self.draft.subjects.clone(),
            message: format!("{message} Later steps resolved {resolved}."),
            evidence,
        }))
    }
}
