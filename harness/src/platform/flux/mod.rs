//! Flux's HelmReleases. Their `kubeConfig` is never read.

mod helm_release;
mod kustomizations;
mod patches;
mod sources;

pub use helm_release::releases;
