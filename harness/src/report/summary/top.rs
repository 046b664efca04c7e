//! What is read first, in a report, in the index and on the terminal: after the verdict, why the
//! walk did not pass, and each finding above a note.

use std::cmp::Reverse;

use indexmap::IndexSet;

use crate::record::{Finding, FindingState, Place, Severity, Standing, Status};
use crate::report::text::one_line;
use crate::report::walk::{Step, Walk};
use crate::wording::in_backticks;

/// A finding in a line.
pub struct Headline<'a> {
    pub finding: &'a Finding,
    /// Unless it is plainly open.
    pub state: Option<Standing>,
    /// Its message, and the other rules that report the same cause.
    pub sentence: String,
    pub place: Option<&'a Place>,
    /// The template and the values that show it.
    pub circumstances: Option<String>,
}

impl Walk {
    /// The findings above a note: the open ones first, and the worst of those. The preexisting come last.
    pub fn headlines(&self) -> Vec<Headline<'_>> {
        let shown = self.findings_worst_first().into_iter();
        let shown = shown.filter(|it| it.finding.severity > Severity::Note);
        shown.map(|it| self.in_a_line(it)).collect()
    }

    fn in_a_line<'a>(&'a self, state: &'a FindingState) -> Headline<'a> {
        let finding = &state.finding;
        let is_another = |it: &&Finding| it.rule != finding.rule && it.severity > Severity::Note;
        let others = self.consequences(finding).filter(is_another);
        let others = IndexSet::<_>::from_iter(others.map(|it| &it.rule));
        let mut sentence = one_line(&finding.message);
        if !others.is_empty() {
            sentence += &format!(" It also shows as {}.", in_backticks(others, 9));
        }
        sentence.extend(state.acceptance().map(|it| format!(" {it}")));
        Headline {
            finding,
            state: Some(state.standing()).filter(|it| *it != Standing::Open),
            sentence,
            place: state.place.as_ref(),
            circumstances: state.circumstances(),
        }
    }

    /// For the likely findings that no step raised.
    pub fn unconfirmed(&self) -> Option<String> {
        let is_raised = |likely: &Finding| {
            let mut raised = self.findings.iter().map(|it| &it.finding);
            raised.any(|it| it.rule == likely.rule || it.scope.fails_to_render)
        };
        let likely = self.likely_findings.iter().filter(|it| !is_raised(it));
        let rules = IndexSet::<_>::from_iter(likely.map(|it| &it.rule));
        (!rules.is_empty()).then(|| {
            let rules = in_backticks(rules, 9);
            format!("No step confirmed {rules}, which the manifests alone had made likely.")
        })
    }

    pub fn findings_worst_first(&self) -> Vec<&FindingState> {
        let mut findings = Vec::from_iter(self.first_causes());
        findings.sort_by_key(|it| Reverse(it.finding.severity));
        findings.sort_by_key(|it| (!it.is_open(), it.standing() == Standing::Accepted));
        findings.sort_by_key(|it| it.finding.options.preexisting);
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
        let is_interrupted = self.end.status == Status::Interrupted;
        let unquoted = (steps.next()).filter(|it| is_interrupted || !it.quotes_its_checks());
        let checks = unquoted.map(Step::quote_checks).unwrap_or_default();
        let first = self.unexplained_problem().map(|it| format!("{it}{checks}"));
        let later = steps.filter(|it| self.refusal_of(it).is_none());
        let later =
            later.map(|it| format!("In the step {:?}: {}", it.info.name, it.whole_problem()));
        first.into_iter().chain(later).collect()
    }
}
