//! The walks that these tests share.

use std::sync::LazyLock;

use crate::findings::walk;
use crate::support::{LOCAL, Walked};

const STRICT: &[&str] = &["--fail-on", "warning"];

pub static DELETES: LazyLock<Walked> = LazyLock::new(|| walk("deletes", LOCAL, &[]));

pub static FAULTS: LazyLock<Walked> = LazyLock::new(|| walk("faults", LOCAL, &[]));

pub static FRESH: LazyLock<Walked> = LazyLock::new(|| walk("fresh", LOCAL, STRICT));

pub static UPGRADES: LazyLock<Walked> = LazyLock::new(|| walk("upgrades", LOCAL, STRICT));

pub static STACK: LazyLock<Walked> = LazyLock::new(|| walk("stack", LOCAL, &[]));
