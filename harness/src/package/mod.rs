//! Takes packages to a cluster and away again, through Helm or kubectl.

mod act;
mod crds;
mod fetch;
mod files;
mod halt;
mod hooks;
mod intent;
mod kubectl;
mod masking;
mod objects;
mod preflight;
mod release;
mod render;
mod rendered;
mod show_crds;
mod store;
mod template;
mod via_helm;
mod via_kubectl;
mod wait;

pub use act::{ActionContext, LOG_OF_A_FINISHED_HOOK, Printed};
pub use files::Files;
pub use halt::ActionError;
pub use intent::Intent;
pub use objects::{apply, remove};
pub use preflight::preflight;
pub use rendered::Rendered;
pub use store::Packages;
