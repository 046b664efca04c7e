//! Reads a cluster through its API. Nothing here changes it.

mod client;
mod discovery;
mod dry_run;
mod forward;
mod listing;
mod logs;
mod masking;
mod mirror;
mod shared;
mod sync;
mod watch;

pub use client::{Api, ApiError, connect};
pub use dry_run::DryRun;
pub use forward::HttpRequest;
pub use logs::{LogPart, LogSource};
pub use mirror::{Follower, Mirror};
