//! The findings of one walk: raised, expected, resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::comparison::Ignored;
use super::draft::Draft;
use super::failing::failing;
use super::mending::{Mending, fold_repeated_notes, undecided};
use super::rule::{FAILED_DELETE_ADVICE, Resolution, Rule, SIMULATED_HOOK_ADVICE};
use super::rules::{REFUSALS, cannot_restart, step_refused};
use super::situation::Situations;
use super::tracked::{Source, TrackedFinding};
use super::{Facts, RULES, SimulatedHook, accepting};
use crate::model::{
    Acceptance, Aspect, Declared, Event, Finding, Id, IdPattern, Installation, Operation, RuleId,
    Severity,
};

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
    pub fn review(&mut self, step: &str, facts: &Facts) -> Vec<Event> {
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
        for rule in RULES
            .iter()
            .filter(|it| !is_prerequisite || it.id == step_refused::RULE.id)
        {
            let drafts = (rule.judge)(facts);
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

    /// The same for a comparison with a fresh install, whose own findings are `fresh`.
    pub fn review_comparison(
        &mut self,
        step: &str,
        installation: &Installation,
        fresh: &Self,
        ignored: &Ignored,
        difference: Option<Draft>,
    ) -> Vec<Event> {
        self.simulated.extend(fresh.simulated.iter().cloned());
        let source = Source {
            step: step.to_owned(),
            step_number: self.step_number,
            rolled_back: None,
            situation: None,
            installation: Some(installation.clone()),
            operation: Some(Operation::Upgrade),
            version: self.last_version.clone(),
            is_a_failed_delete: false,
            names_release: false,
        };
        let differing = difference.as_ref().map_or(&[][..], |draft| &draft.subjects);
        let mut events = Vec::new();
        for rule in RULES {
            let Resolution::Comparison { recheck, .. } = rule.resolution else {
                continue;
            };
            for open in self.raised.iter_mut().filter(|tracked| tracked.is_open()) {
                if open.rule.id == rule.id && open.source.installation == source.installation {
                    events.extend(open.update(recheck(differing, ignored, &open.draft)));
                }
            }
            self.tried.insert(rule.id);
            if let Some(draft) = difference.clone() {
                events.extend(self.raise(rule, draft, source.clone()));
            }
        }
        events
    }

    /// Raises here why the install on a comparison's cluster failed.
    pub fn adopt_refusals(&mut self, step: &str, fresh: &Self) -> Vec<Event> {
        self.adopt(step, fresh, TrackedFinding::is_refusal)
    }

    /// Whether the previous version has a fault that only a second apply after a fresh install could
    /// show to be mended.
    pub fn awaits_reapply(&self, installation: &Installation) -> bool {
        undecided(&self.raised, installation).any(|it| {
            it.finding.severity > Severity::Note && it.source.operation == Some(Operation::Reapply)
        })
    }

    /// On a comparison's cluster, the later version took the steps that the previous one took here.
    /// That shows which of its faults are mended. Those that are not are raised for the later one.
    pub fn adopt_repeats(
        &mut self,
        step: &str,
        installation: &Installation,
        fresh: &Self,
    ) -> Vec<Event> {
        self.mending.extend(&fresh.mending);
        let rules = BTreeSet::from_iter(undecided(&self.raised, installation).map(|it| it.rule.id));
        self.adopt(step, fresh, |it| {
            it.source.installation.as_ref() == Some(installation)
                && (it.is_refusal() || rules.contains(it.rule.id))
        })
    }

    fn adopt(
        &mut self,
        step: &str,
        fresh: &Self,
        is_wanted: impl Fn(&TrackedFinding) -> bool,
    ) -> Vec<Event> {
        let wanted = fresh
            .raised
            .iter()
            .filter(|it| it.is_open() && is_wanted(it));
        let adopt = |tracked: &TrackedFinding| {
            let evidence = "this was the fresh install, on a second cluster".to_owned();
            let source = Source {
                step: step.to_owned(),
                step_number: self.step_number,
                ..tracked.source.clone()
            };
            self.raise(
                tracked.rule,
                tracked.draft.clone().with_evidence([evidence]),
                source,
            )
        };
        wanted.flat_map(adopt).collect()
    }

    /// Whether an install failed that might as well have worked.
    pub fn has_lost_a_race(&self) -> bool {
        let mut cases = self.raised.iter().filter_map(|it| it.draft.case);
        cases.any(|case| case.name == cannot_restart::RACE.name)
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

    /// The subjects that a simulated hook could have dealt with become a finding of their own.
    fn raise(&mut self, rule: &'static Rule, draft: Draft, source: Source) -> Vec<Event> {
        let is_certain = |id: &Id| self.preventing_hook(rule, &source, id).is_none();
        let parts = match draft
            .split(is_certain)
            .filter(|_| !source.is_a_failed_delete)
        {
            Some((certain, doubtful)) => vec![certain, doubtful],
            None => vec![draft],
        };
        let raise = |part| self.raise_part(rule, part, source.clone());
        parts.into_iter().flat_map(raise).collect()
    }

    /// The subjects that follow from an open finding become a finding of their own, under that one.
    fn raise_part(&mut self, rule: &'static Rule, mut draft: Draft, source: Source) -> Vec<Event> {
        let mut events = Vec::new();
        for index in (0..self.raised.len()).rev() {
            let cause = &self.raised[index];
            // What a later delete leaves is that delete's own doing.
            let is_past = cause.source.operation == Some(Operation::Delete)
                && cause.source.step_number != source.step_number;
            if !cause.is_open() || is_past || !rule.follows_from.contains(&cause.rule.id) {
                continue;
            }
            let Some((explained, rest)) = draft.split(|id| cause.affects(id)) else {
                continue;
            };
            draft = rest;
            let raised = self.add(rule, explained, source.clone());
            if !raised.is_empty() {
                let is_new = |it: &Event| !matches!(it, Event::NotCovered { .. });
                events.extend(raised.into_iter().filter(is_new));
                events.extend(self.link_last_to(index));
            }
        }
        events.extend(self.add(rule, draft, source));
        events
    }

    /// The more severe of the two comes first, so that nothing is hidden under a lesser finding.
    fn link_last_to(&mut self, cause: usize) -> Option<Event> {
        let (last, earlier) = self.raised.split_last_mut()?;
        let cause = &mut earlier[cause];
        if cause.finding.severity >= last.finding.severity {
            return Some(last.follow_from(cause.finding.number));
        }
        let is_alongside =
            cause.cause.is_none() && cause.source.step_number == last.source.step_number;
        is_alongside.then(|| cause.follow_from(last.finding.number))
    }

    /// Adds nothing if open findings of the rule, at least as severe, have all of the subjects.
    fn add(&mut self, rule: &'static Rule, draft: Draft, mut source: Source) -> Vec<Event> {
        let mut severity = draft.case.map_or(rule.severity, |case| case.severity);
        let mut advice = draft.case.map_or(rule.advice, |case| case.advice);
        let (mut caveat, mut gap, mut lowered_from) = (String::new(), None, None);
        let subject = draft.subjects.first().filter(|_| severity > Severity::Note);
        if let Some(installation) = source
            .installation
            .as_ref()
            .filter(|_| source.names_release)
        {
            caveat += &format!(" This concerns the release {}.", installation.release);
        }
        source.is_a_failed_delete &= rule.covers_failed_deletes;
        if source.is_a_failed_delete {
            caveat += " The delete did not run to its end.";
            advice = FAILED_DELETE_ADVICE;
        } else if let Some(hook) = subject.and_then(|id| self.preventing_hook(rule, &source, id)) {
            lowered_from = Some(severity);
            (severity, advice) = (Severity::Note, SIMULATED_HOOK_ADVICE);
            let SimulatedHook { id, phase, .. } = hook;
            gap = Some(format!(
                "Whether the {phase} hook {id} prevents `{}`. It has the rights to, and `--provider kind` would test it.",
                rule.id
            ));
            caveat += &format!(
                " The {phase} hook was only simulated, and might have prevented this; walk it on kind to know."
            );
        }
        let is_rollback = source.operation == Some(Operation::Rollback);
        let earlier = self.raised.iter().filter(|tracked| {
            // A rollback only meets again what the upgrade met, or the install.
            let is_current = match is_rollback {
                true => {
                    tracked.source.operation != Some(Operation::Reapply) || tracked.is_superseded
                }
                false => !tracked.is_superseded,
            };
            tracked.is_open()
                && is_current
                && tracked.rule.id == rule.id
                && tracked.finding.severity >= severity
                && tracked.lowered_from.unwrap_or(tracked.finding.severity)
                    >= lowered_from.unwrap_or(severity)
        });
        let known: BTreeSet<&Id> = earlier.clone().flat_map(|e| &e.finding.subjects).collect();
        // Each step that fails gets a finding of its own, since the same objects can fail in many ways.
        let is_refusal = REFUSALS.contains(&rule.id) && !draft.subjects.is_empty();
        if !is_refusal && draft.subjects.iter().all(|id| known.contains(id)) {
            return Vec::new();
        }
        let is_same_refusal =
            |it: &&TrackedFinding| is_refusal && it.draft.message == draft.message;
        let repeated = earlier
            .clone()
            .find(is_same_refusal)
            .map(|it| it.finding.number);
        let earlier = earlier.filter(|it| !is_refusal || Some(it.finding.number) == repeated);
        let expected: BTreeSet<&Id> = earlier.flat_map(|tracked| &tracked.expected).collect();
        let mut tracked = TrackedFinding {
            rule,
            draft: draft.clone(),
            raised_with: draft.subjects.clone(),
            finding: Finding {
                number: self.raised.len() + 1,
                rule: rule.id.into(),
                severity,
                step: source.step.clone(),
                subjects: draft.subjects,
                message: draft.message + &caveat,
                evidence: draft.evidence,
                advice: advice.to_owned(),
                scope: source.scope(rule),
            },
            source,
            caveat,
            expected: BTreeSet::new(),
            accepted: BTreeMap::new(),
            is_superseded: false,
            cause: None,
            is_excused: false,
            lowered_from,
        };
        let mut events = vec![Event::Finding(tracked.finding.clone())];
        events.extend(gap.map(|text| Event::not_covered(Aspect::Hooks, text)));
        events.extend(repeated.map(|cause| tracked.follow_from(cause)));
        events.extend(tracked.expect(|id| expected.contains(id)));
        self.raised.push(tracked);
        events
    }

    /// A simulated hook of the step's version that could have prevented the finding on this subject.
    fn preventing_hook(
        &self,
        rule: &Rule,
        source: &Source,
        subject: &Id,
    ) -> Option<&SimulatedHook> {
        let version = source
            .version
            .as_ref()
            .filter(|_| source.installation.is_some())?;
        let own = self.simulated.iter().filter(|(its, _)| {
            its.installation == version.installation && its.package == version.package
        });
        own.map(|(_, hook)| hook)
            .rfind(|hook| rule.preventable_by.is_within_reach(hook, subject))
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
