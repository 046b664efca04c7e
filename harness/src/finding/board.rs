//! The findings of one walk: raised, expected, resolved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::draft::{Draft, Resolution};
use super::posted::Posted;
use super::upgrade_differs_from_fresh::{self, Ignored};
use super::{Facts, Operation, Rule, judge_all};
use crate::model::{
    Declared, Event, Finding, HookPhase, Id, IdPattern, Installation, RuleId, Severity, listed,
};

const AFTER_A_FAILED_DELETE: &str = "Mend what stopped the delete, and walk it again. Until then, this is what users \
                                     are left with when it fails for them.";

#[derive(Clone, Default)]
pub struct Findings {
    posted: Vec<Posted>,
    tried: BTreeSet<RuleId>,
    /// The phases in which a hook was only simulated, since each was last installed.
    simulated: BTreeSet<(Installation, HookPhase)>,
    /// The version of each that a step acted on last.
    versions: BTreeMap<Installation, Arc<Declared>>,
}

/// The step that raises a finding.
struct Origin<'a> {
    step: &'a str,
    installation: Option<&'a Installation>,
    is_a_failed_delete: bool,
}

impl Findings {
    /// Resolves what the step cured, and raises what it shows.
    pub fn review(&mut self, step: &str, facts: &Facts) -> Vec<Event> {
        let installation = facts.package.map(|step| &step.declared.installation);
        if let Some(step) = facts.package {
            self.note_version(&step.declared);
        }
        if let Some(acting) = installation.filter(|_| !facts.capabilities.runs_containers) {
            if facts.done(&[Operation::Install]).is_some() {
                self.simulated.retain(|(other, _)| other != acting);
            }
            let runs = facts.hooks.iter().filter(|run| run.runs_pods());
            self.simulated
                .extend(runs.map(|run| (acting.clone(), run.phase)));
        }
        let deleted = facts
            .done(&[Operation::Delete])
            .map(|done| &done.installation);
        let mut events = Vec::new();
        for posted in self.posted.iter_mut().filter(|posted| posted.is_open()) {
            // What a delete that ran to its end leaves is raised anew, with the rule's own advice.
            let remaining = match posted.is_of_a_failed_delete {
                true if posted.installation.as_ref() == deleted => Vec::new(),
                _ => posted.resolution.remaining(&posted.finding.subjects, facts),
            };
            events.extend(posted.narrow(remaining, |posted, rest| {
                posted.resolution.restate(rest, facts)
            }));
        }
        let origin = Origin {
            step,
            installation,
            is_a_failed_delete: facts.is_a_failed_delete(),
        };
        for (rule, drafts) in judge_all(facts) {
            self.tried.extend(drafts.is_some().then_some(rule.id()));
            for draft in drafts.into_iter().flatten() {
                events.extend(self.post(&origin, rule, draft));
            }
        }
        events
    }

    /// Takes in a comparison with a fresh install, whose own walk kept the board `fresh`.
    pub fn review_comparison(
        &mut self,
        step: &str,
        installation: &Installation,
        fresh: &Self,
        ignored: &Ignored,
        difference: Option<Draft>,
    ) -> Vec<Event> {
        self.simulated.extend(fresh.simulated.iter().cloned());
        let differing = difference.as_ref().map_or(&[][..], |draft| &draft.subjects);
        let remains = |id: &&Id| differing.contains(id) || ignored.covers(id);
        let mut events = Vec::new();
        for posted in self.posted.iter_mut().filter(|posted| {
            matches!(posted.resolution, Resolution::FreshAgrees)
                && posted.installation.as_ref() == Some(installation)
        }) {
            let remaining = posted.finding.subjects.iter().filter(remains);
            events.extend(posted.narrow(remaining.cloned().collect(), |posted, rest| {
                upgrade_differs_from_fresh::restate(&posted.finding, &rest)
            }));
        }
        let origin = Origin {
            step,
            installation: Some(installation),
            is_a_failed_delete: false,
        };
        self.tried.insert(Rule::UpgradeDiffersFromFresh.id());
        if let Some(draft) = difference {
            events.extend(self.post(&origin, Rule::UpgradeDiffersFromFresh, draft));
        }
        events
    }

    /// A fault of one version says nothing of the next, so that may raise it again.
    fn note_version(&mut self, declared: &Arc<Declared>) {
        let installation = &declared.installation;
        let last = self.versions.insert(installation.clone(), declared.clone());
        if last.is_none_or(|last| last.is_same_version(declared)) {
            return;
        }
        for posted in &mut self.posted {
            let is_its = posted.installation.iter().all(|own| own == installation);
            // An object that is still stuck is the same fault, whatever is installed.
            if is_its && posted.finding.rule != Rule::StuckDeletion.id() {
                posted.is_of_this_version = false;
            }
        }
    }

    fn post(&mut self, origin: &Origin, rule: Rule, draft: Draft) -> Vec<Event> {
        let (mut severity, mut advice) = (draft.severity.unwrap_or(rule.severity()), draft.advice);
        let mut caveat = String::new();
        let is_of_a_failed_delete = origin.is_a_failed_delete
            && matches!(
                rule,
                Rule::LeftoverObject | Rule::LeftoverNodeState | Rule::OrphanedCrd
            );
        if is_of_a_failed_delete {
            caveat += " The delete did not run to its end.";
            advice = AFTER_A_FAILED_DELETE;
        } else if let Some(phase) = self.simulated_phase(origin, rule) {
            severity = Severity::Note;
            caveat += &format!(
                " The {phase} hook was only simulated, and might have prevented this; walk it on kind to know."
            );
        }
        let earlier = || {
            self.posted.iter().filter(|posted| {
                posted.is_open()
                    && posted.is_of_this_version
                    && posted.finding.rule == rule.id()
                    && posted.finding.severity >= severity
            })
        };
        let told: BTreeSet<&Id> = earlier().flat_map(|p| &p.finding.subjects).collect();
        if draft.subjects.iter().all(|id| told.contains(id)) {
            return Vec::new();
        }
        let expected: BTreeSet<&Id> = earlier().flat_map(|posted| &posted.expected).collect();
        let mut posted = Posted {
            raised_with: draft.subjects.len(),
            finding: Finding {
                number: self.posted.len() + 1,
                rule: rule.id(),
                severity,
                step: origin.step.to_owned(),
                subjects: draft.subjects,
                message: draft.message + &caveat,
                evidence: draft.evidence,
                advice: advice.to_owned(),
            },
            installation: origin.installation.cloned(),
            resolution: draft.resolution,
            caveat,
            expected: BTreeSet::new(),
            is_of_this_version: true,
            is_of_a_failed_delete,
        };
        let mut events = vec![Event::Finding(posted.finding.clone())];
        events.extend(posted.expect(|id| expected.contains(id)));
        self.posted.push(posted);
        events
    }

    /// The phase of a simulated hook that might have prevented the rule.
    fn simulated_phase(&self, origin: &Origin, rule: Rule) -> Option<HookPhase> {
        let acting = origin.installation?;
        let mut phases = preventing_phases(rule).iter().copied();
        phases.find(|phase| self.simulated.contains(&(acting.clone(), *phase)))
    }

    pub fn open(&self) -> Vec<&Finding> {
        let open = self.posted.iter().filter(|posted| posted.is_open());
        open.map(|posted| &posted.finding).collect()
    }

    pub fn was_tried(&self, rule: &RuleId) -> bool {
        self.tried.contains(rule)
    }

    /// Lets those subjects of the rule's open findings pass. With no pattern, that is all of them.
    pub fn expect(&mut self, rule: &RuleId, subjects: &[IdPattern]) -> Vec<Event> {
        let is_named =
            |id: &Id| subjects.is_empty() || IdPattern::any_matches(subjects, id.as_str());
        let of_rule = self.posted.iter_mut().filter(|p| p.finding.rule == *rule);
        of_rule.filter_map(|p| p.expect(is_named)).collect()
    }

    /// Names each finding that fails a walk under `--fail-on`.
    pub fn failing(&self, least: Severity) -> Vec<String> {
        let fails = |posted: &&Posted| {
            posted.finding.severity >= least && posted.unexpected().next().is_some()
        };
        let name = |posted: &Posted| match posted.expected.is_empty() {
            true => posted.finding.rule.to_string(),
            false => format!(
                "{} (for {})",
                posted.finding.rule,
                listed(posted.unexpected(), 3)
            ),
        };
        self.posted.iter().filter(fails).map(name).collect()
    }
}

/// The phases whose hooks could have kept a rule from being raised.
fn preventing_phases(rule: Rule) -> &'static [HookPhase] {
    use HookPhase::{PostDelete, PostInstall, PostUpgrade, PreDelete, PreInstall, PreUpgrade};
    match rule {
        Rule::CrdNotUpgraded => &[PreUpgrade, PostUpgrade],
        Rule::UpgradeDiffersFromFresh => &[PreUpgrade, PostUpgrade, PreInstall, PostInstall],
        Rule::StaleWebhook
        | Rule::StaleApiservice
        | Rule::StuckDeletion
        | Rule::OrphanedCrd
        | Rule::LeftoverNodeState
        | Rule::LeftoverObject => &[PreDelete, PostDelete],
        _ => &[],
    }
}
