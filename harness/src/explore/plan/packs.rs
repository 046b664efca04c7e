//! Puts probes together, so that one render tries them all.

use std::collections::BTreeSet;

use super::probes::Probe;
use super::solver::Solver;
use crate::explore::values::{Configuration, Key};

/// How many packs are filled at once. Neighbouring keys go to different ones, since some faults
/// show only while a neighbour is empty.
const DEALT_TO: usize = 3;
const MAX_OPEN: usize = 12;

#[derive(Clone)]
pub struct Pack {
    pub configuration: Configuration,
    pub probes: Vec<Probe>,
    /// It is for many objects at once, and not for its probes' keys.
    pub is_wide: bool,
}

impl From<Probe> for Pack {
    fn from(probe: Probe) -> Self {
        Self {
            configuration: probe.configuration.clone(),
            probes: vec![probe],
            is_wide: false,
        }
    }
}

/// A pack that has room, with the keys that its probes' goals depend on.
struct Open {
    index: usize,
    watched: Vec<BTreeSet<Key>>,
}

/// The packs keep the order of their first probes. With no `size`, they are as few as can be.
pub fn pack(solver: &Solver, probes: Vec<Probe>, size: Option<usize>) -> Vec<Pack> {
    let (mut packs, mut open) = (Vec::<Pack>::new(), Vec::<Open>::new());
    let (size, least_open) = size.map_or((usize::MAX, 0), |it| (it, DEALT_TO));
    for probe in probes {
        let watched = BTreeSet::from_iter(probe.goals.iter().flat_map(|it| it.keys()).cloned());
        let mut candidates = open.iter().enumerate().filter(|_| open.len() >= least_open);
        let joined = candidates.find_map(|(at, it)| {
            Some((
                at,
                packs[it.index].with(&it.watched, &probe, &watched, solver)?,
            ))
        });
        let mut chosen = match joined {
            Some((at, configuration)) => {
                packs[open[at].index].configuration = configuration;
                packs[open[at].index].probes.push(probe);
                open.remove(at)
            }
            None => {
                packs.push(probe.into());
                Open {
                    index: packs.len() - 1,
                    watched: Vec::new(),
                }
            }
        };
        chosen.watched.push(watched);
        if chosen.watched.len() < size {
            open.insert(if least_open == 0 { 0 } else { open.len() }, chosen);
        }
        if open.len() > MAX_OPEN {
            open.remove(0);
        }
    }
    packs
}

impl Pack {
    fn with(
        &self,
        own_keys: &[BTreeSet<Key>],
        probe: &Probe,
        its_keys: &BTreeSet<Key>,
        solver: &Solver,
    ) -> Option<Configuration> {
        let (model, own, theirs) = (solver.model, &self.configuration, &probe.configuration);
        let is_alike = self.probes[0].risk == probe.risk
            && model.switches_in(own) == model.switches_in(theirs);
        let both = is_alike.then(|| own.with(theirs))??;
        let is_kept = |probe: &Probe, keys: &BTreeSet<Key>, added: &Configuration| {
            let is_touched =
                !added.circumstances.is_empty() || keys.iter().any(|it| added.touches(it));
            !is_touched
                || probe
                    .goals
                    .iter()
                    .all(|it| it.holds(&both, &model.base) != Some(false))
        };
        let are_kept = self
            .probes
            .iter()
            .zip(own_keys)
            .all(|(it, keys)| is_kept(it, keys, theirs));
        (are_kept && is_kept(probe, its_keys, own) && solver.refusal_of(&both).is_none())
            .then_some(both)
    }
}
