//! `kindwalk audit`: of one package, of a team's releases, or of a repository's charts.

mod args;
mod package;
mod planning;
mod releases;
mod repository;

use std::path::Path;

use indexmap::IndexSet;

pub use args::Args;

use super::run::{prepare, walk_all};
use crate::audit::{Audit, printed, source};
use crate::cluster::ProviderChoice;
use crate::record::{Acceptance, Recorder, Via};
use crate::scenario::{Overrides, Plan, from_text};
use crate::suite::{Console, ExitStatus, Failure, Machine, Stream, is_ci, table, write_junit};
use crate::wording::in_backticks;
use planning::{Planning, notices};

const NO_ENGINE_IN_CI: &str = "no container engine answers, and CI is set, so the audit does not fall back to simulated nodes, \
     where no container runs. Start Docker or Podman, or ask for the simulation with `--provider local`.";

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let mut machine = Machine::start(console)?;
    machine.runner.recorder = Recorder::detached(vec![notices(console)]);
    let (audits, is_of_package) = choose(&Planning::new(&args, &machine, console)?)?;
    let audits = on_each_route(audits, &args.via, is_of_package);
    args.check_sync_options(&audits)?;
    // `--set` has gone to Helm.
    let overrides = Overrides {
        set: Vec::new(),
        ..args.options.selection.overrides()
    };
    let planned: Result<Vec<_>, _> = audits.iter().map(|it| walks_of(it, &overrides)).collect();
    let planned = planned?.concat();
    let accept = acceptances(&args, is_of_package, console);
    if args.print_scenario {
        console.say(scenarios(&audits, &accept).map_err(Failure::input)?);
        return Ok(ExitStatus::Passed);
    }
    if planned.is_empty() {
        if let Some(file) = &args.options.junit {
            write_junit(file, &[])?;
        }
        return Ok(ExitStatus::Passed);
    }
    let plans = args.options.selection.among(planned)?;
    let deploys = audits.iter().any(|it| it.stages.deploys());
    let wanted = match args.options.provider.unwrap_or_default() {
        ProviderChoice::Auto if !deploys => ProviderChoice::Fastest,
        wanted => wanted,
    };
    let mut batch = prepare(&plans, &args.options, Some(wanted), machine, console)?;
    let choice = &batch.config.choice;
    let is_simulated = !choice.provider.capabilities().runs_containers;
    if deploys && choice.is_automatic() && is_simulated && is_ci() {
        return Err(Failure::machine(NO_ENGINE_IN_CI));
    }
    batch.config.accept = accept;
    batch.config.hides_reports_from_git = args.from.is_empty();
    batch.config.variables = audits
        .iter()
        .flat_map(|it| it.servers.variables.clone())
        .collect();
    Ok(walk_all(&plans, batch))
}

/// With whether they are all of one package.
fn choose(planning: &Planning) -> Result<(Vec<Audit>, bool), Failure> {
    if planning.args.from.is_empty() && planning.args.to.is_none() {
        return Ok((repository::audits(planning)?, false));
    }
    Ok(match releases::of_sources(planning)? {
        Some(audits) => (audits, false),
        None => (package::audits(planning)?, true),
    })
}

/// What differs between the audits of one package goes into their names.
fn on_each_route(mut audits: Vec<Audit>, routes: &[Via], is_of_package: bool) -> Vec<Audit> {
    let mut rows = IndexSet::new();
    audits.retain(|it| !is_of_package || rows.insert(it.row.clone()));
    let (routes, mut all) = (IndexSet::<_>::from_iter(routes), Vec::new());
    for mut audit in audits {
        if rows.len() > 1 {
            audit.name += &format!("-{}", source::words(&audit.row));
        } else if routes.len() < 2 {
            audit.row.clear();
        } else if !is_of_package {
            audit.row.clone_from(&audit.name);
        }
        all.extend(routes.iter().map(|via| {
            let mut audit = audit.clone();
            audit.deployment.via = Some(**via);
            audit
                .name
                .extend((routes.len() > 1).then(|| format!("-{via}")));
            audit
        }));
        all.extend(routes.is_empty().then_some(audit));
    }
    all
}

/// In a repository, an entry that was written for one chart must not cover the others.
fn acceptances(args: &Args, is_of_package: bool, console: &Console) -> Vec<Acceptance> {
    let entries = args.options.acceptances().into_iter();
    let (entries, vague): (Vec<_>, Vec<_>) =
        entries.partition(|it| is_of_package || it.package.is_some());
    if !vague.is_empty() {
        let rules = IndexSet::<_>::from_iter(vague.iter().map(|it| &it.rule));
        console.write(Stream::Err, &format!(
            "warning: an `accept` entry with no `package` covers nothing in an audit of a repository's charts or releases. \
             Add `package: CHART`, or `package: \"*\"` for every chart, to each such entry for {}.",
            in_backticks(rules, usize::MAX)
        ));
    }
    entries
}

fn walks_of(audit: &Audit, overrides: &Overrides) -> Result<Vec<Plan>, Failure> {
    let mut plans = plans_of(audit, overrides)?;
    for fallback in audit.fallbacks() {
        for (plan, fallback) in plans.iter_mut().zip(plans_of(&fallback, overrides)?) {
            plan.fallbacks.push(fallback);
        }
    }
    Ok(plans)
}

fn plans_of(audit: &Audit, overrides: &Overrides) -> Result<Vec<Plan>, Failure> {
    let scenario = audit.scenario().map_err(Failure::input)?;
    let text = scenario.to_yaml().map_err(Failure::input)?;
    let stem = format!("audit-{}", audit.name);
    let plans = from_text(&text, &stem, Path::new("."), overrides);
    // A line number would point into text that the user has not seen.
    let mut plans = plans.map_err(|error| Failure::input(error.message))?;
    for plan in &mut plans {
        (plan.unfollowed, plan.is_walkable) = (audit.unfollowed.clone(), audit.is_walkable);
        plan.secrets.clone_from(&audit.secrets);
        if !audit.row.is_empty() {
            let place = [
                (table::ROW, audit.row.clone()),
                (table::COLUMN, audit.via().to_string()),
            ];
            plan.matrix
                .extend(place.map(|(key, value)| (key.to_owned(), value)));
        }
    }
    Ok(plans)
}

fn scenarios(audits: &[Audit], accept: &[Acceptance]) -> Result<String, String> {
    let text = |audit: &Audit| {
        let mut scenario = audit.scenario()?;
        scenario.accept = accept.to_vec();
        printed(scenario, &audit.secrets)
    };
    let texts: Result<Vec<_>, _> = audits
        .iter()
        .filter(|it| it.is_walkable)
        .map(text)
        .collect();
    Ok(texts?.join("\n---\n"))
}
