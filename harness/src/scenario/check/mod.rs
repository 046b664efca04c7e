//! The keys of a check.

pub mod built_in_kinds;
pub mod cluster_subject;
pub mod count;
pub mod dotted_keys;
pub mod id_pattern;
pub mod keys;
pub mod matchers;
pub mod selector;
pub mod subject;
