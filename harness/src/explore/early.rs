//! A first look at a chart while its cluster boots, with Helm alone.
//!
//! It works on copies and has work of its own, so the exploration finds the same with or without it.

use super::confirm::{Confirmation, Confirmed, Replays};
use super::findings::findings;
use super::leads::{own_leads, unbatched_leads, worth_a_replay};
use super::plan::{Pack, Solver};
use super::render::{Batches, Helm, Work};
use super::request::{ExploreError, Listener, Request};
use super::search::Search;
use super::start::Started;
use super::symptom::Symptom;
use super::trials::Trials;
use super::{crds, ignored};
use crate::finding::OptionFinding;

/// For each search and each round of replays. What it takes, the boot lacks.
const WORK: Work = 1500;

type Found = Result<Vec<OptionFinding>, ExploreError>;

pub struct EarlyLook<'a> {
    /// It stops when the server is there.
    pub helm: &'a Helm,
    pub tell: &'a Listener,
}

/// Both versions, as far as the exploration has rendered them.
#[derive(Clone, Copy)]
pub struct Renders<'a> {
    pub solver: &'a Solver<'a>,
    pub new: (&'a Started, &'a Batches<'a>),
    pub old: Option<(&'a Started, &'a Batches<'a>)>,
}

impl EarlyLook<'_> {
    /// That includes what a deploy will show.
    pub fn at_own_values(&self, renders: Renders, request: &Request) {
        self.look(renders, &[], |confirmation| {
            let (solver, own) = (renders.solver, confirmation.trials.observe_own()?);
            let leads = worth_a_replay(own_leads(own, solver.model), confirmation.trials.target());
            let (of_deploy, others) = (confirmation.confirm(leads)?.into_iter())
                .partition(|it| request.is_deployed && it.lead.symptom.is_found_by_deploying());
            for finding in worded(of_deploy, confirmation) {
                // A step gives it the rule's own severity, whatever the old version has.
                (self.tell)(&OptionFinding {
                    has_own_severity: true,
                    ..finding
                });
            }
            if !request.is_reported {
                return Ok(Vec::new());
            }
            self.tell_all(Ok(worded(others, confirmation)));
            ignored::given_values(solver, confirmation)
        });
    }

    pub fn at_options(&self, renders: Renders, packs: &[Pack]) {
        self.look(renders, packs, |confirmation| {
            let (solver, trials) = (renders.solver, &mut *confirmation.trials);
            let mut search = Search {
                known: trials
                    .observe_own()?
                    .iter()
                    .map(Symptom::signature)
                    .collect(),
                limit: self.helm.spent() + WORK,
                skipped: Vec::new(),
                trials,
                solver,
            };
            let (leads, target) = (search.run(packs)?, search.trials.target());
            let leads = worth_a_replay(leads.into_iter().chain(unbatched_leads(target)), target);
            confirmation.limit = self.helm.spent() + WORK;
            let confirmed = confirmation.confirm(leads)?;
            self.tell_all(Ok(worded(confirmed, confirmation)));
            self.tell_all(ignored::offered_keys(solver, confirmation));
            let confirmed = crds::breaking_changes(solver, confirmation.trials, false)?;
            Ok(worded(confirmed, confirmation))
        });
    }

    /// An error only ends the look. The exploration meets it again, unless it was the server's coming.
    pub fn tell_all(&self, found: Found) {
        found.iter().flatten().for_each(self.tell);
    }

    fn look(&self, renders: Renders, packs: &[Pack], find: impl Fn(&mut Confirmation) -> Found) {
        let (Renders { new, old, .. }, helm) = (renders, self.helm);
        let copies = (new.1.copy_for(helm), old.map(|it| it.1.copy_for(helm)));
        let replays = |(it, _): (&Started, _)| Replays::knowing(Some(it.plain.clone()));
        self.tell_all(find(&mut Confirmation {
            trials: &mut Trials::new(copies.0, copies.1, packs, None),
            new: replays(new),
            old: old.map(replays).unwrap_or_default(),
            limit: helm.spent() + WORK,
            untried: Vec::new(),
        }));
    }
}

fn worded(
    confirmed: Vec<Confirmed>,
    Confirmation { trials, .. }: &Confirmation,
) -> Vec<OptionFinding> {
    findings(confirmed, trials.target(), &trials.kubernetes)
}
