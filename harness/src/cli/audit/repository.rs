//! `kindwalk audit` on a repository: its charts, and a team's releases.

use std::path::{Path, PathBuf};

use super::planning::{Planning, git_failure};
use super::releases;
use crate::audit::Audit;
use crate::audit::repository::{ChartRepository, ChoiceError, CtConfig, charts_in};
use crate::process::Cmd;
use crate::suite::Failure;
use crate::wording::listed;

pub fn audits(planning: &Planning) -> Result<Vec<Audit>, Failure> {
    let (Planning { args, machine, .. }, say) = (planning, |line: &str| planning.say(line));
    let file = args.config.clone().or_else(CtConfig::find);
    if file.is_none() && args.changed_since.is_none() && !args.all {
        return Err(Failure::input(what_to_audit(&args.folders)));
    }
    let config = file.as_deref().map(CtConfig::read).transpose();
    let config = config.map_err(Failure::input)?.unwrap_or_default();
    if let Some(file) = &file {
        let unused = match &config.unused[..] {
            [] => String::new(),
            unused => format!(" Unused: {}.", listed(unused, usize::MAX)),
        };
        say(&format!("Read {}.{unused}", file.display()));
    }
    let is_platform =
        !Path::new("charts").exists() && releases::path_of(Path::new("."), args).is_some();
    let default = [PathBuf::from(if is_platform { "." } else { "charts" })];
    let folders = [&args.folders[..], &config.chart_dirs]
        .into_iter()
        .find(|it| !it.is_empty());
    let changed_since = match &args.changed_since {
        Some(Some(name)) => Some(name.clone()),
        None if args.all => None,
        _ => Some(config.target()),
    };
    let (mut folders, mut audits) = (folders.unwrap_or(&default).to_vec(), Vec::new());
    let mut excluded = [&args.exclude[..], &config.excluded_charts].concat();
    let with_releases = Vec::from_iter(folders.iter().filter_map(|it| releases::path_of(it, args)));
    if !with_releases.is_empty() {
        let since = changed_since.as_deref().map(|it| (it, config.remote()));
        let sides = releases::read(&with_releases, since, planning)?;
        // A chart that a release takes is audited with that release's values.
        let taken = Vec::from_iter(sides.own_charts().map(Path::to_owned));
        folders.retain(|it| {
            let real = it.canonicalize().unwrap_or_default();
            !with_releases.contains(&real) || charts_in(&real).iter().any(|it| !taken.contains(it))
        });
        excluded.extend(taken.iter().map(|it| it.display().to_string()));
        audits = releases::audits(sides, args.all, planning)?;
    }
    if folders.is_empty() {
        return Ok(audits);
    }
    let repository = ChartRepository {
        folders: &folders,
        excluded: &excluded,
        changed_since: changed_since.as_deref(),
        remote: config.remote(),
        takes_all: args.all,
    };
    let from_flags = args.audits()?;
    let audit = |chart| {
        let mut audit = from_flags(chart);
        audit.servers.repositories.clone_from(&config.repositories);
        audit.servers.variables.clone_from(&config.variables);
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
    audits.extend(chosen.audits);
    Ok(audits)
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
