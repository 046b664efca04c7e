//! Turns a package into manifests.

pub mod digest;
pub mod image_overlay;
pub mod info;
pub mod input;
pub mod kustomize;
pub mod locate;
pub mod preview;
pub mod rendered;
pub mod renderer;
mod route;
pub mod shared;
pub mod show_crds;
pub mod shown;
pub mod values;
