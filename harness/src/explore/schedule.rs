//! Which packs are rendered, and in which order, within the budget.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::plan::{Pack, Probe, Risk, Solver, object_probes, pack, probes, sample};
use super::render::{Batches, Work};
use super::symptom::spread_of;
use super::values::{Circumstance, Configuration, Key};
use crate::finding::options::Spread;

/// A chart with no more probes than this has each rendered alone.
const PACKS_AIMED_AT: usize = 70;
const MAX_PACK_SIZE: usize = 14;
/// To examine a render, with its dry runs.
const WORK_OF_A_VERDICT: Work = 12;

#[derive(Default)]
pub struct Schedule {
    pub packs: Vec<Pack>,
    /// The keys of the packs that the budget has no room for.
    pub cut_off: Vec<Key>,
    /// The keys that the package's own values try.
    pub tried_by_base: BTreeSet<Key>,
}

pub fn schedule(solver: &Solver, new: &Batches, old: Option<&Batches>, mut room: Work) -> Schedule {
    let (model, mut all) = (solver.model, probes(solver, || new.helm.has_time()));
    let base = Vec::from_iter(all.extract_if(.., |it| it.configuration.len() == 0));
    let is_unchanged = |probe: &Probe| {
        let old = old.map(|it| &it.target.model);
        let file = old.and_then(|it| {
            it.reading
                .files
                .get(&it.file_named(&model.charts.templates[probe.file].name)?)
        });
        file.map(|it| it.digest) == model.reading.files.get(&probe.file).map(|it| it.digest)
    };
    // What a change has touched comes first, and what subcharts do last.
    let rank = |it: &Probe| {
        (
            it.risk,
            is_unchanged(it),
            model.charts.templates[it.file].chart > 0,
        )
    };
    all.sort_by_cached_key(rank);
    let size = all.len().div_ceil(PACKS_AIMED_AT).clamp(1, MAX_PACK_SIZE);
    let mut packs = pack(solver, all, Some(size));
    let changed = packs
        .iter()
        .take_while(|it| old.is_some() && rank(&it.probes[0]) < (Risk::Low, true, false));
    let after_changed = changed.count();
    packs.splice(after_changed..after_changed, wide_packs(solver));
    // The package's own values, if they break the render.
    let own = new.target.own.clone().map(|configuration| Probe {
        configuration,
        goals: Vec::new(),
        file: 0,
        keys: BTreeSet::new(),
        risk: Risk::Low,
    });
    packs.splice(0..0, own.map(Pack::from));
    let mut fits = |pack: &&Pack| {
        let work = new.work(&pack.configuration) + old.map_or(0, |it| it.work(&pack.configuration));
        room.checked_sub(work + WORK_OF_A_VERDICT)
            .map(|left| room = left)
            .is_some()
    };

    let cut = packs.split_off(packs.iter().take_while(|it| fits(it)).count());
    let keys = cut
        .into_iter()
        .flat_map(|it| it.probes)
        .flat_map(|it| it.keys);
    Schedule {
        packs,
        cut_off: Vec::from_iter(IndexSet::<_>::from_iter(keys)),
        tried_by_base: base.into_iter().flat_map(|it| it.keys).collect(),
    }
}

/// As many objects as can be on at once: elsewhere, and with the settings that are meant for them all.
fn wide_packs(solver: &Solver) -> Vec<Pack> {
    use Circumstance::*;
    let (model, none) = (solver.model, Configuration::default());
    let mut extras = vec![
        none.clone().under([OtherRelease, OtherNamespace, Digest]),
        none.clone().under([LongRelease]),
    ];

    extras.extend(
        model
            .charts
            .mentions("KubeVersion")
            .then(|| none.clone().under([VendorVersion])),
    );
    // Two of one kind would hide each other.
    let mut broad = Vec::<(Vec<_>, Configuration)>::new();
    for key in BTreeSet::from_iter(model.reading.uses.keys().map(Key::settable)) {
        let Some(spread) = spread_of(&key) else {
            continue;
        };
        let at = broad
            .iter()
            .position(|it| !it.0.contains(&spread))
            .unwrap_or(broad.len());
        broad.resize(broad.len().max(at + 1), Default::default());
        broad[at].0.push(spread);
        broad[at]
            .1
            .settings
            .insert(key.clone(), sample(model, &key));
    }
    // There, what still names the release's namespace stands out.
    let moves = |spreads: &[Spread]| {
        spreads
            .contains(&Spread::Namespace)
            .then_some(OtherNamespace)
    };
    extras.extend(
        broad
            .into_iter()
            .map(|(spreads, it)| it.under(moves(&spreads))),
    );
    let mut objects = object_probes(solver);
    // Turning a subchart on takes a process of its own, and its objects are not the chart's to answer for.
    objects.retain(|it| model.switches_in(&it.configuration).len() == 0);
    let mut wide = pack(solver, objects, None);
    wide.sort_by_key(|it| Reverse(it.probes.len()));
    let mut packs = Vec::new();
    for (pack, extra) in wide
        .iter()
        .take(3)
        .flat_map(|pack| extras.iter().map(move |it| (pack, it)))
    {
        let with_extra = |probe: &Probe| {
            Some(Probe {
                configuration: probe.configuration.with(extra)?,

                ..probe.clone()
            })
        };
        let probes = Vec::from_iter(pack.probes.iter().filter_map(with_extra));
        let all = probes
            .iter()
            .try_fold(extra.clone(), |all, it| all.with(&it.configuration));
        packs.extend(
            all.filter(|_| !probes.is_empty())
                .map(|configuration| Pack {
                    configuration,
                    probes,
                    is_wide: true,
                }),
        );
    }
    packs
}
