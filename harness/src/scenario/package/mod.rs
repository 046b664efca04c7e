//! The keys under `packages`.

pub mod access;
pub mod helm_args;
pub mod keys;
pub mod kustomize_images;
pub mod route_settings;
