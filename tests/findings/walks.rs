//! The walks that these tests share.

use std::sync::LazyLock;

use super::found::Found;
use crate::support::walk::LOCAL;

pub static BLAME: LazyLock<Found> = LazyLock::new(|| Found::by("blame", LOCAL, &[]));
pub static DELETES: LazyLock<Found> = LazyLock::new(|| Found::by("deletes", LOCAL, &[]));
pub static FRESH: LazyLock<Found> = LazyLock::new(|| failing_on("warning", "fresh"));
pub static REFUSALS: LazyLock<Found> = LazyLock::new(|| Found::by("refusals", LOCAL, &[]));
pub static STUCK: LazyLock<Found> = LazyLock::new(|| Found::by("stuck", LOCAL, &[]));
pub static SUBJECTS: LazyLock<Found> = LazyLock::new(|| failing_on("warning", "subjects"));
pub static UPGRADES: LazyLock<Found> = LazyLock::new(|| failing_on("error", "upgrades"));

fn failing_on(severity: &str, scenario: &str) -> Found {
    Found::by(scenario, LOCAL, &["--fail-on", severity])
}
