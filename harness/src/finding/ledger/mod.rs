//! The findings of one walk: raised, expected, resolved.

pub mod accepting;
pub mod failing;
mod fresh;
pub mod mending;
mod raising;
pub mod situation;
pub mod tracked;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::rule::Resolution;
use super::rules::runtime::step_refused;
use super::{Diagnosis, Facts, REFUSALS, RULES, Rule, SimulatedHook};
use crate::kube::{Id, IdPattern};
use crate::manifest::{Declared, Installation};
use crate::record::{Acceptance, Event, Finding, Operation, RuleId, Severity};
use failing::failing;
use mending::{Mending, fold_repeated_notes};
use situation::Situations;
use tracked::{Source, TrackedFinding};

#[derive(Clone, Default)]
pub struct Findings {
    raised: Vec<TrackedFinding>,
    /// The rules that some step could have raised.
    tried: BTreeSet<&'static str>,
    /// The hooks that were only simulated since their release was last installed, each with its version.
    simulated: Vec<(Arc<Declared>, SimulatedHook)>,
    /// The version that a step last acted on.
    versions: BTreeMap<Installation, Arc<Declared>>,
    last_version: Option<Arc<Declared>>,
    mending: Mending,
    situations: Situations,
    step_number: usize,
    lacks_audit_log: bool,
}

impl Findings {
    /// Call it before a step. One on several packages is then reviewed once for each.
    pub fn begin_step(&mut self) {
        self.step_number += 1;
    }

    /// Resolves what the step fixed, and raises what it shows.
    pub fn review(&mut self, step: &str, facts: &Facts, diagnosis: &Diagnosis) -> Vec<Event> {
        let package = facts.package.map(|step| &step.declared);
        if let Some(package) = package {
            self.record_version(package);
            self.record_simulated_hooks(package, facts);
        }
        self.lacks_audit_log = facts.requests.is_none();
        let mut events = if facts.is_trial {
            Vec::new()
        } else {
            self.recheck(facts)
        };
        let rollback = facts
            .package
            .filter(|it| it.operation == Operation::Rollback);
        let source = Source {
            step: step.to_owned(),
            step_number: self.step_number,
            rolled_back: rollback.and_then(|it| it.previous.clone()),
            situation: self.situations.enter(facts),
            installation: package.map(|package| package.installation.clone()),
            operation: facts.package.map(|step| step.operation),
            version: self.last_version.clone(),
            is_a_failed_delete: facts.is_a_failed_delete(),
            names_release: false,
        };
        // A prerequisite is not under test, so all that matters of it is why it fails.
        let is_prerequisite = package.is_some_and(|it| it.is_prerequisite);
        let mut tried = BTreeSet::new();
        // A failure that is the cluster's says nothing of the package, and nor does what follows from it.
        let is_limited = !diagnosis.lacks.is_empty();
        let is_on_failures = |rule: &Rule| {
            REFUSALS.contains(&rule.id) || rule.follows_from.contains(&step_refused::RULE.id)
        };
        for rule in RULES
            .iter()
            .filter(|it| !is_prerequisite || it.id == step_refused::RULE.id)
            .filter(|it| !(is_limited && is_on_failures(it)))
        {
            let drafts = rule.judge_step(facts);
            tried.extend(drafts.is_some().then_some(rule.id));
            for draft in drafts.into_iter().flatten() {
                let source = Source {
                    names_release: facts.is_on_a_stack
                        && draft.subjects.iter().any(|id| facts.owns(id)),
                    ..source.clone()
                };
                events.extend(self.raise(rule, draft, source));
            }
        }
        self.tried.extend(&tried);
        if let Some((step, situation)) = facts.package.filter(|it| it.is_done).zip(source.situation)
        {
            self.mending.record(&step.declared, situation, tried);
        }
        events
    }

    /// At the end of the walk.
    pub fn conclude(&mut self) -> Vec<Event> {
        let events = self.mending.conclude(&mut self.raised);
        [events, fold_repeated_notes(&mut self.raised)].concat()
    }

    /// Call it after [`Self::conclude`], which links more findings to their causes.
    pub fn accept(&mut self, entries: &[Acceptance]) -> Vec<Event> {
        accepting::accept(&mut self.raised, entries)
    }

    /// Whether the entries cover the finding that says why the last step failed.
    pub fn accepts_last_failure(&self, entries: &[Acceptance]) -> bool {
        let mut raised = self.raised.clone();
        accepting::accept(&mut raised, entries);
        raised.retain(|it| it.source.step_number == self.step_number && it.is_refusal());
        !raised.is_empty() && raised.iter().all(TrackedFinding::is_accepted)
    }

    /// What the last step raised fails nothing, since the step showed nothing of the later version.
    pub fn excuse_last_step(&mut self) {
        let raised = self.raised.iter_mut();
        raised.for_each(|it| it.is_excused |= it.source.step_number == self.step_number);
    }

    /// A fault of one version says nothing of the next, so that may raise it again.
    fn record_version(&mut self, package: &Arc<Declared>) {
        let installation = &package.installation;
        self.last_version = Some(package.clone());
        let last = self.versions.insert(installation.clone(), package.clone());
        if last.is_none_or(|last| last.is_same_version(package)) {
            return;
        }
        for tracked in &mut self.raised {
            let Source {
                installation: raised_for,
                version,
                ..
            } = &tracked.source;
            if raised_for.as_ref().is_none_or(|it| it == installation)
                && !tracked.rule.spans_versions
            {
                tracked.is_superseded = version
                    .as_ref()
                    .is_none_or(|it| !it.is_same_version(package));
            }
        }
    }

    fn record_simulated_hooks(&mut self, package: &Arc<Declared>, facts: &Facts) {
        if facts.completed(Operation::Install).is_some() {
            self.simulated
                .retain(|(other, _)| other.installation != package.installation);
        }
        let hooks = facts.simulated_hooks().into_iter();
        self.simulated
            .extend(hooks.map(|hook| (package.clone(), hook)));
    }

    fn recheck(&mut self, facts: &Facts) -> Vec<Event> {
        let deleted = facts.completed(Operation::Delete);
        let deleted = deleted.map(|package| &package.installation);
        let mut events = Vec::new();
        for open in self.raised.iter_mut().filter(|tracked| tracked.is_open()) {
            if open.source.is_a_failed_delete && open.source.installation.as_ref() == deleted {
                // Whatever this delete leaves is raised anew, with the rule's own advice.
                events.push(open.resolve());
            } else if let Resolution::Step { recheck, .. } = open.rule.resolution {
                events.extend(open.update(recheck(facts, &open.draft)));
            }
        }
        events
    }

    pub fn open(&self) -> Vec<&Finding> {
        let open = self.raised.iter().filter(|tracked| tracked.is_open());
        open.map(|tracked| &tracked.finding).collect()
    }

    pub fn was_tried(&self, rule: &RuleId) -> bool {
        self.tried.contains(rule.as_str())
    }

    /// Whether the last step could not be judged by the rule, for want of the audit log.
    pub fn is_unknown(&self, rule: &RuleId) -> bool {
        self.lacks_audit_log
            && RULES
                .iter()
                .any(|it| it.needs_audit_log && it.id == rule.as_str())
    }

    /// Lets those subjects of the rule's open findings pass. With no pattern, that is all of them.
    pub fn expect(&mut self, rule: &RuleId, subjects: &[IdPattern]) -> Vec<Event> {
        let is_named =
            |id: &Id| subjects.is_empty() || IdPattern::any_matches(subjects, id.as_str());
        let of_rule = self.raised.iter_mut().filter(|t| t.finding.rule == *rule);
        of_rule.filter_map(|t| t.expect(is_named)).collect()
    }

    /// The rules whose findings would fail the walk, unless a hook that was only simulated prevents them.
    pub fn hanging_on_hooks(&self, least: Severity) -> BTreeSet<&'static str> {
        let hangs = |it: &&TrackedFinding| {
            it.lowered_from >= Some(least) && !it.is_excused && it.unexcused().next().is_some()
        };
        self.raised
            .iter()
            .filter(hangs)
            .map(|it| it.rule.id)
            .collect()
    }

    /// Names each finding that fails a walk under `--fail-on`.
    pub fn failing(&self, least: Severity) -> Vec<String> {
        failing(&self.raised, least)
    }
}
