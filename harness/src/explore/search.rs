//! From packs that show something to the least values that show it.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};

use super::plan::{Pack, Probe, Risk, Solver};
use super::reader::ALWAYS;
use super::render::Work;
use super::request::ExploreError;
use super::symptom::{Signature, Symptom, is_own_doing, weigh};
use super::trials::{Trials, is_comparable};
use super::values::{Configuration, Key, Part};
use crate::finding::options::{Fault, Weight};

/// Of the packs or probes that show one symptom, how many are followed up.
const PACKS_FOR_A_SYMPTOM: usize = 3;
const LEADS_FOR_A_SYMPTOM: usize = 4;
/// A symptom that no probe shows alone takes many renders to pin down.
const MAX_INTERPLAYS: usize = 6;
/// With more, the budget has ended before the lead was cut down.
const MAX_PARTS: usize = 8;
const MAX_ROUNDS: usize = 8;

#[derive(Clone)]
pub struct Lead {
    pub configuration: Configuration,
    pub symptom: Symptom,
    pub weight: Weight,
    /// As it was before it was cut down. A batch does not see every refusal, and may cut too much.
    pub uncut: Option<Configuration>,
}

pub struct Search<'s, 'a> {
    pub trials: &'s mut Trials<'a>,
    pub solver: &'s Solver<'s>,
    /// Those of the package's own values.
    pub known: HashSet<Signature>,
    /// No round begins once so much is spent.
    pub limit: Work,
    /// The keys that the budget left no room to follow up.
    pub skipped: Vec<Key>,
}

impl Search<'_, '_> {
    pub fn run(&mut self, packs: &[Pack]) -> Result<Vec<Lead>, ExploreError> {
        let seen = self.observe(packs.iter().map(|it| &it.configuration))?;
        let (mut counts, mut alone) = (HashMap::new(), IndexMap::new());
        for (pack, symptoms) in packs.iter().zip(&seen) {
            let suspects = self.suspects(pack, symptoms, &mut counts);
            alone.extend(suspects.into_iter().map(|it| (&it.configuration, it)));
        }
        let mut room = self.limit.saturating_sub(self.trials.helm.spent()) * 3 / 4;
        for (index, probe) in alone.values().enumerate() {
            let Some(left) = room.checked_sub(2 * self.trials.new.work(&probe.configuration))
            else {
                self.skipped = alone
                    .drain(index..)
                    .flat_map(|it| it.1.keys.clone())
                    .collect();
                break;
            };
            room = left;
        }
        let seen_alone = self.observe(alone.keys().copied())?;
        let explained =
            HashSet::<_>::from_iter(seen_alone.iter().flatten().map(Symptom::signature));
        let mut leads = self.leads(alone.keys().copied().zip(seen_alone));
        let together = packs.iter().zip(seen).map(|(pack, mut symptoms)| {
            symptoms.retain(|it| !explained.contains(&it.signature()));
            (&pack.configuration, symptoms)
        });
        let (mut interplays, mut signatures) = (self.leads(together), HashSet::new());
        interplays.retain(|it| signatures.insert(it.symptom.signature()));
        leads.extend(interplays.into_iter().take(MAX_INTERPLAYS));
        self.reduce_all(leads)
    }

    /// The symptoms that the package's own values do not have.
    fn observe<'c>(
        &mut self,
        all: impl Iterator<Item = &'c Configuration>,
    ) -> Result<Vec<Vec<Symptom>>, ExploreError> {
        let mut seen = self
            .trials
            .observe(&Vec::from_iter(all.map(|it| (it, None))))?;
        seen.iter_mut()
            .for_each(|all| all.retain(|it| !self.known.contains(&it.signature())));
        Ok(seen)
    }

    /// The probes of a pack that are to be rendered alone.
    fn suspects<'p>(
        &self,
        pack: &'p Pack,
        symptoms: &[Symptom],
        counts: &mut HashMap<Signature, usize>,
    ) -> Vec<&'p Probe> {
        let (model, mut suspects) = (self.solver.model, Vec::new());
        let is_certain =
            |it: &Symptom| matches!(&it.fault, Fault::Crash(it) if it.is_of_the_program());
        if pack.probes[0].risk == Risk::Guess && !symptoms.iter().any(is_certain) {
            return suspects;
        } else if let [only] = &pack.probes[..] {
            return vec![only];
        }
        let is_wide = pack.is_wide;
        for symptom in symptoms {
            let count = counts.entry(symptom.signature()).or_default();
            let is_new =
                *count < PACKS_FOR_A_SYMPTOM && !is_own_doing(symptom, &pack.configuration, model);
            if !is_new && (is_wide || !symptom.hides_others()) {
                continue;
            }
            *count += 1;
            let has_two_ends = matches!(
                symptom.fault,
                Fault::Crash(_)
                    | Fault::Dangling { .. }
                    | Fault::Judged { .. }
                    | Fault::Twice { .. }
            );
            let file = symptom.file.filter(|_| !has_two_ends);
            let may_cause = |probe: &&Probe| match file {
                Some(file) if is_wide => {
                    probe.file == file
                        || probe.configuration == pack.probes[0].configuration
                        || model.is_made_by(file, &probe.configuration)
                }
                Some(file) => model.files_changed_by(&probe.configuration).contains(&file),
                None => true,
            };
            suspects.extend(pack.probes.iter().filter(may_cause));
        }
        suspects
    }

    /// The user's own first, and then the smallest.
    fn leads<'c>(
        &self,
        seen: impl Iterator<Item = (&'c Configuration, Vec<Symptom>)>,
    ) -> Vec<Lead> {
        let mut leads = Vec::new();
        for (configuration, symptoms) in seen {
            let distinct = IndexMap::<_, _>::from_iter(
                symptoms.into_iter().rev().map(|it| (it.signature(), it)),
            );
            leads.extend(
                distinct
                    .into_values()
                    .rev()
                    .filter_map(|it| self.lead(configuration.clone(), it)),
            );
        }
        leads.sort_by_key(|it| {
            (
                !self.trials.target().is_own(&it.configuration),
                it.configuration.len(),
            )
        });
        leads
    }

    fn lead(&self, configuration: Configuration, symptom: Symptom) -> Option<Lead> {
        let weight = weigh(&symptom, &configuration, self.solver.model)?;
        Some(Lead::new(configuration, symptom, weight))
    }

    /// One lead for each symptom at a time, since its least values explain most of the others.
    fn reduce_all(&mut self, mut waiting: Vec<Lead>) -> Result<Vec<Lead>, ExploreError> {
        let mut reduced = Vec::<Lead>::new();
        for _ in 0..LEADS_FOR_A_SYMPTOM {
            let mut taken = HashSet::new();
            let mut turn =
                Vec::from_iter(waiting.extract_if(.., |it| taken.insert(it.symptom.signature())));
            let are_least = self.reduce(&mut turn)?;
            for (lead, is_least) in turn.into_iter().zip(are_least) {
                // Else it would be put down to a name or a version that has nothing to do with it.
                if !is_least && !is_comparable(&lead.configuration) {
                    self.skipped.extend(lead.configuration.settings.into_keys());
                    continue;
                }
                waiting.retain(|it| !lead.explains(it));
                if !reduced.iter().any(|it| it.explains(&lead)) {
                    reduced.push(lead);
                }
            }
        }
        let mut leads = Vec::from_iter(reduced.into_iter().filter_map(|it| {
            Some(Lead {
                uncut: it.uncut,
                ..self.lead(it.configuration, it.symptom)?
            })
        }));
        for lead in leads.extract_if(.., |it| it.configuration.len() > MAX_PARTS) {
            self.skipped.extend(lead.configuration.settings.into_keys());
        }
        self.mark_those_that_need_more(&mut leads)?;
        Ok(leads)
    }

    /// Each round leaves out each part in turn, and then all that were not missed. Says for each
    /// lead whether it got to the end.
    fn reduce(&mut self, leads: &mut [Lead]) -> Result<Vec<bool>, ExploreError> {
        let spare = |lead: &Lead| {
            if lead.configuration.len() > 1 {
                lead.configuration.parts()
            } else {
                Vec::new()
            }
        };
        let mut doubtful = Vec::from_iter(leads.iter().map(spare));
        for _ in 0..MAX_ROUNDS {
            if doubtful.iter().all(Vec::is_empty) || self.trials.helm.spent() > self.limit {
                break;
            }
            let each = |(lead, parts): (&Lead, &Vec<Part>)| {
                Vec::from_iter(parts.iter().map(|it| lead.configuration.without([it])))
            };
            let answers = self.reproduce(leads, leads.iter().zip(&doubtful).map(each).collect())?;
            for (parts, shown) in doubtful.iter_mut().zip(&answers) {
                let mut shown = shown.iter();
                parts.retain(|_| shown.next().is_some_and(Option::is_some));
            }
            // Either of two parts may do, so that they cannot all go. Then a half may, or else one.
            let counts = |parts: &[Part]| {
                IndexSet::<_>::from_iter([parts.len(), parts.len().div_ceil(2), parts.len().min(1)])
            };
            let each = |(lead, parts): (&Lead, &Vec<Part>)| {
                let counts = counts(parts).into_iter().filter(|it| *it > 0);
                Vec::from_iter(counts.map(|count| lead.configuration.without(&parts[..count])))
            };
            let answers = self.reproduce(leads, leads.iter().zip(&doubtful).map(each).collect())?;
            for ((lead, parts), shown) in leads.iter_mut().zip(&mut doubtful).zip(answers) {
                match counts(parts)
                    .into_iter()
                    .zip(shown)
                    .find_map(|(count, it)| Some((count, it?)))
                {
                    Some((count, symptom)) => {
                        if lead.configuration.len() <= MAX_PARTS {
                            lead.uncut.get_or_insert(lead.configuration.clone());
                        }
                        lead.configuration = lead
                            .configuration
                            .without(&Vec::from_iter(parts.drain(..count)));
                        lead.symptom = symptom;
                    }
                    None => parts.clear(),
                }
            }
        }
        Ok(doubtful.iter().map(Vec::is_empty).collect())
    }

    /// `variants` has a list for each lead.
    fn reproduce(
        &mut self,
        leads: &[Lead],
        variants: Vec<Vec<Configuration>>,
    ) -> Result<Vec<Vec<Option<Symptom>>>, ExploreError> {
        let counts = Vec::from_iter(variants.iter().map(Vec::len));
        let asked = leads
            .iter()
            .zip(variants)
            .flat_map(|(lead, all)| all.into_iter().map(|it| (it, &lead.symptom)));
        let mut answers = self.trials.reproduce(&Vec::from_iter(asked))?.into_iter();
        Ok(counts
            .into_iter()
            .map(|count| answers.by_ref().take(count).collect())
            .collect())
    }

    fn mark_those_that_need_more(&mut self, leads: &mut [Lead]) -> Result<(), ExploreError> {
        let filled = |lead: &Lead| {
            let may_need_more = lead.symptom.hides_others()
                || matches!(
                    lead.symptom.fault,
                    Fault::Invalid { .. } | Fault::Junk { .. }
                );
            // What was left out on purpose has been weighed as such.
            let filled = (may_need_more && lead.configuration.left_out().is_none())
                .then(|| {
                    self.solver
                        .complete(lead.configuration.clone(), &ALWAYS, true)
                })
                .flatten();
            Vec::from_iter(filled.filter(|it| *it != lead.configuration))
        };
        let variants = Vec::from_iter(leads.iter().map(filled));
        let answers = self.reproduce(leads, variants.clone())?;
        for ((lead, filled), shown) in leads.iter_mut().zip(variants).zip(answers) {
            if matches!((&filled[..], &shown[..]), ([filled], [None]) if self.trials.new.get(filled).is_whole())
            {
                lead.weight = Weight::NeedsMore;
            }
        }
        Ok(())
    }
}

impl Lead {
    pub fn new(configuration: Configuration, symptom: Symptom, weight: Weight) -> Self {
        Self {
            configuration,
            symptom,
            weight,
            uncut: None,
        }
    }

    fn explains(&self, other: &Self) -> bool {
        self.symptom.signature() == other.symptom.signature()
            && other.configuration.includes(&self.configuration)
    }
}
