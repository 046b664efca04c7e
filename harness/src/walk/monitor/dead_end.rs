//! Why a wait cannot succeed.

use std::fmt;

use crate::finding::Fault;
use crate::finding::limits::Lack;
use crate::kube::{Crash, Id, ImageRef};

#[derive(Clone, PartialEq)]
pub(super) enum DeadEnd {
    /// Of a new pod.
    Deadlock(Id),
    LockedOut(Box<Fault>),
    JobFailed(Id),
    /// A hook, and an object that the package makes only after it.
    HookWaits(Id, Id),
    /// A workload, and a hook that is made only once it is ready.
    WaitsForHook(Id, Id),
    Unpullable(Id, ImageRef),
    CrashLoop(Id, Crash),
    ClusterLacks(Lack),
}

impl fmt::Display for DeadEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Deadlock(pod) => write!(
                f,
                "{pod} cannot be scheduled beside the old pod, which stays until it is ready"
            ),
            Self::LockedOut(fault) => f.write_str(&fault.1.word(&fault.0)),
            Self::JobFailed(job) => write!(f, "{job} has failed"),
            Self::HookWaits(hook, id) => {
                write!(f, "the hook {hook} needs {id}, which is made only after it")
            }
            Self::WaitsForHook(id, hook) => {
                write!(
                    f,
                    "{id} needs the hook {hook}, which is made only once it is ready"
                )
            }
            Self::Unpullable(pod, image) => {
                write!(f, "the image {image} of {pod} cannot be pulled")
            }
            Self::CrashLoop(pod, crash) => write!(
                f,
                "the container {} of {pod} has ended {} times, last with exit code {}",
                crash.container, crash.runs, crash.exit_code
            ),
            Self::ClusterLacks(lack) => f.write_str(&lack.clause()),
        }
    }
}
