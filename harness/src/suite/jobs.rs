//! How many walks run at once, in one process or across several.

use std::fs::{self, File, TryLockError};
use std::num::NonZeroUsize;
use std::time::Duration;

use sysinfo::System;

use super::{Failure, Machine};
use crate::cluster::{Choice, Size};
use crate::record::Capabilities;

const MIB: u64 = 1 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub fn default_jobs(choice: &Choice) -> usize {
    let here = Size {
        cores: std::thread::available_parallelism().map_or(1, NonZeroUsize::get),
        memory: free_memory().unwrap_or(u64::MAX),
    };
    let size = (choice.engine.as_ref()).map_or(here, |engine| here.min(engine.size));
    jobs_for(choice.provider.capabilities(), size.cores, size.memory)
}

fn free_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let limit = system.cgroup_limits().map(|limits| limits.total_memory);
    Some(system.available_memory().min(limit.unwrap_or(u64::MAX)))
}

/// Walks mostly wait, so there are more of them than cores.
fn jobs_for(provider: Capabilities, cores: usize, memory: u64) -> usize {
    let (by_cores, each) = match provider.runs_containers {
        // Past a few clusters, the engine is what they wait for. The provider minds inotify.
        true => ((cores + 1).min(6), 1536 * MIB),
        false => ((cores * 2).min(16), 768 * MIB),
    };
    by_cores.min((memory / each) as usize).max(1)
}

/// Waits for one of `jobs` locks that all processes share. `None` if a signal came first.
pub fn take_slot(machine: &Machine, jobs: usize) -> Result<Option<File>, Failure> {
    let folder = machine.home.path().join("slots");
    fs::create_dir_all(&folder).map_err(Failure::writing(&folder))?;
    while !machine.is_stopped() {
        for number in 1..=jobs {
            let path = folder.join(format!("{number}.lock"));
            let slot = File::create(&path).map_err(Failure::writing(&path))?;
            match slot.try_lock() {
                Ok(()) => return Ok(Some(slot)),
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(Failure::writing(&path)(error)),
            }
        }
        // No call waits for whichever of several locks comes free.
        std::thread::sleep(POLL_INTERVAL);
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::Provider;

    #[test]
    fn cores_and_memory_both_bound_the_default() {
        let [kind, local] = [Provider::Kind, Provider::Local].map(Provider::capabilities);
        assert_eq!(jobs_for(kind, 2, 16_000 * MIB), 3);
        assert_eq!(jobs_for(local, 2, 16_000 * MIB), 4);
        assert_eq!(jobs_for(kind, 64, 3_500 * MIB), 2);
        assert_eq!(jobs_for(local, 64, 0), 1);
    }
}
