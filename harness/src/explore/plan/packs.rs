//! Puts probes together, so that one render tries them all.

use super::probes::Probe;
use super::solver::Solver;
use crate::explore::values::Configuration;

/// How many packs are filled at once. Neighbouring keys go to different ones, since some faults
/// show only while a neighbour is empty.
const DEALT_TO: usize = 3;
const MAX_OPEN: usize = 12;

#[derive(Clone)]
pub struct Pack {
    pub configuration: Configuration,
    pub probes: Vec<Probe>,
}

impl From<Probe> for Pack {
    fn from(probe: Probe) -> Self {
        Self {
            configuration: probe.configuration.clone(),
            probes: vec![probe],
        }
    }
}

/// The packs keep the order of their first probes. With no `size`, they are as few as can be.
pub fn pack(solver: &Solver, probes: Vec<Probe>, size: Option<usize>) -> Vec<Pack> {
    let (mut packs, mut open) = (Vec::<Pack>::new(), Vec::<usize>::new());
    let (size, least_open) = size.map_or((usize::MAX, 0), |it| (it, DEALT_TO));
    for probe in probes {
        let candidates = open.iter().enumerate().filter(|_| open.len() >= least_open);
        let mut joined =
            candidates.filter_map(|(at, it)| Some((at, packs[*it].with(&probe, solver)?)));
        let index = match joined.next() {
            Some((at, configuration)) => {
                let index = open.remove(at);
                packs[index].configuration = configuration;
                packs[index].probes.push(probe);
                index
            }
            None => {
                packs.push(probe.into());
                packs.len() - 1
            }
        };
        if packs[index].probes.len() < size {
            open.insert(if least_open == 0 { 0 } else { open.len() }, index);
        }
        if open.len() > MAX_OPEN {
            open.remove(0);
        }
    }
    packs
}

impl Pack {
    fn with(&self, probe: &Probe, solver: &Solver) -> Option<Configuration> {
        let (model, own, theirs) = (solver.model, &self.configuration, &probe.configuration);
        let is_alike = self.probes[0].risk == probe.risk
            && model.switches_in(own) == model.switches_in(theirs);
        let both = is_alike.then(|| own.with(theirs))??;
        let is_kept = |it: &Probe| it.goal.holds(&both, &model.base) != Some(false);
        (self.probes.iter().chain([probe]).all(is_kept) && solver.refusal_of(&both).is_none())
            .then_some(both)
    }
}
