//! An exploration from start to end.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::chart::Template;
use super::confirm::{Confirmation, Confirmed, Replays};
use super::findings::{Placed, described, findings};
use super::plan::{Pack, Probe, Risk, Solver};
use super::render::{Batches, Helm, Rendering, Target, Work};
use super::request::{ExploreError, Explored, Obstacle, Request, Server};
use super::schedule::schedule;
use super::search::{Lead, Search};
use super::start::start;
use super::symptom::{Referee, Symptom, weigh};
use super::trials::Trials;
use super::trials::is_comparable;
use super::values::{Circumstance, Configuration};
use super::{crds, ignored, reach};
use crate::finding::Age;
use crate::finding::options::{Fault, Weight};
use crate::wording::listed;

/// Of the cases that one cause has, how many are replayed and told.
const REPLAYS_FOR_A_CAUSE: usize = 6;
const REPLAYS_FOR_A_NOTE: usize = 3;

/// `server` waits until there is one.
pub fn explore(
    request: &Request,
    helm: &Helm,
    server: impl FnOnce() -> Option<Server>,
) -> Result<Explored, ExploreError> {
    // A second of budget buys less than a second of work, so that a slower machine gets as far.
    let allowance = Work::try_from(request.budget.as_millis() * 2 / 3).unwrap_or(Work::MAX / 100);
    let share = |percent: Work| allowance * percent / 100;
    let versions = Vec::from_iter([&request.new].into_iter().chain(&request.old));
    let mut started = helm.side_by_side(&versions, |it| {
        start(it, request.kubernetes.as_deref(), helm)
    })?;
    let (target, plain) = started.remove(0);
    let mut explored = Explored {
        obstacles: target.model.obstacles.clone(),
        ..Explored::default()
    };
    let old = started.pop().filter(|(_, made)| {
        explored
            .obstacles
            .extend(failure(made).map(Obstacle::OldDoesNotRender));
        made.files().is_some()
    });
    let targets = Vec::from_iter([&target].into_iter().chain(old.as_ref().map(|it| &it.0)));
    if let Some(why) = failure(&plain) {
        return Ok(unrenderable(request, &target, &plain, why, old.is_some()));
    }
    let mut batches = helm.side_by_side(&targets, |it| Batches::start(it, helm))?;
    let (mut new, mut old_batches) = (batches.remove(0), batches.pop());
    let is_garbled = || new.base().is_whole() != plain.is_whole();
    let garbled = || is_garbled().then(|| "It prints something else than the chart itself.".into());
    if let Some(why) = failure(new.base()).or_else(garbled) {
        explored.obstacles.push(Obstacle::CannotBeDriven(why));
        return Ok(explored);
    }
    if let Some(why) = old_batches.as_ref().and_then(|it| failure(it.base())) {
        explored.obstacles.push(Obstacle::OldDoesNotRender(why));
        old_batches = None;
    }
    let solver = Solver::new(&target.model);
    let mut schedule = schedule(
        &solver,
        &new,
        old_batches.as_ref(),
        share(50).saturating_sub(helm.spent()),
    );
    if let Some(configuration) = target.own.clone() {
        schedule.packs.insert(
            0,
            Pack::from(Probe {
                configuration,
                goals: Vec::new(),
                file: 0,
                keys: Default::default(),
                risk: Risk::Low,
            }),
        );
    }
    // All that takes no server comes first, since the cluster may still be starting.
    new.render(schedule.packs.iter().map(|it| &it.configuration))?;
    if let Some(old) = &mut old_batches {
        let packs = schedule.packs.iter().map(|it| &it.configuration);
        old.render(packs.filter(|it| is_comparable(it) && new.get(it).is_whole()))?;
    }
    let waiting = Instant::now();
    let referee = Referee::new(server().ok_or(ExploreError::Stopped)?);
    *helm.deadline.lock() += waiting.elapsed();
    let ever_made = new
        .all()
        .flat_map(|it| it.1.objects())
        .map(|it| it.1.id.clone())
        .collect();
    let mut trials = Trials {
        helm,
        new,
        old: old_batches,
        referee,
        ever_made,
    };

    let none = Configuration::default();
    let own = trials.observe(&[(&none, None)])?.concat();
    let known = HashSet::from_iter(own.iter().map(Symptom::signature));
    let mut search = Search {
        trials: &mut trials,
        solver: &solver,
        known,
        limit: share(80),
        skipped: Vec::new(),
    };
    let found = search.run(&schedule.packs)?;
    schedule.cut_off.extend(search.skipped);
    let own = own
        .into_iter()
        .filter(|it| !(request.is_deployed && it.is_found_by_deploying()));
    let own = own.filter_map(|symptom| {
        weigh(&symptom, &none, &target.model).map(|weight| Lead::new(none.clone(), symptom, weight))
    });
    let leads = worth_a_replay(own.chain(found).chain(unbatched_leads(&target)), &target);

    // The last quarter of the time is kept for the replays.
    *helm.deadline.lock() += request.budget / 4;
    let (mut replays, mut old_replays) = (Replays::default(), Replays::default());
    if trials.kubernetes().rsplit_once('.').map(|it| it.0)
        == target.kubernetes.rsplit_once('.').map(|it| it.0)
    {
        replays.0.insert(none.clone(), plain);
        old_replays
            .0
            .extend(old.as_ref().map(|it| (none.clone(), it.1.clone())));
    }
    let mut confirmation = Confirmation {
        trials: &mut trials,
        new: &mut replays,
        old: &mut old_replays,
        limit: allowance,
    };
    let given = ignored::given_values(&solver, &mut confirmation)?;
    let offered = ignored::offered_keys(&solver, &mut confirmation)?;
    let (mut confirmed, unconfirmed) = confirmation.confirm(leads)?;
    confirmed.extend(crds::breaking_changes(&solver, &trials)?);
    explored.findings = findings(confirmed, &target, trials.kubernetes());
    explored.findings.extend(given.into_iter().chain(offered));
    explored
        .findings
        .sort_by_key(|it| (Reverse(it.severity()), it.age));
    explored.obstacles.extend(runaways(&trials.new));
    let unconfirmed = unconfirmed
        .into_iter()
        .flat_map(|it| it.configuration.settings.into_keys());
    explored.reach = reach::reach(&trials.new, &schedule, unconfirmed.collect());
    explored.reach.ran_out_of_time = helm.ran_out_of_time.load(Relaxed);
    if explored.reach.ran_out_of_time && explored.reach.configurations <= 1 {
        explored.obstacles.push(Obstacle::NoTime);
    }
    explored.reach.unserved_kinds = Vec::from_iter(trials.referee.unserved_kinds);
    Ok(explored)
}

fn failure(made: &Rendering) -> Option<String> {
    Some(match made {
        Rendering::Made(_) => return None,
        Rendering::Refused(words, _) => words.clone(),
        Rendering::Failed(error) => error.on_one_line(),
        Rendering::Runaway(how) => format!("Helm {how}. A template may loop, or make too much."),
        Rendering::Untried => "Helm did not finish within the budget. A template may loop.".into(),
    })
}

/// A walk that deploys the chart says itself why that fails.
fn unrenderable(
    request: &Request,
    target: &Target,
    plain: &Rendering,
    why: String,
    has_old_rendered: bool,
) -> Explored {
    let age = match &request.old {
        Some(_) if has_old_rendered => Age::New,
        Some(_) => Age::Preexisting,
        None => Age::Unknown,
    };
    let symptom = Symptom::of_failure(plain, &target.model)
        .filter(|_| matches!(plain, Rendering::Failed(_)) && !request.is_deployed);
    let lead = symptom.map(|symptom| Lead::new(Configuration::default(), symptom, Weight::Full));
    let confirmed = Vec::from_iter(lead.map(|lead| Confirmed { lead, age }));
    Explored {
        findings: findings(confirmed, target, &target.kubernetes),
        obstacles: vec![Obstacle::DoesNotRender(why)],
        ..Explored::default()
    }
}

/// What Helm checks before it runs a template shows in no batch. These are only suspicions, for a replay to test.
fn unbatched_leads(target: &Target) -> Vec<Lead> {
    let (charts, mut leads) = (&target.model.charts, Vec::new());
    let mut suspect = |circumstance, fault| {
        let configuration = Configuration::default().under([circumstance]);
        leads.push(Lead::new(
            configuration,
            Symptom { file: None, fault },
            Weight::Full,
        ));
    };
    if charts
        .root()
        .metadata
        .kube_version
        .as_ref()
        .is_some_and(|it| !it.contains('-'))
    {
        suspect(Circumstance::VendorVersion, Fault::Refused(String::new()));
    }
    // As a subchart it gets `global`, and its templates have other names.
    let depends_on_place = |it: &Template| {
        regex::regex!(r#"IsRoot|"[\w-]+/templates/|(hasKey|kindIs|typeIs).*global"#)
            .is_match(&charts.text(&it.path))
    };
    if charts.files.contains_key("values.schema.json")
        || charts.templates.iter().any(depends_on_place)
    {
        suspect(Circumstance::Subchart, Fault::Refused(String::new()));
    }
    leads
}

/// The most serious first.
fn worth_a_replay(leads: impl Iterator<Item = Lead>, target: &Target) -> Vec<Lead> {
    let mut all = Vec::from_iter(leads.map(|it| Placed::new(it, &target.model)));
    all.sort_by_key(|it| {
        (
            it.is_note(),
            !target.is_own(&it.lead.configuration),
            it.lead.configuration.len(),
        )
    });
    let mut kept = Vec::<Placed>::new();
    for placed in all {
        let alike = kept.iter().filter(|it| it.has_same_cause(&placed));
        let replays = HashSet::<_>::from_iter(alike.map(|it| &it.lead.configuration));
        let is_free = kept
            .iter()
            .any(|it| it.lead.configuration == placed.lead.configuration);
        let room = if placed.is_note() {
            REPLAYS_FOR_A_NOTE
        } else {
            REPLAYS_FOR_A_CAUSE
        };
        // A long name is another name too.
        let is_repeat = placed.lead.configuration.has(&Circumstance::LongRelease)
            && kept
                .iter()
                .any(|it| !it.is_note() && it.lead.symptom.is_like(&placed.lead.symptom));
        if !is_repeat && (is_free || replays.len() < room) {
            kept.push(placed);
        }
    }
    kept.into_iter().map(|it| it.lead).collect()
}

/// The least configuration with which Helm ran away, since the larger ones only repeat it.
fn runaways(batches: &Batches) -> Option<Obstacle> {
    let all = batches
        .all()
        .filter_map(|(configuration, made)| match made {
            Rendering::Runaway(how) => Some((
                configuration.len(),
                listed(described(configuration), 5),
                *how,
            )),
            _ => None,
        });
    all.min()
        .map(|(_, values, how)| Obstacle::Runaway { values, how })
}
