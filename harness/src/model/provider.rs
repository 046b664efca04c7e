//! The providers of clusters, as they are stored, and what their clusters can do.

use std::fmt;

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
}

impl Provider {
    /// In the order in which `auto` tries them.
    pub const ALL: [Self; 2] = [Self::Kind, Self::Local];

    /// Whether its clusters run in Docker or Podman.
    pub fn uses_engine(self) -> bool {
        match self {
            Self::Kind => true,
            Self::Local => false,
        }
    }

    pub fn capabilities(self) -> Capabilities {
        Capabilities {
            runs_containers: match self {
                Self::Kind => true,
                Self::Local => false,
            },
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
