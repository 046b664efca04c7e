//! The versions of programs.

use crate::scenario::KubernetesVersion;

/// A program's version is written like that of Kubernetes, and always has a patch.
pub type Version = KubernetesVersion;

pub(super) const fn version(major: u32, minor: u32, patch: u32) -> Version {
    Version {
        major,
        minor,
        patch: Some(patch),
    }
}

/// Reads `1.34.3` or `v1.34.3`.
pub(super) fn parse_version(text: &str) -> Option<Version> {
    text.parse().ok().filter(|v: &Version| v.patch.is_some())
}
