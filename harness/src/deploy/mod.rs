//! Takes a rendered package to a cluster and away again, by a route.

mod context;
pub mod crds;
mod dry_runs;
pub mod hooks;
pub mod kubectl;
mod packages;
mod release;
pub mod route;
mod stack;
mod target;
pub mod wait;

pub use context::{ActionContext, ActionOutput, HOOK_LOG_TIMEOUT, Versions};
pub use dry_runs::Prober;
pub use packages::Packages;
pub use release::{DeployOptions, Releases, RenderMode};
pub use stack::resolve;
pub use target::Target;
