//! What rules are commonly written with.

pub use crate::finding::rule::{Judge, Outcome, Prevention, Resolution, RouteAdvice, Rule};
pub use crate::finding::violation::{Evidence, Text, Violation, distinct, ids};
pub use crate::finding::{Case, Draft, Facts, PackageStep, Version};
pub use crate::kube::{
    HookPhase, Id, Object, PodTemplate, Snapshot, differences, pods, workload_of, workloads,
};
pub use crate::manifest::Declared;
pub use crate::record::{Operation, Severity, Via};
pub use crate::wording::{by_count, counted, listed};
