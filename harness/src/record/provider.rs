//! The providers of clusters, as they are stored, and what their clusters can do.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Kind,
    /// A real control plane with simulated nodes.
    Local,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// If not, pods and hooks are only marked as ready or complete, and have no logs.
    pub runs_containers: bool,
    /// Whether its clusters run in Docker or Podman.
    pub uses_engine: bool,
}

impl Provider {
    /// In the order in which `auto` tries them.
    pub const ALL: [Self; 2] = [Self::Kind, Self::Local];

    pub fn capabilities(self) -> Capabilities {
        let (runs_containers, uses_engine) = match self {
            Self::Kind => (true, true),
            Self::Local => (false, false),
        };
        Capabilities {
            runs_containers,
            uses_engine,
        }
    }
}
