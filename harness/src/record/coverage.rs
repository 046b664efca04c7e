//! What a walk did not test.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NotTested {
    pub what: Aspect,
    /// In whole sentences.
    pub reason: String,
}

/// Programs read these words in `result.json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aspect {
    Install,
    Upgrade,
    /// The comparison with a fresh install.
    Fresh,
    Restart,
    Rollback,
    Uninstall,
    /// Any other step.
    Steps,
    Containers,
    Hooks,
    Webhooks,
    Options,
    Data,
    /// What an operator does with its custom resources.
    Operator,
    /// The package's own, or a user's.
    Objects,
    Crds,
    /// Whether the new version has a fault that the earlier one has.
    Mending,
    /// What Argo CD or Flux does beyond the rules that a route follows.
    Route,
    Nodes,
    /// The cluster lacks what the package needs, such as a storage class or a GPU.
    Cluster,
    NetworkPolicies,
    /// Kinds that could not be read.
    Kinds,
    AuditLog,
    #[default]
    #[serde(other)]
    Other,
}

/// A `previous` package could not be installed, so there was nothing to upgrade from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreviousFailure {
    pub release: String,
    pub version: Option<String>,
    pub cause: InstallFailure,
}

/// `shop 1.0.0 does not render`.
impl fmt::Display for PreviousFailure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let title = match &self.version {
            Some(version) => format!("{} {version}", self.release),
            None => format!("the earlier version of {}", self.release),
        };
        match self.cause {
            InstallFailure::Fetch => write!(f, "{title} could not be fetched"),
            InstallFailure::Render => write!(f, "{title} does not render"),
            InstallFailure::Invalid => write!(f, "the API server refuses {title}"),
            InstallFailure::Environment => write!(f, "{title} does not install on this cluster"),
            InstallFailure::Unfinished => write!(f, "the install of {title} did not finish"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InstallFailure {
    /// The chart or a dependency could not be had.
    Fetch,
    Render,
    /// The API server refuses one of its objects.
    Invalid,
    /// This cluster lacks something that it needs, or has something in its way.
    Environment,
    /// Nothing refused it, but it did not get ready: a pull, a crash or a timeout.
    Unfinished,
}

impl InstallFailure {
    /// With these values, nobody can have it installed.
    pub fn holds_everywhere(self) -> bool {
        matches!(self, Self::Render | Self::Invalid)
    }
}

/// An earlier try of the same audit, in which the `previous` package could not be installed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarlierTry {
    /// Its report's folder, within this walk's.
    pub folder: String,
    pub failure: PreviousFailure,
    /// In the words of its finding, or of the tool.
    pub why: String,
}
