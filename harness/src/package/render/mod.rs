//! Turns a package into manifests.

pub mod comparison;
pub mod helm_template;
pub mod image_overlay;
pub mod likely_images;
pub mod locate;
pub mod remote_inputs;
pub mod rendered;
pub mod renderer;
pub mod show_crds;
