//! The findings of one walk: raised, expected, resolved.

use std::collections::BTreeSet;

use super::{Facts, judge_all, stale_apiservice, stale_webhook};
use crate::model::{
    CrdState, Event, Finding, HookPhase, Id, Inventory, PackageCrd, Rule, Severity,
};

/// A finding as its rule makes it.
#[derive(Clone, Debug)]
pub struct Draft {
    pub subjects: Vec<Id>,
    pub message: String,
    pub evidence: Vec<String>,
    pub advice: &'static str,
    pub(super) cure: Cure,
}

/// What resolves a finding.
#[derive(Clone, Debug)]
pub(super) enum Cure {
    /// It tells of something that happened.
    Nothing,
    SubjectsGone,
    ServicesBack,
    CrdsMatch(Vec<PackageCrd>),
}

struct Posted {
    finding: Finding,
    cure: Cure,
    is_open: bool,
    is_expected: bool,
}

#[derive(Default)]
pub struct Board {
    posted: Vec<Posted>,
    tried: BTreeSet<Rule>,
    /// The phases in which a hook was only simulated.
    simulated: BTreeSet<HookPhase>,
}

impl Board {
    /// Resolves what the step cured, and raises what it shows.
    pub fn review(&mut self, step: &str, facts: &Facts) -> Vec<Event> {
        if facts.is_simulated {
            self.simulated.extend(
                facts
                    .hooks
                    .iter()
                    .filter(|run| run.runs_pods())
                    .map(|run| run.phase),
            );
        }
        let mut events = Vec::new();
        for posted in self
            .posted
            .iter_mut()
            .filter(|posted| posted.is_open && posted.is_cured(facts.after, facts.baseline))
        {
            posted.is_open = false;
            events.push(Event::FindingResolved {
                number: posted.finding.number,
            });
        }
        for (rule, drafts) in judge_all(facts) {
            events.extend(
                drafts
                    .into_iter()
                    .flat_map(|drafts| self.post(step, rule, drafts)),
            );
        }
        events
    }

    pub fn post(&mut self, step: &str, rule: Rule, drafts: Vec<Draft>) -> Vec<Event> {
        self.tried.insert(rule);
        let mut events = Vec::new();
        for Draft {
            subjects,
            mut message,
            evidence,
            advice,
            cure,
        } in drafts
        {
            let told: BTreeSet<&Id> = self
                .open()
                .into_iter()
                .filter(|f| f.rule == rule)
                .flat_map(|f| &f.subjects)
                .collect();
            if subjects.iter().all(|id| told.contains(id)) {
                continue;
            }
            let mut severity = rule.severity();
            if let Some(phase) = preventing_phases(rule)
                .iter()
                .find(|phase| self.simulated.contains(phase))
            {
                severity = Severity::Note;
                message += &format!(
                    " The {phase} hook was only simulated, and might have prevented this; walk it on kind to know."
                );
            }
            let (number, step, advice) =
                (self.posted.len() + 1, step.to_owned(), advice.to_owned());
            let finding = Finding {
                number,
                rule,
                severity,
                step,
                subjects,
                message,
                evidence,
                advice,
            };
            events.push(Event::Finding(finding.clone()));
            self.posted.push(Posted {
                finding,
                cure,
                is_open: true,
                is_expected: false,
            });
        }
        events
    }

    pub fn open(&self) -> Vec<&Finding> {
        self.posted
            .iter()
            .filter(|posted| posted.is_open)
            .map(|posted| &posted.finding)
            .collect()
    }

    pub fn was_tried(&self, rule: Rule) -> bool {
        self.tried.contains(&rule)
    }

    pub fn expect(&mut self, number: usize) -> Option<Event> {
        let posted = self
            .posted
            .iter_mut()
            .find(|posted| posted.finding.number == number && !posted.is_expected)?;
        posted.is_expected = true;
        Some(Event::FindingExpected { number })
    }

    /// The findings that fail a walk under `--fail-on`.
    pub fn failing(&self, least: Severity) -> Vec<&Finding> {
        let fails = |posted: &&Posted| {
            posted.is_open && !posted.is_expected && posted.finding.severity >= least
        };
        self.posted
            .iter()
            .filter(fails)
            .map(|posted| &posted.finding)
            .collect()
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

impl Posted {
    fn is_cured(&self, now: &Inventory, baseline: &Inventory) -> bool {
        let subjects = &self.finding.subjects;
        match &self.cure {
            Cure::Nothing => false,
            Cure::SubjectsGone => {
                let beyond: BTreeSet<&Id> = now.beyond(baseline).collect();
                subjects
                    .iter()
                    .all(|id| !beyond.contains(id) && now.object(id).is_none())
            }
            Cure::ServicesBack => subjects
                .iter()
                .filter_map(|id| now.object(id))
                .all(|object| {
                    stale_webhook::gone_services(object, &now.snapshot).is_empty()
                        && stale_apiservice::gone_service(object, &now.snapshot).is_none()
                }),
            Cure::CrdsMatch(crds) => crds
                .iter()
                .all(|crd| crd.state_in(&now.snapshot) == CrdState::Matches),
        }
    }
}
