//! Takes a rendered package to a cluster and away again, by a route.

mod context;
mod crds;
mod deployer;
pub mod dry_runs;
mod error;
mod hooks;
mod kubectl;
mod release;
mod releases;
mod render;
mod render_cache;
pub mod route;
mod target;
pub mod wait;

pub use context::{DeployContext, HOOK_LOG_TIMEOUT, Versions};
pub use deployer::Deployer;
pub use error::{DeployError, Result};
pub use kubectl::{WriteMode, stubs};
pub use release::DeployOptions;
pub use releases::Releases;
pub use render::LiveRender;
pub use render_cache::RenderCache;
pub use target::Target;
