//! `kubectl kustomize`, which fetches remote bases while it builds.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::complaint::Outage;
use crate::complaint::kustomize::{has_fetched, unexplained_url};
use crate::outage::outlast;
use crate::package::{Fetcher, PackageError, Result};
use crate::process::{Cmd, Commands, Finished};
use crate::record::Exit;
use crate::scenario::Location;
use crate::tools::{ToolError, download};

/// Only a server makes a build take this long.
const TIMEOUT: Duration = Duration::from_secs(180);

/// Builds a kustomization into a file that is named after `label`.
pub async fn kustomize(
    location: &Location,
    label: &str,
    fetcher: &Fetcher<'_>,
    commands: &Commands<'_>,
) -> Result<PathBuf> {
    let Fetcher { runner, files, .. } = fetcher;
    let file = files.path(&format!("{label}.yaml"));
    let cmd = Cmd::new("kubectl").arg("kustomize").stdout_to(&file);
    let cmd = match location {
        Location::Path(path) => cmd.arg(files.argument(path)),
        Location::Url(url) => fetcher.need_network(url).map(|()| cmd.arg(url))?,
    };
    let cmd = cmd.dir(&files.working_dir).timeout(TIMEOUT);
    let outage = |it: &Result<_, _>| outage_in_kustomize(it.as_ref().ok()?);
    let build = || outlast(runner, || runner.run(&cmd), outage);
    // The wait for a server is no part of the step's time.
    let _pause = commands.clock.pause();
    let mut finished = build().await?;
    if outage_in_kustomize(&finished).is_none()
        && let Some(url) = unexplained_url(&finished.output)
        && is_served(url, &files.path("base.yaml"), fetcher).await?
    {
        finished = build().await?;
    }
    if let Some(outage) = outage_in_kustomize(&finished) {
        let said = finished.describe();
        return Err(PackageError::Network(format!("{outage}\n{said}")));
    }
    commands.keep_output(&finished)?;
    Ok(file)
}

async fn is_served(url: &str, file: &Path, fetcher: &Fetcher<'_>) -> Result<bool> {
    match download(url, file, fetcher.offline, fetcher.runner).await {
        Err(error @ (ToolError::Outage { .. } | ToolError::Stopped)) => Err(error.into()),
        downloaded => Ok(downloaded.is_ok()),
    }
}

/// Kustomize quotes the files that it cannot read, and those may hold any words.
fn outage_in_kustomize(finished: &Finished) -> Option<Outage> {
    let may_be_outage = match finished.exit {
        Exit::Code(code) => code != 0 && has_fetched(&finished.output),
        _ => true,
    };
    Outage::of_command(finished, "The server of a remote base").filter(|_| may_be_outage)
}
