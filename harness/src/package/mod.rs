//! Fetches and renders packages. That needs no cluster.

mod error;
mod files;
pub mod helm;
mod masking;
pub mod render;
pub mod source;

pub use error::{ActionError, Result};
pub use files::Files;
pub use masking::{learn_secrets, search_values};
pub use render::image_overlay::KUSTOMIZATIONS;
pub use render::rendered::{Rendered, StepValues};
pub use render::renderer::read_all;
pub use source::fetch::Fetcher;
pub use source::preflight::preflight;
pub use source::pull::Downloads;
