//! The findings of one walk: raised, expected, resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::comparison::Ignored;
use super::rule::{Draft, FAILED_DELETE_ADVICE, Resolution, Rule};
use super::tracked::{Source, TrackedFinding};
use super::{Facts, RULES};
use crate::model::{
    Declared, Event, Finding, HookPhase, Id, IdPattern, Installation, Operation, RuleId, Severity,
    listed,
};

#[derive(Clone, Default)]
pub struct Findings {
    raised: Vec<TrackedFinding>,
    /// The rules that some step could have raised.
    tried: BTreeSet<&'static str>,
    /// The phases in which a hook was only simulated, since the package was last installed.
    simulated: BTreeSet<(Installation, HookPhase)>,
    /// The version that a step last acted on.
    versions: BTreeMap<Installation, Arc<Declared>>,
}

impl Findings {
    /// Resolves what the step fixed, and raises what it shows.
    pub fn review(&mut self, step: &str, facts: &Facts) -> Vec<Event> {
        let package = facts.package.map(|step| &step.declared);
        if let Some(package) = package {
            self.record_version(package);
            self.record_simulated_hooks(&package.installation, facts);
        }
        let mut events = self.recheck(facts);
        let source = Source {
            step: step.to_owned(),
            installation: package.map(|package| package.installation.clone()),
            is_a_failed_delete: facts.is_a_failed_delete(),
        };
        for rule in RULES {
            let drafts = (rule.judge)(facts);
            self.tried.extend(drafts.is_some().then_some(rule.id));
            for draft in drafts.into_iter().flatten() {
                events.extend(self.raise(rule, draft, source.clone()));
            }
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
            installation: Some(installation.clone()),
            is_a_failed_delete: false,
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

    /// A fault of one version says nothing of the next, so that may raise it again.
    fn record_version(&mut self, package: &Arc<Declared>) {
        let installation = &package.installation;
        let last = self.versions.insert(installation.clone(), package.clone());
        if last.is_none_or(|last| last.is_same_version(package)) {
            return;
        }
        for tracked in &mut self.raised {
            let raised_for = tracked.source.installation.as_ref();
            if raised_for.is_none_or(|it| it == installation) && !tracked.rule.spans_versions {
                tracked.is_superseded = true;
            }
        }
    }

    fn record_simulated_hooks(&mut self, installation: &Installation, facts: &Facts) {
        if facts.capabilities.runs_containers {
            return;
        }
        if facts.completed(Operation::Install).is_some() {
            self.simulated.retain(|(other, _)| other != installation);
        }
        let runs = facts.hooks.iter().filter(|run| run.runs_pods());
        self.simulated
            .extend(runs.map(|run| (installation.clone(), run.phase)));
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

    /// Raises nothing if open findings of the rule, at least as severe, have all of the subjects.
    fn raise(&mut self, rule: &'static Rule, draft: Draft, mut source: Source) -> Vec<Event> {
        let mut severity = draft.case.map_or(rule.severity, |case| case.severity);
        let mut advice = draft.case.map_or(rule.advice, |case| case.advice);
        let mut caveat = String::new();
        source.is_a_failed_delete &= rule.covers_failed_deletes;
        if source.is_a_failed_delete {
            caveat += " The delete did not run to its end.";
            advice = FAILED_DELETE_ADVICE;
        } else if let Some(phase) = self.simulated_phase(rule, &source) {
            severity = Severity::Note;
            caveat += &format!(
                " The {phase} hook was only simulated, and might have prevented this; walk it on kind to know."
            );
        }
        let earlier = self.raised.iter().filter(|tracked| {
            tracked.is_open()
                && !tracked.is_superseded
                && tracked.rule.id == rule.id
                && tracked.finding.severity >= severity
        });
        let known: BTreeSet<&Id> = earlier.clone().flat_map(|e| &e.finding.subjects).collect();
        if draft.subjects.iter().all(|id| known.contains(id)) {
            return Vec::new();
        }
        let expected: BTreeSet<&Id> = earlier.flat_map(|tracked| &tracked.expected).collect();
        let mut tracked = TrackedFinding {
            rule,
            draft: draft.clone(),
            raised_with: draft.subjects.len(),
            finding: Finding {
                number: self.raised.len() + 1,
                rule: rule.id.into(),
                severity,
                step: source.step.clone(),
                subjects: draft.subjects,
                message: draft.message + &caveat,
                evidence: draft.evidence,
                advice: advice.to_owned(),
            },
            source,
            caveat,
            expected: BTreeSet::new(),
            is_superseded: false,
        };
        let mut events = vec![Event::Finding(tracked.finding.clone())];
        events.extend(tracked.expect(|id| expected.contains(id)));
        self.raised.push(tracked);
        events
    }

    /// The phase of a simulated hook that might have prevented a finding of the rule.
    fn simulated_phase(&self, rule: &Rule, source: &Source) -> Option<HookPhase> {
        let installation = source.installation.as_ref()?;
        let mut phases = rule.preventable_by.iter().copied();
        phases.find(|phase| self.simulated.contains(&(installation.clone(), *phase)))
    }

    pub fn open(&self) -> Vec<&Finding> {
        let open = self.raised.iter().filter(|tracked| tracked.is_open());
        open.map(|tracked| &tracked.finding).collect()
    }

    pub fn was_tried(&self, rule: &RuleId) -> bool {
        self.tried.contains(rule.as_str())
    }

    /// Lets those subjects of the rule's open findings pass. With no pattern, that is all of them.
    pub fn expect(&mut self, rule: &RuleId, subjects: &[IdPattern]) -> Vec<Event> {
        let is_named =
            |id: &Id| subjects.is_empty() || IdPattern::any_matches(subjects, id.as_str());
        let of_rule = self.raised.iter_mut().filter(|t| t.finding.rule == *rule);
        of_rule.filter_map(|t| t.expect(is_named)).collect()
    }

    /// Names each finding that fails a walk under `--fail-on`.
    pub fn failing(&self, least: Severity) -> Vec<String> {
        let fails = |tracked: &&TrackedFinding| {
            tracked.finding.severity >= least && tracked.unexpected().next().is_some()
        };
        let name = |tracked: &TrackedFinding| match tracked.rule.id {
            rule if tracked.expected.is_empty() => rule.to_owned(),
            rule => format!("{rule} (for {})", listed(tracked.unexpected(), 3)),
        };
        self.raised.iter().filter(fails).map(name).collect()
    }
}
