//! The versions of programs, and those of Helm with which a sound chart would fail.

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

/// The first with `--dry-run=server` and `--plain-http`.
const OLDEST_HELM: Version = version(3, 13, 0);
/// It waits out its timeout for a hook that is gone already. 4.2.2 took the change back.
const HANGS_ON_HOOKS: Version = version(4, 2, 1);

/// Why it cannot work, as the rest of a sentence that starts with "which".
pub(super) fn helm_flaw(helm: Version) -> Option<&'static str> {
    if helm < OLDEST_HELM {
        Some("has no `--dry-run=server`")
    } else if helm == HANGS_ON_HOOKS {
        Some("hangs on hooks under `--wait`")
    } else if helm.major > 4 {
        Some("is newer than kindwalk knows")
    } else {
        None
    }
}

pub(super) fn suitable_helms() -> String {
    format!("3 or 4 (from {OLDEST_HELM}, and not {HANGS_ON_HOOKS})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_versions_that_cannot_work_have_a_flaw() {
        let has_flaw = |text: &str| helm_flaw(text.parse().unwrap()).is_some();
        for text in ["2.17.0", "3.12.3", "4.2.1", "5.0.0"] {
            assert!(has_flaw(text), "{text}");
        }
        for text in ["3.13.0", "3.16.4", "3.21.1", "4.1.1", "4.2.0", "4.2.2"] {
            assert!(!has_flaw(text), "{text}");
        }
    }
}
