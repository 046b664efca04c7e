//! Installs from conda-forge, through whichever of its clients the user has.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::cache::LockedCache;
use super::package::Package;
use super::{ToolError, Version, progress};
use crate::process::{Cmd, Finished, Runner};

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
        version: Version,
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
        let (mut prefix, packages) = (work.path().join("env"), work.path().join("pkgs"));
        let (is_pixi, prefix_file) = (self.name == "pixi", work.path().join("prefix"));
        let create = if is_pixi {
            // pixi picks the environment's folder itself, and is asked for it.
            Cmd::new(&self.path)
                .args(["exec", "--channel", CHANNEL, "--spec", &spec])
                .args(["--", "printenv", "CONDA_PREFIX"])
                .env("PIXI_CACHE_DIR", work.path().join("pixi"))
                .dir(work.path())
                .stdout_to(&prefix_file)
        } else {
            fs::create_dir_all(cache.conda_index())
                .and_then(|()| fs::create_dir(&packages))
                .and_then(|()| symlink(cache.conda_index(), packages.join("cache")))
                .map_err(ToolError::writing(&packages))?;
            Cmd::new(&self.path)
                .args(["create", "--yes", "--no-deps", "--override-channels"])
                .args(["--channel", CHANNEL, "--prefix"])
                .arg(&prefix)
                .arg(&spec)
                .env("CONDA_PKGS_DIRS", &packages)
                .env("CONDA_REGISTER_ENVS", "false")
        };
        let create = create.timeout(TIMEOUT);
        let created = progress::busy(&runner.recorder, &label, runner.query(&create)).await;
        if let Err(error) = created.and_then(Finished::success) {
            let message = format!("{} cannot get {spec} from {CHANNEL}: {error}", self.name);
            return Err(ToolError::Conda(message));
        }
        if is_pixi {
            let text =
                fs::read_to_string(&prefix_file).map_err(ToolError::writing(&prefix_file))?;
            prefix = text.trim_end_matches('\n').into();
        }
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
}
