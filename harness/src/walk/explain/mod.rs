//! Why a step failed, as far as the cluster can tell.

pub mod advice;
pub mod clues;
pub mod diagnostics;
pub mod pod_logs;
pub mod stuck;
