//! Kubernetes' objects as plain data, and what can be read from them. No I/O.
//!
//! Import from `kube` itself. The public modules are those whose names need their topic: `rbac::may`.

pub mod argocd;
mod audit_log;
pub mod backends;
mod change;
mod crd;
pub mod custom;
mod difference;
#[cfg(test)]
pub mod fixture;
mod helm_annotations;
mod hook;
mod hook_tracker;
mod id;
mod inventory;
mod kind;
pub mod links;
mod managed_fields;
pub mod manager;
mod noise;
mod object;
mod pod;
mod quantity;
pub mod rbac;
mod readiness;
mod snapshot;
mod storage;
mod typed;

pub use audit_log::{AUDIT_POLICY, AuditEvent, Request, Writes, name_actors, resource_name};
pub use change::{Change, ChangeKind, FieldChange, InventorySummary, Leftover};
pub use crd::{CrdState, PackageCrd, remove_ca_bundle};
pub use difference::{Difference, Segment, differences, json_excerpt};
pub use helm_annotations::has_keep_policy;
pub use hook::{Hook, HookPhase};
pub use hook_tracker::{HookOutcome, HookRun, HookTracker, PlannedHook};
pub use id::{Id, IdPattern};
pub use inventory::{Inventory, Item};
pub use kind::{Kind, KindKey};
pub use manager::FIELD_MANAGER;
pub use noise::{is_noise, is_significant, significant_part};
pub use object::{Object, api_group, each, items, or_empty, text};
pub use pod::health::crash::{Crash, crash_loop};
pub use pod::health::log_errors::{error_lines, shape};
#[cfg(test)]
pub use pod::health::pull::PullFailure;
pub use pod::health::pull::{ImagePullError, Pull, has_failed_pull, pulls, pulls_of};
pub use pod::health::scheduling::{
    Crowding, Misfit, deadlocked_pods, misfits, usable_nodes, without_preemption,
};
pub use pod::health::start_failure::{StartFailure, Stuck, start_failures};
pub use pod::image::{ImageRef, Images, PullPolicy, image_fields};
pub use pod::ports::{has_number, is_for_monitoring, port_text, service_ports, target_port};
pub use pod::references::{
    PodReference, changed_keys, is_certificate, is_salted_hash, keys_of, references, value_of,
};
pub use pod::rollout::{max_unavailable, replicas, revision, scaled};
pub use pod::security::{Level, Standards};
pub use pod::status::ContainerStatusExt;
pub use pod::template::{PodTemplate, WORKLOAD_KINDS, is_volume_of_the_pod, pod_selector};
pub use pod::workloads::{pods, with_pods, workload_of, workloads};
pub use quantity::Quantity;
pub use readiness::{Readiness, describe_condition, readiness, why_terminating};
pub use snapshot::{Delta, JournalEntry, KindStore, Snapshot, StoreState};
pub use storage::{
    LOCAL_PATH_PROVISIONER, PROVISIONED_BY, STORAGE_NAMESPACE, STORAGE_PROVISIONER, is_shared,
};
