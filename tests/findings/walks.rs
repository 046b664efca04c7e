//! The walks that these tests share.

use std::sync::LazyLock;

use super::found::Found;
use crate::support::walk::LOCAL;

const STRICT: &[&str] = &["--fail-on", "warning"];

pub static DELETES: LazyLock<Found> = LazyLock::new(|| Found::by("deletes", LOCAL, &[]));
pub static FAULTS: LazyLock<Found> = LazyLock::new(|| Found::by("faults", LOCAL, &[]));
pub static FRESH: LazyLock<Found> = LazyLock::new(|| Found::by("fresh", LOCAL, STRICT));
pub static UPGRADES: LazyLock<Found> = LazyLock::new(|| Found::by("upgrades", LOCAL, STRICT));
pub static STACK: LazyLock<Found> = LazyLock::new(|| Found::by("stack", LOCAL, &[]));
