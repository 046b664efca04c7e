//! Which APIs a cluster of today serves.

use crate::kube::Kind;

/// `api` is what `.Capabilities.APIVersions.Has` takes. `None` for one that an add-on brings.
pub fn is_served_everywhere(api: &str) -> Option<bool> {
    let group = api.split('/').next().unwrap_or_default();
    let is_built_in = Kind::is_built_in(group) || matches!(group, "v1" | "extensions");
    is_built_in.then(|| !api.contains("alpha") && !api.contains("beta"))
}
