//! The scenario file: its format, vars, matrix and schema.
//!
//! Each key is stated once, beside the field that holds its value. See [`define`].

mod accept;
mod check;
mod cluster;
mod compile;
mod context;
mod define;
mod error;
mod helm_use;
mod names;
mod package;
mod paths;
mod plan;
mod root;
mod step;
mod synonyms;
#[cfg(test)]
pub mod tests;
mod values;

pub use accept::read_acceptances;
pub use check::built_in_kinds::built_in_kind;
pub use check::cluster_subject::*;
pub use check::count::Count;
pub use check::keys::Check;
pub use check::matchers::{Condition, ObjectMatchers, TextMatchers};
pub use check::selector::Selector;
pub use check::subject::*;
pub use cluster::{ClusterSpec, Image, KubernetesVersion};
pub use error::ScenarioError;
pub use helm_use::HelmUse;
pub use names::{is_dns_label, is_dns_subdomain};
pub use package::access::{Access, Repository};
pub use package::helm_args::HelmFlag;
pub use package::keys::{Chart, ChartRef, Package, Source};
pub use package::kustomize_images::ImageOverride;
pub use package::route_settings::{ArgoCd, Flux, FluxAction, FluxCrds, PostRenderStrategy};
pub use paths::Location;
pub use plan::discover::discover;
pub use plan::matrix::Overrides;
pub use plan::one_walk::{Plan, from_text};
pub use root::{Scenario, schema};
pub use step::action::*;
pub use step::exercise::{Exercise, Trial};
pub use step::explore::Explore;
pub use step::keys::{ExpectedExit, Step};
pub use step::objects::{ObjectSource, Objects};
pub use step::package_set::PackageSet;
pub use step::patch::Patch;
pub use values::{Values, read_duration};
