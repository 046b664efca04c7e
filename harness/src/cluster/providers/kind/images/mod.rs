//! Gets images into the engine, and from there into the nodes.
//!
//! The engine has the user's logins and mirrors, and keeps an image for other clusters and later runs.

mod build;
mod download;
mod inspect;
mod load;
mod preload;
mod progress;
mod pull;
mod store;

pub use download::Download;
pub use progress::Progress;
pub use pull::forget_failed_pull;
pub use store::ImageStore;
