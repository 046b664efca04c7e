//! Takes a rendered package to a cluster and away again, by a route.

mod context;
pub mod crds;
pub mod dry_runs;
mod error;
pub mod hooks;
pub mod kubectl;
mod release;
mod releases;
mod render;
mod render_cache;
pub mod route;
mod target;
pub mod wait;

pub use context::{DeployContext, HOOK_LOG_TIMEOUT, Versions};
pub use error::{DeployError, Result};
pub use release::DeployOptions;
pub use releases::Releases;
pub use render::LiveRender;
pub use render_cache::RenderCache;
pub use target::Target;
