//! The versions of Helm with which a sound chart would fail.

use super::version::{Version, version};

/// The first with `--dry-run=server` and `--plain-http`.
const OLDEST: Version = version(3, 13, 0);
/// It waits out its timeout for a hook that is gone already. 4.2.2 took the change back.
const HANGS_ON_HOOKS: Version = version(4, 2, 1);

/// Why it cannot work, as the rest of a sentence that starts with "which".
pub(super) fn flaw(helm: Version) -> Option<&'static str> {
    if helm < OLDEST {
        Some("has no `--dry-run=server`")
    } else if helm == HANGS_ON_HOOKS {
        Some("hangs on hooks under `--wait`")
    } else if helm.major > 4 {
        Some("is newer than kindwalk knows")
    } else {
        None
    }
}

pub(super) fn suitable() -> String {
    format!("3 or 4 (from {OLDEST}, and not {HANGS_ON_HOOKS})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_versions_that_cannot_work_have_a_flaw() {
        let has_flaw = |text: &str| flaw(text.parse().unwrap()).is_some();
        for text in ["2.17.0", "3.12.3", "4.2.1", "5.0.0"] {
            assert!(has_flaw(text), "{text}");
        }
        for text in ["3.13.0", "3.16.4", "3.21.1", "4.1.1", "4.2.0", "4.2.2"] {
            assert!(!has_flaw(text), "{text}");
        }
    }
}
