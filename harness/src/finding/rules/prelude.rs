//! What nearly every rule is written with.

pub use crate::finding::rule::{Judge, Outcome, Prevention, Resolution, Rule};
pub use crate::finding::violation::{Evidence, Text, Violation, distinct, ids};
pub use crate::finding::{Case, Draft, Facts, PackageStep, Version};
pub use crate::kube::{Id, Object};
pub use crate::manifest::Declared;
pub use crate::record::{Operation, Severity};
pub use crate::wording::{by_count, counted, listed};
