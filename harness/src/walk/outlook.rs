//! What a first render of the packages says while the cluster boots.

use std::sync::{Arc, OnceLock};

use tokio::sync::SetOnce;

use crate::kube::Images;
use crate::package::Preview;

#[derive(Default)]
pub struct Outlook {
    /// The booting clusters read here which images the packages will likely need.
    pub images: Arc<OnceLock<Images>>,
    /// It is empty unless the cluster runs containers.
    pub preview: SetOnce<Preview>,
}
