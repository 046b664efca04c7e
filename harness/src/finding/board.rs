//! The findings of one walk: raised, expected, resolved.

use std::collections::BTreeSet;

use super::upgrade_differs_from_fresh::Ignored;
use super::{Deed, Facts, judge_all, stale_apiservice, stale_webhook};
use crate::model::{
    CrdState, Event, Finding, HookPhase, Id, Installation, PackageCrd, Rule, Severity,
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
    /// A later comparison with a fresh install.
    FreshAgrees,
}

struct Posted {
    finding: Finding,
    /// The one that the step acted on.
    installation: Option<Installation>,
    cure: Cure,
    is_open: bool,
    is_expected: bool,
}

#[derive(Default)]
pub struct Board {
    posted: Vec<Posted>,
    tried: BTreeSet<Rule>,
    /// The phases in which a hook was only simulated, since each was last installed.
    simulated: BTreeSet<(Installation, HookPhase)>,
}

impl Board {
    /// Resolves what the step cured, and raises what it shows.
    pub fn review(&mut self, step: &str, facts: &Facts) -> Vec<Event> {
        let installation = facts.package.map(|step| &step.declared.installation);
        if let Some(acting) = installation.filter(|_| facts.is_simulated) {
            if facts.done(&[Deed::Install]).is_some() {
                self.simulated.retain(|(other, _)| other != acting);
            }
            let runs = facts.hooks.iter().filter(|run| run.runs_pods());
            self.simulated
                .extend(runs.map(|run| (acting.clone(), run.phase)));
        }
        let mut events = self.resolve(|posted| posted.is_cured(facts));
        for (rule, drafts) in judge_all(facts) {
            events.extend(
                drafts
                    .into_iter()
                    .flat_map(|drafts| self.post(step, installation, rule, drafts)),
            );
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
        let agrees = |id: &Id| !differing.contains(id) && !ignored.covers(id);
        let mut events = self.resolve(|posted| {
            matches!(posted.cure, Cure::FreshAgrees)
                && posted.installation.as_ref() == Some(installation)
                && posted.finding.subjects.iter().all(agrees)
        });
        let (rule, drafts) = (Rule::UpgradeDiffersFromFresh, Vec::from_iter(difference));
        events.extend(self.post(step, Some(installation), rule, drafts));
        events
    }

    fn resolve(&mut self, is_cured: impl Fn(&Posted) -> bool) -> Vec<Event> {
        let open = self.posted.iter_mut().filter(|posted| posted.is_open);
        open.filter(|posted| is_cured(posted))
            .map(|posted| {
                posted.is_open = false;
                Event::FindingResolved {
                    number: posted.finding.number,
                }
            })
            .collect()
    }

    fn post(
        &mut self,
        step: &str,
        installation: Option<&Installation>,
        rule: Rule,
        drafts: Vec<Draft>,
    ) -> Vec<Event> {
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
            if let Some(phase) = preventing_phases(rule).iter().find(|phase| {
                installation
                    .is_some_and(|acting| self.simulated.contains(&(acting.clone(), **phase)))
            }) {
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
                installation: installation.cloned(),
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
    fn is_cured(&self, facts: &Facts) -> bool {
        let (now, baseline) = (facts.after, facts.baseline);
        let subjects = &self.finding.subjects;
        match &self.cure {
            Cure::Nothing | Cure::FreshAgrees => false,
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
            Cure::CrdsMatch(crds) => {
                // A later version's definition is as good as the one that was missed.
                let later = facts
                    .done(&[Deed::Upgrade])
                    .map_or(&[][..], |package| &package.crds);
                crds.iter().all(|missed| {
                    let mut wanted = later
                        .iter()
                        .filter(|crd| crd.id == missed.id)
                        .chain([missed]);
                    wanted.any(|crd| crd.state_in(&now.snapshot) == CrdState::Matches)
                })
            }
        }
    }
}
