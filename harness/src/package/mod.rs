//! Fetches and renders packages. That needs no cluster.

mod error;
mod files;
pub mod helm;
mod masking;
pub mod render;
pub mod source;

pub use error::{PackageError, Result};
pub use files::{Files, failed};
pub use masking::{learn_chart, learn_objects, learn_secrets, search_values};
pub use render::image_overlay::KUSTOMIZATIONS;
pub use render::input::RenderInput;
pub use render::preview::Preview;
pub use render::rendered::Rendered;
pub use render::renderer::{ClusterDescription, RenderMode, RenderRequest, Renderer};
pub use render::shared::SharedRenders;
pub use render::values::{ChartInput, StepValues};
pub use source::fetcher::Fetcher;
pub use source::preflight::preflight;
pub use source::pull::Downloads;
pub use source::store::FetchedPackages;
