//! The folder of installed programs: `NAME-VERSION/PROGRAM`, each made by one rename.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::package::Package;
use super::tool::Requirement;
use super::version::parse_version;
use super::{Home, ToolError, Version};
use crate::process::Runner;

const STAGING_PREFIX: &str = ".draft-";
const LOCK_POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub(super) struct Cache(PathBuf);

/// Only its holder may change the cache. The lock ends with the process.
pub(super) struct LockedCache {
    folder: PathBuf,
    _lock: File,
}

impl Cache {
    pub fn of(home: &Home) -> Self {
        Self(home.path().join("tools"))
    }

    /// The installed programs that meet `requirement`, newest first.
    pub fn programs(&self, requirement: Requirement) -> Vec<PathBuf> {
        let prefix = format!("{}-", Package::of(requirement.tool).name);
        let mut found: Vec<(Version, PathBuf)> = entries(&self.0)
            .filter_map(|(name, folder)| {
                let version = parse_version(name.strip_prefix(&prefix)?)?;
                Some((version, folder.join(requirement.tool.name())))
            })
            .filter(|(version, path)| requirement.is_met_by(*version) && path.is_file())
            .collect();
        found.sort();
        found.into_iter().rev().map(|(_, path)| path).collect()
    }

    /// Waits for other installs to end, and removes what a killed one left.
    pub async fn lock(&self, runner: &Runner) -> Result<LockedCache, ToolError> {
        fs::create_dir_all(&self.0).map_err(ToolError::writing(&self.0))?;
        let path = self.0.join(".lock");
        let lock = File::create(&path).map_err(ToolError::writing(&path))?;
        loop {
            match lock.try_lock() {
                Ok(()) => break,
                Err(TryLockError::Error(source)) => return Err(ToolError::Write { path, source }),
                Err(TryLockError::WouldBlock) => runner.recorder.waiting("another install to end"),
            }
            let pause = tokio::time::sleep(LOCK_POLL);
            let paused = runner.stop.run_until_cancelled(pause).await;
            paused.ok_or(ToolError::Stopped)?;
        }
        for (_, staging) in entries(&self.0).filter(|(name, _)| name.starts_with(STAGING_PREFIX)) {
            // One that cannot be removed only wastes space.
            let _ = fs::remove_dir_all(staging);
        }
        Ok(LockedCache {
            folder: self.0.clone(),
            _lock: lock,
        })
    }
}

impl LockedCache {
    /// A folder to work in. It is deleted when dropped, and never counts as installed.
    pub fn staging_dir(&self) -> Result<TempDir, ToolError> {
        tempfile::Builder::new()
            .prefix(STAGING_PREFIX)
            .tempdir_in(&self.folder)
            .map_err(ToolError::writing(&self.folder))
    }

    /// Where conda-forge's index is kept from one install to the next.
    pub fn conda_index(&self) -> PathBuf {
        self.folder.join(".conda-index")
    }

    /// Moves a finished staging folder into place, over a damaged install if there is one.
    pub fn publish(
        &self,
        mut staging: TempDir,
        package: Package,
        version: Version,
    ) -> Result<PathBuf, ToolError> {
        let folder = self.folder.join(format!("{}-{version}", package.name));
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(ToolError::writing(&folder))?;
        }
        fs::rename(staging.path(), &folder).map_err(ToolError::writing(&folder))?;
        staging.disable_cleanup(true);
        Ok(folder)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().into_string().ok()?, entry.path())))
}
