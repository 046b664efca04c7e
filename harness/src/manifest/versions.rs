//! What the numbers of two versions say of the step between them.

use regex::regex;

/// Of `v1.2.3`, `1.2-alpine` or `16`. A year or a hash has none.
fn major_and_minor(version: &str) -> Option<(u32, u32)> {
    let parts = regex!(r"^v?(\d{1,3})(?:\.(\d+)|-|$)").captures(version)?;
    let minor = parts.get(2).and_then(|it| it.as_str().parse().ok());
    Some((parts[1].parse().ok()?, minor.unwrap_or_default()))
}

/// By how many major versions it goes up, if it does.
pub fn majors_crossed(old: &str, new: &str) -> Option<u32> {
    let (old, new) = major_and_minor(old).zip(major_and_minor(new))?;
    new.0.checked_sub(old.0).filter(|it| *it > 0)
}

/// By semver, where below 1.0 a minor version may break too.
pub fn announces_a_break(old: Option<&str>, new: Option<&str>) -> bool {
    let both = old
        .and_then(major_and_minor)
        .zip(new.and_then(major_and_minor));
    both.is_some_and(|(old, new)| old.0 != new.0 || old.0 == 0 && old.1 != new.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_number_crosses_a_major_version() {
        assert_eq!(majors_crossed("v1.9.0", "3.0-alpine"), Some(2));
        assert_eq!(majors_crossed("16", "17-bookworm"), Some(1));
        for (old, new) in [
            ("1.1", "1.2"),
            ("2.0", "1.0"),
            ("2024.1.1", "2025.1.1"),
            ("1a2b3c", "2a2b3c"),
        ] {
            assert_eq!(majors_crossed(old, new), None, "{old} {new}");
        }
    }

    #[test]
    fn a_minor_version_announces_a_break_only_below_one() {
        let announces = |old, new| announces_a_break(Some(old), Some(new));
        assert!(announces("1.4.0", "2.0.0") && announces("0.6.0", "0.7.0"));
        assert!(!announces("1.4.0", "1.5.0") && !announces("0.6.0", "0.6.1"));
        assert!(!announces_a_break(None, Some("2.0.0")));
    }
}
