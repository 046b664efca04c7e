//! Finds a walk's processes by a variable that they inherit, and by its scripts' process groups.
//!
//! The variable alone misses a program that clears its environment, and on macOS the system's own
//! programs, such as bash, whose environment is hidden.

use std::ffi::OsString;
use std::time::{Duration, Instant};

use nix::unistd::{Pid, getpgid};
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::ClusterError;
use crate::process::NotedGroup;
use crate::wording::listed;

pub const VARIABLE: &str = "KINDWALK_CLUSTER";
/// What [`kill_all`] verifies, as the words after "no". It is less on macOS, where one of the
/// system's programs is missed once it has left its group.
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

/// Kills every process that carries the cluster's marker or is in one of `groups`, until a new listing finds none.
pub async fn kill_all(cluster: &str, groups: Vec<NotedGroup>) -> Result<(), ClusterError> {
    let marker = OsString::from(format!("{VARIABLE}={cluster}"));
    let killed = tokio::task::spawn_blocking(move || kill_until_none_left(&marker, &groups)).await;
    killed.map_err(cannot_list)?
}

fn cannot_list(error: impl std::fmt::Display) -> ClusterError {
    ClusterError::NotRemoved(format!("cannot list processes: {error}"))
}

fn kill_until_none_left(marker: &OsString, noted: &[NotedGroup]) -> Result<(), ClusterError> {
    let deadline = Instant::now() + KILL_TIMEOUT;
    let details = ProcessRefreshKind::nothing().without_tasks();
    let details = details.with_environ(UpdateKind::Always);
    // A dying process loses its environment before it has stopped writing files.
    let mut killed = Vec::new();
    let mut groups = None;
    loop {
        let mut system = System::new().map_err(cannot_list)?;
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let groups = groups.get_or_insert_with(|| still_there(noted, &system));
        let is_marked = |process: &Process| {
            let is_in_a_group = || group_of(process).is_some_and(|it| groups.contains(&it));
            (process.environ().contains(marker) || is_in_a_group())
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

fn still_there(noted: &[NotedGroup], system: &System) -> Vec<Pid> {
    let is_there = |noted: &&NotedGroup| {
        system.processes().values().any(|process| {
            group_of(process).is_some_and(|group| noted.began_with(group, process.start_time()))
        })
    };
    noted.iter().filter(is_there).map(|it| it.id).collect()
}

fn group_of(process: &Process) -> Option<Pid> {
    getpgid(Some(Pid::from_raw(process.pid().as_u32() as i32))).ok()
}
