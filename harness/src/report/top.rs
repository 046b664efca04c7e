//! What is read first, in a report, in the index and on the terminal: after the verdict, why the
//! walk did not pass, and each finding above a note.

use std::cmp::Reverse;

use indexmap::IndexSet;

use super::text::one_line;
use super::walk::{Step, TrackedFinding, Walk};
use crate::finding::REFUSALS;
use crate::record::{Finding, Place, Severity, Status};
use crate::wording::listed;

/// A finding in a line.
pub struct Headline<'a> {
    pub finding: &'a Finding,
    /// `resolved`, `accepted` or `expected`, if it is any of them.
    pub state: Option<&'static str>,
    /// Its message, and the other rules that report the same cause.
    pub sentence: String,
    pub place: Option<&'a Place>,
}

impl Walk {
    /// The findings above a note: the open ones first, and the worst of those.
    pub fn headlines(&self) -> Vec<Headline<'_>> {
        let shown = self.findings_worst_first().into_iter();
        let shown = shown.filter(|it| it.finding.severity > Severity::Note);
        shown.map(|it| self.in_a_line(it)).collect()
    }

    fn in_a_line<'a>(&'a self, tracked: &'a TrackedFinding) -> Headline<'a> {
        let finding = &tracked.finding;
        let others = self.consequences(finding).map(|it| &it.finding);
        let others = others.filter(|it| it.rule != finding.rule && it.severity > Severity::Note);
        let others = IndexSet::<_>::from_iter(others.map(|it| format!("`{}`", it.rule)));
        let mut sentence = one_line(&finding.message);
        if !others.is_empty() {
            sentence += &format!(" It also shows as {}.", listed(others, 9));
        }
        sentence.extend(tracked.acceptance().map(|it| format!(" {it}")));
        let state = match tracked.is_open() {
            true if tracked.is_accepted() => Some("accepted"),
            true => self.expects(finding).then_some("expected"),
            false => Some("resolved"),
        };
        Headline {
            finding,
            state,
            sentence,
            place: tracked.place.as_ref(),
        }
    }

    pub(super) fn findings_worst_first(&self) -> Vec<&TrackedFinding> {
        let mut findings = Vec::from_iter(self.first_causes());
        findings.sort_by_key(|it| {
            (
                !it.is_open(),
                it.is_accepted(),
                Reverse(it.finding.severity),
            )
        });
        findings
    }

    /// Why the walk did not pass, unless the verdict, a finding or an untested step says so already.
    pub fn unexplained_problem(&self) -> Option<&str> {
        let (problem, step) = (self.end.problem.as_deref()?, self.failed_step());
        let has_refusal = step.and_then(|it| self.refusal_of(it)).is_some();
        let is_explained = match self.end.status {
            Status::Failed => has_refusal,
            Status::Unknown => has_refusal || step.is_none(),
            Status::Skipped => self.any_step_started(),
            _ => false,
        };
        (!is_explained).then_some(problem)
    }

    /// That, and the same for each later step that failed. Each has its own checks that did not hold.
    pub fn unexplained_problems(&self) -> Vec<String> {
        let mut steps = self.failed_steps();
        let first = steps.next();
        let first = self.unexplained_problem().map(|problem| match first {
            Some(step) => step.with_unmet_checks(problem),
            None => problem.to_owned(),
        });
        let later = steps
            .filter(|it| self.refusal_of(it).is_none())
            .map(|step| {
                let (name, problem) = (&step.info.name, step.end.problem());
                step.with_unmet_checks(&format!("In the step {name:?}: {problem}"))
            });
        first.into_iter().chain(later).collect()
    }

    /// The finding that names the cause of the step's failure.
    pub(super) fn refusal_of(&self, step: &Step) -> Option<&Finding> {
        let mut raised = self.raised_in(step).map(|it| &it.finding);
        raised.find(|it| REFUSALS.contains(&it.rule.as_str()) && it.severity > Severity::Note)
    }

    pub(super) fn raised_in(&self, step: &Step) -> impl Iterator<Item = &TrackedFinding> {
        let all = self.findings.iter();
        all.filter(|it| step.raised.contains(&it.finding.number))
    }
}
