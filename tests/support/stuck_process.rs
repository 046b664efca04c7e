//! A way to hold up a teardown.

use std::process::{Child, Command};

use nix::sys::ptrace;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;

use super::running::Running;

/// A process of the walk that cannot exit until this is dropped, so the teardown waits.
pub struct StuckProcess(Child);

impl StuckProcess {
    pub fn in_cluster(cluster: &str) -> Self {
        let mut sleep = Command::new("sleep");
        sleep.arg("1200").env("KINDWALK_CLUSTER", cluster);
        let stuck = Self(sleep.spawn().unwrap());
        ptrace::seize(stuck.id(), ptrace::Options::PTRACE_O_TRACEEXIT).unwrap();
        stuck
    }

    pub fn until_killed(&self, running: &mut Running) {
        let mut is_killed = false;
        running.until(|_| {
            let status = waitpid(self.id(), Some(WaitPidFlag::WNOHANG));
            is_killed |= matches!(status, Ok(WaitStatus::PtraceEvent(..)));
            is_killed
        });
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.0.id() as i32)
    }
}

impl Drop for StuckProcess {
    fn drop(&mut self) {
        let _ = self.0.kill();
        while let Ok(WaitStatus::PtraceEvent(..)) = {
            let _ = ptrace::detach(self.id(), None);
            waitpid(self.id(), None)
        } {}
    }
}
