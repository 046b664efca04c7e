//! Fetches and renders packages, and takes them to a cluster and away again by a route.

mod chart_files;
mod context;
mod crd_switch;
pub mod crds;
mod error;
mod fetch;
mod files;
pub mod hooks;
pub mod kubectl;
mod masking;
mod preflight;
mod probes;
mod release;
mod render;
mod rendered;
mod renders;
pub mod route;
mod show_crds;
mod store;
mod target;
mod template;
pub mod wait;

pub use context::{ActionContext, ActionOutput, HOOK_LOG_TIMEOUT, Versions};
pub use error::{ActionError, Result};
pub use fetch::Fetcher;
pub use files::Files;
pub use masking::learn_secrets;
pub use preflight::preflight;
pub use probes::Prober;
pub use release::{DeployOptions, RenderMode};
pub use render::read_all;
pub use rendered::{Rendered, identify};
pub use store::Packages;
pub use target::Target;
