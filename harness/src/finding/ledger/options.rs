//! Raises what an exploration of a chart's options found.
//!
//! Those faults show with other values than the steps', so no step repeats, resolves or mends them.

use super::findings::Findings;
use super::tracked::{Source, TrackedFinding};
use crate::finding::{Judge, OptionFinding, RULES};
use crate::record::{Event, Finding, FindingState, Operation, Place};

const BREAKS_RENDER: &str = "option-breaks-render";

/// What an exploration found in one chart.
#[derive(Clone, Default)]
pub struct ExploredChart {
    /// The package's key.
    pub key: String,
    /// The chart's name.
    pub name: String,
    pub version: Option<String>,
    /// If it does not, no option was tried.
    pub renders: bool,
    /// Each with its place in the working tree.
    pub findings: Vec<(OptionFinding, Option<Place>)>,
}

impl Findings {
    pub fn review_options(&mut self, chart: &ExploredChart) -> Vec<Event> {
        let rules = RULES.iter().filter(|it| matches!(it.judge, Judge::Options));
        (self.tried).extend(rules.filter(|_| chart.renders).map(|it| it.id));
        let mut events = Vec::new();
        for (found, place) in &chart.findings {
            if found.draft.subjects.is_empty() {
                continue;
            }
            let finding = Finding {
                number: self.raised.len() + 1,
                step: self.step.name.clone(),
                ..found.worded(&chart.name, chart.version.as_deref())
            };
            let (number, mut state) = (finding.number, FindingState::new(finding.clone()));
            events.push(Event::Finding(finding));
            let located = (place.clone()).map(|place| Event::FindingLocated { number, place });
            events.extend(located.map(|it| state.apply(it)));
            if found.rule.id == BREAKS_RENDER && found.is_of_own_values {
                self.broken_renders.insert(chart.key.clone(), number);
            }
            self.raised.push(TrackedFinding {
                rule: found.rule,
                draft: found.draft.clone(),
                source: Source {
                    step: self.step.id,
                    operation: Some(Operation::Explore),
                    ..Source::default()
                },
                state,
                caveats: Vec::new(),
                is_superseded: false,
                is_excused: false,
                full_severity: found.severity(),
            });
        }
        events
    }

    /// For a step that fails since its chart does not render, the finding that names the value at fault.
    pub(super) fn option_behind(&self, refusal: &TrackedFinding) -> Option<usize> {
        let version = refusal.source.version.as_ref()?;
        let has_own_values = version.values.is_empty() && version.helm_args.is_empty();
        (refusal.state.finding.scope.fails_to_render && has_own_values).then_some(())?;
        self.broken_renders.get(&version.package).copied()
    }

    /// Puts what an exploration foresaw, with the package's own values, under the finding that it came true as.
    pub(super) fn fold_foreseen(&mut self, new: &TrackedFinding) -> Vec<Event> {
        let (rule, scope) = (
            new.draft.case.and_then(|it| it.foreseen_by),
            &new.state.finding.scope,
        );
        let foreseen = self.raised.iter_mut().filter(|it| {
            let finding = &it.state.finding;
            rule == Some(it.rule.id)
                && it.state.cause.is_none()
                && finding.options.values.is_empty()
                && finding.scope.package == scope.package
                && finding
                    .subjects
                    .iter()
                    .any(|id| new.draft.subjects.contains(id))
        });
        foreseen.map(|it| it.follow_from(new.number())).collect()
    }
}
