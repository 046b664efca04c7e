//! Installs from conda-forge, through whichever of its clients the user has.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::cache::LockedCache;
use super::package::Package;
use super::{ToolError, progress};
use crate::process::{Cmd, Finished, Runner};
use crate::scenario::KubernetesVersion;

/// In order of preference.
const CLIENTS: [&str; 4] = ["micromamba", "mamba", "conda", "pixi"];
const CHANNEL: &str = "conda-forge";
const TIMEOUT: Duration = Duration::from_secs(30 * 60);

pub(super) struct Conda {
    pub name: &'static str,
    path: PathBuf,
}

impl Conda {
    pub fn find(which: impl Fn(&str) -> Option<PathBuf>) -> Option<Self> {
        let client = |name| which(name).map(|path| Self { name, path });
        CLIENTS.into_iter().find_map(client)
    }

    /// Puts the package's programs in `to`. They are Go programs and need nothing else of their
    /// environment, so it is thrown away, with the unpacked packages.
    pub async fn fetch(
        &self,
        package: Package,
        version: KubernetesVersion,
        to: &Path,
        cache: &LockedCache,
        runner: &Runner,
    ) -> Result<(), ToolError> {
        let name = package.conda_name;
        let spec = match version.patch {
            Some(_) => format!("{name}=={version}"),
            None => format!("{name}={version}"),
        };
        let label = format!("{} to install {} {version}", self.name, package.name);
        let work = cache.staging_dir()?;
        let create = async {
            if self.name == "pixi" {
                self.pixi_environment(&spec, work.path(), runner).await
            } else {
                self.environment(&spec, work.path(), &cache.conda_index(), runner)
                    .await
            }
        };
        let prefix = progress::busy(&runner.recorder, &label, create).await?;
        for &tool in package.tools {
            // The client may have made a link into its packages, which are about to be deleted.
            fs::canonicalize(prefix.join("bin").join(tool.name()))
                .and_then(|file| {
                    let target = to.join(tool.name());
                    fs::hard_link(&file, &target).or_else(|_| fs::copy(&file, &target).map(drop))
                })
                .map_err(|error| ToolError::unusable(format!("{tool} of {spec}"), error))?;
        }
        self.unregister(&prefix, runner).await;
        Ok(())
    }

    /// mamba lists each environment in the user's home, and cannot be told not to. A line that
    /// stays there does no harm, so a failure is ignored.
    async fn unregister(&self, prefix: &Path, runner: &Runner) {
        if self.name.ends_with("mamba") {
            let cmd = Cmd::new(&self.path)
                .args(["env", "remove", "--yes", "--prefix"])
                .arg(prefix);
            let cmd = cmd.env("CONDA_PKGS_DIRS", prefix.with_file_name("pkgs"));
            let _ = runner.query(&cmd).await;
        }
    }

    async fn environment(
        &self,
        spec: &str,
        work: &Path,
        index: &Path,
        runner: &Runner,
    ) -> Result<PathBuf, ToolError> {
        let (prefix, packages) = (work.join("env"), work.join("pkgs"));
        fs::create_dir_all(index)
            .and_then(|()| fs::create_dir(&packages))
            .and_then(|()| std::os::unix::fs::symlink(index, packages.join("cache")))
            .map_err(ToolError::writing(&packages))?;
        let cmd = Cmd::new(&self.path)
            .args(["create", "--yes", "--no-deps", "--override-channels"])
            .args(["--channel", CHANNEL, "--prefix"])
            .arg(&prefix)
            .arg(spec)
            .env("CONDA_PKGS_DIRS", &packages)
            .env("CONDA_REGISTER_ENVS", "false");
        self.run(cmd, spec, runner).await?;
        Ok(prefix)
    }

    /// pixi picks the environment's folder itself, and is asked for it.
    async fn pixi_environment(
        &self,
        spec: &str,
        work: &Path,
        runner: &Runner,
    ) -> Result<PathBuf, ToolError> {
        let output = work.join("prefix");
        let cmd = Cmd::new(&self.path)
            .args(["exec", "--channel", CHANNEL, "--spec", spec])
            .args(["--", "printenv", "CONDA_PREFIX"])
            .env("PIXI_CACHE_DIR", work.join("pixi"))
            .dir(work)
            .stdout_to(&output);
        self.run(cmd, spec, runner).await?;
        let prefix = fs::read_to_string(&output).map_err(ToolError::writing(&output))?;
        Ok(prefix.trim_end_matches('\n').into())
    }

    async fn run(&self, cmd: Cmd, spec: &str, runner: &Runner) -> Result<(), ToolError> {
        let finished = runner.query(&cmd.timeout(TIMEOUT)).await;
        let name = self.name;
        let failed = |error| format!("{name} cannot get {spec} from {CHANNEL}: {error}");
        let finished = finished.and_then(Finished::success).map_err(failed);
        finished.map(drop).map_err(ToolError::Conda)
    }
}
