//! `kindwalk audit` on a helmfile, on HelmReleases or on Applications.

use std::path::{Path, PathBuf};

use super::args::Args;
use super::planning::{Planning, git_failure};
use crate::audit::releases::{Sides, SidesError, choose};
use crate::audit::{Audit, source};
use crate::platform::{Layout, ReadError, Reader};
use crate::record::Via;
use crate::suite::Failure;

/// The real path, if it names releases. `--via kubectl` takes HelmReleases and Applications as plain manifests.
pub fn path_of(text: &Path, args: &Args) -> Option<PathBuf> {
    let is_a_name = args.repo.is_some() && text.components().count() == 1 && !text.is_file();
    let path = source::real_path(text).ok().filter(|_| !is_a_name)?;
    let layout = Layout::of(&path);
    let are_manifests = args.via == [Via::Kubectl] && layout.helmfiles.is_empty();
    (!layout.is_empty() && !are_manifests).then_some(path)
}

/// `None` if the sources are packages.
pub fn of_sources(planning: &Planning) -> Result<Option<Vec<Audit>>, Failure> {
    let args = planning.args;
    let given = Vec::from_iter(
        args.from
            .iter()
            .chain(&args.to)
            .map(|it| path_of(it.as_ref(), args)),
    );
    if given.iter().all(Option::is_none) {
        return Ok(None);
    }
    let reader = reader(planning);
    let sides = planning.block_on(async {
        Some(match (&given[..], &args.from_ref, &args.to) {
            ([Some(to)], Some(name), _) => {
                Sides::since((name, "origin", true), std::slice::from_ref(to), &reader).await
            }
            ([Some(only)], ..) => Sides::of(std::slice::from_ref(only), &reader).await,
            ([Some(from), Some(to)], _, Some(_)) => Sides::between(from, to, &reader).await,
            _ => return None,
        })
    });
    let mixed = "for a helmfile, HelmReleases or Applications, give one --from, and a --to of that kind too";
    audits(
        sides.ok_or(Failure::input(mixed))?.map_err(failure)?,
        false,
        planning,
    )
    .map(Some)
}

/// `since` is a ref, and the remote that may have it.
pub fn read(
    paths: &[PathBuf],
    since: Option<(&str, &str)>,
    planning: &Planning,
) -> Result<Sides, Failure> {
    let reader = reader(planning);
    let sides = match since {
        Some((name, remote)) => {
            planning.block_on(Sides::since((name, remote, false), paths, &reader))
        }
        None => planning.block_on(Sides::of(paths, &reader)),
    };
    sides.map_err(failure)
}

pub fn audits(sides: Sides, takes_all: bool, planning: &Planning) -> Result<Vec<Audit>, Failure> {
    let args = planning.args;
    planning.machine.check_signal()?;
    args.refuse_flags_of_one_package()?;
    if sides.after.is_empty() && sides.before.iter().all(Vec::is_empty) {
        return Err(Failure::input(
            "these files have no release that is turned on. If a helmfile needs an environment, name that with --environment.",
        ));
    }
    let here = std::env::current_dir().unwrap_or_default();
    let chosen = choose(&sides, takes_all, &args.exclude, args.audits()?, &here);
    chosen.lines.iter().for_each(|line| planning.say(line));
    Ok(chosen.audits)
}

fn reader<'a>(planning: &'a Planning) -> Reader<'a> {
    Reader {
        toolbox: &planning.toolbox,
        environment: planning.args.environment.as_deref(),
        offline: planning.args.options.offline,
    }
}

fn failure(error: SidesError) -> Failure {
    match error {
        SidesError::Git(error) => git_failure(error),
        SidesError::Read(ReadError::Tool(_) | ReadError::Process(_)) => Failure::machine(error),
        SidesError::Read(_) => Failure::input(error),
    }
}
