//! Reads a platform team's releases: from a helmfile, from Flux's HelmReleases, or from Argo CD's Applications.

mod argocd;
mod flux;
mod helmfile;
mod kustomization;
mod layout;
mod manifests;
mod read;
mod release;
mod repository;
#[cfg(test)]
mod tests;
mod values;

pub use kustomization::files_of_kustomization;
pub use layout::{Layout, is_helmfile};
pub use read::{ReadError, Reader};
pub use release::{Name, Release};
pub use repository::Repository;
