//! Replays each lead on the untouched chart, and on the old version.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::render::{Rendering, Schemas, Target, Work};
use super::request::ExploreError;
use super::search::Lead;
use super::symptom::{Evidence, Symptom, examine};
use super::trials::{Trials, is_comparable, to_ask_about};
use super::values::{Circumstance, Configuration, Key};
use crate::finding::Age;
use crate::finding::options::Fault;

pub struct Confirmed {
    pub lead: Lead,
    pub age: Age,
}

/// Plain renders of one version.
#[derive(Default)]
pub struct Replays(HashMap<Configuration, Rendering>);

impl Replays {
    /// With that of the package's own values, if it is made already.
    pub fn knowing(plain: Option<Rendering>) -> Self {
        Self(HashMap::from_iter(
            plain.map(|it| (Configuration::default(), it)),
        ))
    }

    /// In order, for as long as less than `limit` is spent.
    pub fn add(
        &mut self,
        target: &Target,
        wanted: IndexSet<Configuration>,
        trials: &Trials,
        limit: Work,
    ) -> Result<(), ExploreError> {
        let room = limit.saturating_sub(trials.helm.spent()) / target.work_to_replay();
        let wanted = Vec::from_iter(
            wanted
                .into_iter()
                .filter(|it| !self.0.contains_key(it))
                .take(room),
        );
        let kubernetes = &trials.kubernetes;
        let made = trials.helm.side_by_side(&wanted, |it| {
            target.replay(it, kubernetes, Schemas::LeftOut, trials.helm)
        })?;
        self.0.extend(wanted.into_iter().zip(made));
        Ok(())
    }

    pub fn get(&self, configuration: &Configuration) -> &Rendering {
        self.0.get(configuration).unwrap_or(&Rendering::Untried)
    }
}

pub struct Confirmation<'c, 'a> {
    pub trials: &'c mut Trials<'a>,
    pub new: Replays,
    pub old: Replays,
    pub limit: Work,
    /// The keys that showed something which the budget left no room to replay.
    pub untried: Vec<Key>,
}

impl Confirmation<'_, '_> {
    /// The most serious are to come first, since the budget may end.
    pub fn confirm(&mut self, mut leads: Vec<Lead>) -> Result<Vec<Confirmed>, ExploreError> {
        let old_target = self.trials.old.as_ref().map(|it| it.target);
        self.drop_needless_circumstances(&mut leads)?;
        let to_lint = Vec::from_iter(
            leads.extract_if(.., |it| matches!(it.symptom.fault, Fault::FailsLint { .. })),
        );
        self.replay_new(configurations(&leads))?;
        for lead in leads
            .iter_mut()
            .filter(|it| !matches!(it.symptom.fault, Fault::Refused(_)))
        {
            if let (Rendering::Refused(..), Some(uncut)) =
                (self.new.get(&lead.configuration), lead.uncut.take())
            {
                lead.configuration = uncut;
            }
        }
        self.replay_new(configurations(&leads))?;
        let untried = leads.extract_if(.., |it| {
            matches!(self.new.get(&it.configuration), Rendering::Untried)
        });
        self.untried
            .extend(untried.flat_map(|it| it.configuration.settings.into_keys()));
        let objects = leads
            .iter()
            .flat_map(|it| to_ask_about(self.new.get(&it.configuration), Some(&it.symptom)));
        self.trials.referee.ask(objects, self.trials.helm)?;
        leads.retain_mut(|it| it.symptom.needs_old_version() || self.is_seen_again(it));
        leads.extend(self.linted(to_lint)?);
        let Some(old_target) = old_target else {
            let age = Age::Unknown;
            return Ok(leads
                .into_iter()
                .map(|lead| Confirmed { lead, age })
                .collect());
        };
        let ages = self.ages_in_batch(&leads)?;
        // Only a replay may make an error of it.
        let new = leads
            .iter()
            .zip(&ages)
            .filter(|it| *it.1 != Age::Preexisting);
        let new = Vec::from_iter(new.map(|it| it.0.clone()));
        self.old
            .add(old_target, configurations(&new), self.trials, self.limit)?;
        let objects = new
            .iter()
            .flat_map(|it| to_ask_about(self.old.get(&it.configuration), Some(&it.symptom)));
        self.trials.referee.ask(objects, self.trials.helm)?;
        let mut confirmed = Vec::new();
        for (mut lead, mut age) in leads.into_iter().zip(ages) {
            if lead.symptom.needs_old_version() {
                // Nobody upgrades with a value that the old version did not have.
                let reading = &old_target.model.reading;
                let was_read = lead.configuration.settings.keys().all(|it| {
                    reading.uses_within(it).next().is_some() || reading.is_passed_through(it)
                });
                if !was_read
                    || !self.is_seen_again(&mut lead)
                    || !self.is_refused_if_fixed(&lead)?
                {
                    continue;
                }
            } else if age != Age::Preexisting {
                let plain = lead
                    .configuration
                    .without_vendor()
                    .map(|it| self.old.get(&it));
                age = self.age(&lead, old_target, self.old.get(&lead.configuration), plain);
            }
            confirmed.push(Confirmed { lead, age });
        }
        Ok(confirmed)
    }

    /// The search may have ended early, and a fault that shows anywhere must not be put down to a name or a namespace.
    fn drop_needless_circumstances(&mut self, leads: &mut [Lead]) -> Result<(), ExploreError> {
        let mut elsewhere = Vec::from_iter(leads.iter_mut().filter(|it| {
            !is_comparable(&it.configuration) && !it.configuration.settings.is_empty()
        }));
        let here = Vec::from_iter(elsewhere.iter().map(|lead| {
            let mut configuration = lead.configuration.clone();
            configuration
                .circumstances
                .retain(|it| !it.is_of_portability());
            (configuration, &lead.symptom)
        }));
        let seen = self.trials.reproduce(&here)?;
        let configurations = Vec::from_iter(here.into_iter().map(|it| it.0));
        for ((lead, configuration), symptom) in elsewhere.iter_mut().zip(configurations).zip(seen) {
            if let Some(symptom) = symptom {
                (lead.configuration, lead.symptom) = (configuration, symptom);
            }
        }
        Ok(())
    }

    pub fn replay_new(&mut self, wanted: IndexSet<Configuration>) -> Result<(), ExploreError> {
        self.new
            .add(self.trials.target(), wanted, self.trials, self.limit)
    }

    /// Those that `helm lint` objects to, in its words.
    fn linted(&self, leads: Vec<Lead>) -> Result<Vec<Lead>, ExploreError> {
        let (target, helm) = (self.trials.target(), self.trials.helm);
        let linted = helm.side_by_side(&leads, |lead| {
            let Some(file) = lead.symptom.file else {
                return Ok(None);
            };
            let with_words = |words| Lead {
                symptom: Symptom::new(file, Fault::FailsLint { words }),
                ..lead.clone()
            };
            Ok(target
                .lint(&lead.configuration, file, helm)?
                .map(with_words))
        })?;
        Ok(linted.into_iter().flatten().collect())
    }

    /// If so, the lead takes the replay's words.
    fn is_seen_again(&self, lead: &mut Lead) -> bool {
        let (configuration, old) = (&lead.configuration, self.trials.old.as_ref());
        let evidence = Evidence {
            plain: configuration.without_vendor().map(|it| self.new.get(&it)),
            old: old
                .filter(|_| is_comparable(configuration))
                .map(|it| (it.target, self.old.get(configuration))),
            ..self.trials.evidence(
                self.trials.target(),
                configuration,
                self.new.get(configuration),
            )
        };
        let mut seen = examine(evidence, Some(&lead.symptom));
        seen.retain(|it| {
            it.is_like(&lead.symptom) && (it.file == lead.symptom.file || it.breaks_render())
        });
        // A hook that gets a new name each time is in nobody's way.
        if let Fault::Judged { object, .. } = &lead.symptom.fault {
            seen.retain(|it| it.fault.object() == Some(object));
        }
        // What Helm could print, it could parse.
        if evidence.made.files().is_some() {
            seen.retain(|it| !it.breaks_render());
        }
        // Helm does not say where its parser gave up.
        let is_plainer = |it: &&Symptom| !matches!(it.fault, Fault::NotYaml { .. });
        if let Some(again) = seen.first().filter(is_plainer) {
            lead.symptom = again.clone();
        }
        !seen.is_empty()
    }

    fn is_refused_if_fixed(&self, lead: &Lead) -> Result<bool, ExploreError> {
        let Fault::CannotChange { object, .. } = &lead.symptom.fault else {
            return Ok(true);
        };
        let versions = [&self.old, &self.new].map(|it| {
            it.get(&lead.configuration)
                .objects()
                .find(|it| it.1.id == *object)
        });
        match versions {
            [Some((_, old)), Some((_, new))] => {
                self.trials
                    .referee
                    .refuses_change(old, new, self.trials.helm)
            }
            _ => Ok(false),
        }
    }

    fn ages_in_batch(&mut self, leads: &[Lead]) -> Result<Vec<Age>, ExploreError> {
        let can_be_batched = |it: &&Lead| {
            !it.symptom.needs_old_version()
                && !matches!(it.symptom.fault, Fault::Refused(_))
                && !it.configuration.has(&Circumstance::Subchart)
        };
        let batched = Vec::from_iter(leads.iter().filter(can_be_batched).cloned());
        if let Some(old) = &mut self.trials.old {
            old.render(&configurations(&batched))?;
            let objects = batched
                .iter()
                .flat_map(|it| to_ask_about(old.get(&it.configuration), Some(&it.symptom)));
            self.trials.referee.ask(objects, self.trials.helm)?;
        }
        let age = |lead: &Lead| match self.trials.old.as_ref().filter(|_| can_be_batched(&lead)) {
            Some(old) => {
                let plain = lead.configuration.without_vendor().map(|it| old.get(&it));
                self.age(lead, old.target, old.get(&lead.configuration), plain)
            }
            None => Age::New,
        };
        Ok(leads.iter().map(age).collect())
    }

    fn age(&self, lead: &Lead, old: &Target, made: &Rendering, plain: Option<&Rendering>) -> Age {
        let evidence = Evidence {
            plain,
            ..self.trials.evidence(old, &lead.configuration, made)
        };
        // What the old version could not even render has not worked either.
        let is_as_bad = |it: &Symptom| {
            it.is_like(&lead.symptom)
                || it.breaks_render() && !matches!(it.fault, Fault::Refused(_))
        };
        match made {
            Rendering::Untried | Rendering::Runaway(_) => Age::Unknown,
            _ if examine(evidence, Some(&lead.symptom)).iter().any(is_as_bad) => Age::Preexisting,
            _ => Age::New,
        }
    }
}

fn configurations(leads: &[Lead]) -> IndexSet<Configuration> {
    let both = |it: &Lead| {
        [
            Some(it.configuration.clone()),
            it.configuration.without_vendor(),
        ]
    };
    leads.iter().flat_map(both).flatten().collect()
}
