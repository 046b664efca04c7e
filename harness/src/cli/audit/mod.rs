//! `kindwalk audit`: of one package, or of a repository's charts.

mod args;

use std::path::{Path, PathBuf};

pub use args::Args;

use super::paths::plans;
use super::run::{prepare, walk_all};
use crate::audit::{Audit, ChartRepository, CtConfig};
use crate::git::{Git, GitError};
use crate::model::{Severity, listed};
use crate::report::printable;
use crate::scenario::{Chart, Location, Overrides, Plan, Source, from_text};
use crate::suite::{Console, ExitStatus, FailOn, Failure, Machine, Stream, write_junit};

pub fn run(mut args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    args.options
        .fail_on
        .get_or_insert(FailOn(Some(Severity::Error)));
    let machine = Machine::start(console)?;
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
    if args.print_scenario {
        print_scenarios(&audits, &args, console)?;
        return Ok(ExitStatus::Passed);
    }
    if planned.is_empty() {
        args.options
            .junit
            .iter()
            .try_for_each(|file| write_junit(file, &[]))?;
        return Ok(ExitStatus::Passed);
    }
    let plans = plans(args.options.selection.among(planned)?);
    let mut batch = prepare(&plans, &args.options, machine, console)?;
    batch.config.loads_present_images = true;
    batch.config.hides_reports_from_git = args.from.is_none();
    batch.config.variables = variables;
    Ok(walk_all(&plans, batch))
}

fn of_package(from: &str, args: &Args, machine: &Machine) -> Result<Audit, Failure> {
    let audit = Audit {
        to: args.to.as_deref().map(|it| args.detect(it)).transpose()?,
        from_ref: args.from_ref.clone(),
        ..args.audits()?(args.detect(from)?)
    };
    let is_from_repo = |it: &Source| matches!(it, Source::Chart(c) if c.reference().repo.is_some());
    let sources = || audit.to.iter().chain([&audit.from]).chain(&audit.with);
    if args.repo.is_some() && !sources().any(is_from_repo) {
        return Err(Failure::input(
            "--repo needs a source that reads NAME or NAME@VERSION",
        ));
    }
    if let Some(name) = &audit.from_ref {
        let path = local_path(&audit.from).ok_or(Failure::input(
            "--from-ref needs --to to be a file or a folder",
        ))?;
        let exists = machine.handle.block_on(exists_at(path, name, machine));
        exists.map_err(Failure::input)?;
    }
    Ok(audit)
}

fn local_path(source: &Source) -> Option<&Path> {
    match source {
        Source::Chart(Chart::Local(path)) | Source::Kustomize(Location::Path(path)) => Some(path),
        Source::Manifests(all) => match &all[..] {
            [Location::Path(path)] => Some(path),
            _ => None,
        },
        _ => None,
    }
}

async fn exists_at(path: &Path, name: &str, machine: &Machine) -> Result<(), GitError> {
    let git = Git::containing(path, &machine.runner).await?;
    let files = git.files_at(&git.commit(name).await?).await?;
    match files.iter().any(|file| file.starts_with(path)) {
        true => Ok(()),
        false => Err(GitError::Missing(git.relative(path)?, name.to_owned())),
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
        return Err(Failure::input(
            "say what to audit: --from SRC for one package, or --changed-since REF for a repository's charts",
        ));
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
        let unused = (!config.unused.is_empty())
            .then(|| format!(" Unused: {}.", listed(&config.unused, usize::MAX)));
        say(&format!(
            "Read {}.{}",
            file.display(),
            unused.unwrap_or_default()
        ));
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
        let audit = from_flags(chart);
        Audit {
            repositories: config.repositories.clone(),
            helm_args: [&config.helm_args[..], &audit.helm_args].concat(),
            timeout: audit.timeout.clone().or(config.timeout.clone()),
            may_skip_upgrade: true,
            ..audit
        }
    };
    let chosen = machine
        .handle
        .block_on(repository.choose(audit, &machine.runner));
    let chosen = chosen.map_err(Failure::input)?;
    chosen.lines.iter().for_each(|line| say(line));
    Ok((chosen.audits, config.variables))
}

fn walks_of(audit: &Audit, overrides: &Overrides) -> Result<Vec<Plan>, Failure> {
    let text = audit.scenario().and_then(|scenario| scenario.to_yaml());
    let plans = from_text(
        &text.map_err(Failure::input)?,
        &audit.stem(),
        Path::new("."),
        overrides,
    );
    // A line number would point into text that the user has not seen.
    let mut plans = plans.map_err(|error| Failure::input(error.message))?;
    if let Some(alone) = audit.without_upgrade() {
        for (plan, alone) in plans.iter_mut().zip(walks_of(&alone, overrides)?) {
            plan.without_upgrade = Some(Box::new(alone));
        }
    }
    Ok(plans)
}

fn print_scenarios(audits: &[Audit], args: &Args, console: &Console) -> Result<(), Failure> {
    let text = |audit: &Audit| {
        let mut scenario = audit.scenario()?;
        scenario.accept = args.options.acceptances();
        Ok::<_, String>(scenario.to_yaml()?.trim_end().to_owned())
    };
    let texts: Result<Vec<_>, _> = audits.iter().map(text).collect();
    console.say("# `kindwalk run FILE --fail-on error` fails on the same findings as the audit.");
    console.say(texts.map_err(Failure::input)?.join("\n---\n"));
    Ok(())
}
