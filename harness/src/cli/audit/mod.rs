//! `kindwalk audit`: of one package, or of a repository's charts.

mod args;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

pub use args::Args;

use super::run::{prepare, walk_all};
use crate::audit::repository::{ChartRepository, ChoiceError, CtConfig, charts_in};
use crate::audit::{Audit, Version, printed};
use crate::cluster::ProviderChoice;
use crate::git::{Git, GitError, Tree};
use crate::process::Cmd;
use crate::record::{Acceptance, Entry, Event, Observer, Recorder};
use crate::report::printable;
use crate::scenario::{Chart, Location, Overrides, Plan, Source, from_text};
use crate::suite::{Console, ExitStatus, Failure, Machine, Stream, is_ci, write_junit};
use crate::wording::{in_backticks, listed};

const NO_ENGINE_IN_CI: &str = "no container engine answers, and CI is set, so the audit does not fall back to simulated nodes, \
     where no container runs. Start Docker or Podman, or ask for the simulation with `--provider local`.";

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let mut machine = Machine::start(console)?;
    machine.runner.recorder = Recorder::detached(vec![Arc::new(Notices(console.clone()))]);
    let (audits, variables) = match args.from.as_ref().or(args.to.as_ref()) {
        Some(from) => (vec![of_package(from, &args, &machine)?], Vec::new()),
        None => of_repository(&args, &machine, console)?,
    };
    // `--set` has gone to Helm.
    let overrides = Overrides {
        set: Vec::new(),
        ..args.options.selection.overrides()
    };
    let planned: Result<Vec<_>, _> = audits.iter().map(|it| walks_of(it, &overrides)).collect();
    let planned = planned?.concat();
    let accept = acceptances(&args, console);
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
    batch.config.hides_reports_from_git = args.from.is_none();
    batch.config.variables = variables;
    Ok(walk_all(&plans, batch))
}

/// Shows what no walk's log can hold, such as Git's retries while the charts are chosen.
struct Notices(Console);

impl Observer for Notices {
    fn entry(&self, entry: &Entry) {
        if let Event::Notice { text } = &entry.event {
            self.0.write(Stream::Err, &printable(text));
        }
    }
}

/// In a repository, an entry that was written for one chart must not cover the others.
fn acceptances(args: &Args, console: &Console) -> Vec<Acceptance> {
    let is_of_package = args.from.is_some() || args.to.is_some();
    let entries = args.options.acceptances().into_iter();
    let (entries, vague): (Vec<_>, Vec<_>) =
        entries.partition(|it| is_of_package || it.package.is_some());
    if !vague.is_empty() {
        let rules = IndexSet::<_>::from_iter(vague.iter().map(|it| &it.rule));
        console.write(Stream::Err, &format!(
            "warning: an `accept` entry with no `package` covers nothing in an audit of a repository's charts. \
             Add `package: CHART`, or `package: \"*\"` for every chart, to each such entry for {}.",
            in_backticks(rules, usize::MAX)
        ));
    }
    entries
}

fn of_package(from: &str, args: &Args, machine: &Machine) -> Result<Audit, Failure> {
    let to = args.to.as_deref().map(|it| args.detect(it)).transpose()?;
    let mut audit = args.audits()?(args.detect(from)?);
    audit.from.git_ref.clone_from(&args.from_ref);
    audit.from.values_files.clone_from(&args.from_values);
    audit.to = to.map(|source| Version {
        values_files: args.to_values.clone(),
        ..Version::of(source)
    });
    let is_from_repo = |it: &Source| matches!(it, Source::Chart(c) if c.reference().repo.is_some());
    if args.repo.is_some() && !audit.sources().chain(&audit.stages.with).any(is_from_repo) {
        return Err(Failure::input(
            "--repo needs a source that reads NAME or NAME@VERSION",
        ));
    }
    if let Some(name) = &args.from_ref {
        let path = local_path(&mut audit.from.source).ok_or(Failure::input(
            "--from-ref needs --to to be a file or a folder",
        ))?;
        let earlier = path_at(name, Path::new(from), path, machine);
        *path = machine.handle.block_on(earlier).map_err(git_failure)?;
    }
    Ok(audit)
}

fn local_path(source: &mut Source) -> Option<&mut PathBuf> {
    match source {
        Source::Chart(Chart::Local(path)) | Source::Kustomize(Location::Path(path)) => Some(path),
        Source::Manifests(all) => match &mut all[..] {
            [Location::Path(path)] => Some(path),
            _ => None,
        },
        _ => None,
    }
}

/// Where the source was at a ref. The path as it was typed comes first, since a link in it may have changed.
async fn path_at(
    name: &str,
    typed: &Path,
    real: &Path,
    machine: &Machine,
) -> Result<PathBuf, GitError> {
    let git = Git::knowing(name, real, &machine.runner).await?;
    let tree = Tree::of(&git, name).await?;
    let mut typed = std::path::absolute(typed)?;
    // Its Chart.yaml stands for a folder.
    if real.is_dir() && typed.is_file() {
        typed.pop();
    }
    let found = match git.inside(&typed).and_then(|it| tree.find(&it)) {
        Err(GitError::Missing(..) | GitError::Outside(..)) => tree.find(real),
        found => found,
    };
    Ok(found?.real)
}

fn git_failure(error: GitError) -> Failure {
    match error {
        GitError::SubmoduleCommit { .. } | GitError::Outage(..) => Failure::machine(error),
        _ => Failure::input(error),
    }
}

type Variables = Vec<(String, String)>;

fn of_repository(
    args: &Args,
    machine: &Machine,
    console: &Console,
) -> Result<(Vec<Audit>, Variables), Failure> {
    let file = args.config.clone().or_else(CtConfig::find);
    if file.is_none() && args.changed_since.is_none() && !args.all {
        return Err(Failure::input(what_to_audit(&args.folders)));
    }
    let config = file.as_deref().map(CtConfig::read).transpose();
    let config = config.map_err(Failure::input)?.unwrap_or_default();
    // Where stdout is the scenarios, it must hold nothing else.
    let stream = if args.print_scenario {
        Stream::Err
    } else {
        Stream::Out
    };
    let say = |line: &str| console.write(stream, &printable(line));
    if let Some(file) = &file {
        let unused = match &config.unused[..] {
            [] => String::new(),
            unused => format!(" Unused: {}.", listed(unused, usize::MAX)),
        };
        say(&format!("Read {}.{unused}", file.display()));
    }
    let default = [PathBuf::from("charts")];
    let folders = [&args.folders[..], &config.chart_dirs]
        .into_iter()
        .find(|it| !it.is_empty());
    let changed_since = match &args.changed_since {
        Some(Some(name)) => Some(name.clone()),
        None if args.all => None,
        _ => Some(config.target()),
    };
    let repository = ChartRepository {
        folders: folders.unwrap_or(&default),
        excluded: &[&args.exclude[..], &config.excluded_charts].concat(),
        changed_since: changed_since.as_deref(),
        remote: config.remote(),
        takes_all: args.all,
    };
    let from_flags = args.audits()?;
    let audit = |chart| {
        let mut audit = from_flags(chart);
        audit.servers.repositories.clone_from(&config.repositories);
        audit.deployment.helm_args = [&config.helm_args[..], &audit.deployment.helm_args].concat();
        audit.stages.timeout = audit.stages.timeout.or(config.timeout.clone());
        audit
    };
    let choosing = repository.choose(audit, &machine.runner);
    let chosen = machine.handle.block_on(choosing);
    let chosen = chosen.map_err(|error| match error {
        ChoiceError::Git(error) => git_failure(error),
        ChoiceError::CannotTell(_) => Failure::machine(error),
        _ => Failure::input(error),
    })?;
    chosen.lines.iter().for_each(|line| say(line));
    Ok((chosen.audits, config.variables))
}

fn what_to_audit(folders: &[PathBuf]) -> String {
    let line = |flags: &[&str]| {
        let audit = Cmd::new("kindwalk").arg("audit");
        audit.args(flags).args(folders).line()
    };
    let changed = line(&["--changed-since", "origin/main"]);
    match folders {
        [] => "say what to audit: --from SRC for one package, or --changed-since REF for a repository's charts".into(),
        [only] if !has_charts_below(only) => format!(
            "say how to audit it: `{}` as it is, or `{changed}` with its upgrade, if it changed",
            line(&["--from"])
        ),
        _ => format!(
            "say which charts to audit: `{}` for each as it is, or `{changed}` for those that changed, with their upgrade",
            line(&["--all"])
        ),
    }
}

fn has_charts_below(folder: &Path) -> bool {
    (folder.canonicalize()).is_ok_and(|real| charts_in(&real).iter().any(|it| *it != real))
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
    plans.map_err(|error| Failure::input(error.message))
}

fn scenarios(audits: &[Audit], accept: &[Acceptance]) -> Result<String, String> {
    let text = |audit: &Audit| {
        let mut scenario = audit.scenario()?;
        scenario.accept = accept.to_vec();
        printed(scenario)
    };
    let texts: Result<Vec<_>, _> = audits.iter().map(text).collect();
    Ok(texts?.join("\n---\n"))
}
