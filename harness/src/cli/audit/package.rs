//! `kindwalk audit` on one package, from one earlier version or from several.

use std::path::{Path, PathBuf};

use super::planning::{Planning, git_failure};
use crate::audit::{Audit, Version, earlier_releases};
use crate::git::{Git, GitError, Tree};
use crate::package::{Downloads, Fetcher, Files, PackageError, failed};
use crate::scenario::{Chart, ChartRef, Location, Source};
use crate::suite::{Failure, Machine};
use crate::tools::Tool;

/// One for each version to start from.
pub fn audits(planning: &Planning) -> Result<Vec<Audit>, Failure> {
    let args = planning.args;
    let mut audits = Vec::new();
    for from in args
        .from
        .iter()
        .chain(args.to.iter().filter(|_| args.from.is_empty()))
    {
        let audit = of_package(from, planning)?;
        let Source::Chart(Chart::Remote(chart)) = &audit.from.source else {
            audits.push(Audit {
                row: from.clone(),
                ..audit
            });
            continue;
        };
        let versions = match earlier_releases::count_of(chart)
            .transpose()
            .map_err(Failure::input)?
        {
            Some(count) => last_minors(chart, count, &audit, planning)?
                .into_iter()
                .map(Some)
                .collect(),
            None => vec![chart.version.clone()],
        };
        for version in versions {
            let mut audit = audit.clone();
            audit.row = version.clone().unwrap_or(audit.name.clone());
            audit.from.source = Source::Chart(Chart::Remote(ChartRef {
                version,
                ..chart.clone()
            }));
            audits.push(audit);
        }
    }
    Ok(audits)
}

/// Below the version of --to, if that is in the same place.
fn last_minors(
    chart: &ChartRef,
    count: usize,
    audit: &Audit,
    planning: &Planning,
) -> Result<Vec<String>, Failure> {
    let limit = audit.to.as_ref().and_then(|to| match &to.source {
        Source::Chart(Chart::Remote(to))
            if (&to.reference, &to.repo) == (&chart.reference, &chart.repo) =>
        {
            earlier_releases::parse(to.version.as_ref()?)
        }
        _ => None,
    });
    let (toolbox, access) = (
        &planning.toolbox,
        audit.access_of_from().map_err(Failure::input)?,
    );
    let versions = planning.block_on(async {
        let folder = toolbox.folder.path();
        let scratch = tempfile::tempdir_in(folder).map_err(failed("write to", folder))?;
        let fetcher = Fetcher {
            runner: &toolbox.runner_with(&[Tool::Helm]).await?,
            files: &Files::new(scratch.path(), folder),
            offline: planning.args.options.offline,
            variables: &[],
            downloads: &Downloads::default(),
        };
        earlier_releases::last_minors(chart, count, limit, &access, &fetcher).await
    });
    planning.machine.check_signal()?;
    versions.map_err(|error| match error {
        PackageError::Failed(_) => Failure::input(error),
        _ => Failure::machine(error),
    })
}

fn of_package(from: &str, Planning { args, machine, .. }: &Planning) -> Result<Audit, Failure> {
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
