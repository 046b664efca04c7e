//! Finds a walk's processes by a variable that they inherit. Process ids will not do: they are reused.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::ClusterError;
use crate::model::listed;

pub const VARIABLE: &str = "KINDWALK_CLUSTER";
/// What [`kill_all`] verifies, as the words after "no". It is less on macOS, which hides the
/// environment of its own programs, such as bash.
pub const NONE_LEFT: &str = if cfg!(target_os = "macos") {
    "process that is known to be the walk's is left"
} else {
    "process of the walk is left"
};
const KILL_TIMEOUT: Duration = Duration::from_secs(15);
/// Podman has no daemon, so its helpers inherit the variable, though other containers share them.
const PODMAN_HELPERS: [&str; 6] = [
    "aardvark-dns",
    "catatonit",
    "conmon",
    "pasta",
    "pasta.avx2",
    "slirp4netns",
];

/// Kills every process that carries the cluster's marker, until a new listing finds none.
pub async fn kill_all(cluster: &str) -> Result<(), ClusterError> {
    let marker = OsString::from(format!("{VARIABLE}={cluster}"));
    let killed = tokio::task::spawn_blocking(move || kill_until_none_left(&marker)).await;
    killed.map_err(cannot_list)?
}

fn cannot_list(error: impl std::fmt::Display) -> ClusterError {
    ClusterError::NotRemoved(format!("cannot list processes: {error}"))
}

fn kill_until_none_left(marker: &OsString) -> Result<(), ClusterError> {
    let deadline = Instant::now() + KILL_TIMEOUT;
    let details = ProcessRefreshKind::nothing().without_tasks();
    let details = details.with_environ(UpdateKind::Always);
    // A dying process loses its environment before it has stopped writing files.
    let mut killed = Vec::new();
    loop {
        let mut system = System::new().map_err(cannot_list)?;
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let is_marked = |process: &Process| {
            process.environ().contains(marker)
                && process.pid().as_u32() != std::process::id()
                && !PODMAN_HELPERS.iter().any(|name| process.name() == *name)
        };
        let mut left = Vec::new();
        for process in system.processes().values() {
            let identity = (process.pid(), process.start_time());
            if is_marked(process) {
                process.kill();
                killed.push(identity);
            }
            if killed.contains(&identity) && process.status() != ProcessStatus::Zombie {
                left.push(format!("{} ({})", process.name().display(), process.pid()));
            }
        }
        if left.is_empty() {
            return Ok(());
        }
        if Instant::now() > deadline {
            let left = listed(left, 5);
            return Err(ClusterError::NotRemoved(format!("cannot kill {left}")));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}
