//! Ways to run kindwalk and to read what it left. The benchmark uses them too.
//!
//! A test starts with a [`Project`], which gives commands. A command that has ended is a [`Ran`].
//! The folder that a walk wrote is a [`Record`], and [`Walked`] is the two together.

pub mod binary;
mod chart_server;
mod charts;
mod docker;
mod files;
mod findings;
mod git;
mod guide;
mod image_registry;
mod leftovers;
pub mod many_crds;
mod project;
mod ran;
mod record;
mod running;
mod scenarios;
pub mod shared_server;
pub mod step_cases;
#[cfg(target_os = "linux")]
mod stuck_process;
mod walked;

pub use chart_server::{ChartServer, Reply, serve};
pub use charts::{CHART, WRONG_SHA256, chart_yaml, config_map, hook, job};
pub use docker::{containers_of, dangling_volumes, docker};
pub use files::{files_under, in_repository, names_in};
pub use guide::Guide;
pub use image_registry::Registry;
pub use project::{KIND, LOCAL, Project};
pub use ran::{Exits, Ran, assert_contains, closed_pipe};
pub use record::Record;
pub use running::{Running, eventually};
pub use scenarios::{FAILING, FAILS, NEEDS_CONTAINERS, PASSES, PASSING, QUICK, WAITS, joined};
#[cfg(target_os = "linux")]
pub use stuck_process::StuckProcess;
pub use walked::Walked;
