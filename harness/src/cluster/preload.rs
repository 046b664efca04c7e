//! What became of an image that the engine was asked for.

use crate::kube::ImagePullError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Preload {
    /// Every node has it. The digest is its registry's, or else the engine's ID.
    Loaded {
        digest: String,
    },
    /// The engine has it, and the nodes do not.
    NotLoaded,
    NotPulled(ImagePullError),
}
