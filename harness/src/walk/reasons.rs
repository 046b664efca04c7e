//! Why a step or a walk has no verdict, though nothing is known against the package.

use std::collections::BTreeSet;

use crate::record::{CoverageGap, Provider};
use crate::wording::{in_backticks, listed};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Skip {
    /// The whole walk is skipped, for these sentences.
    #[error("{0}")]
    Unfollowed(String),
    /// The whole walk is skipped.
    #[error(
        "it needs real containers, and the {0} provider runs none; use kind, on Docker or Podman"
    )]
    Provider(Provider),
    #[error(
        "It cannot be tested here, since it needs a running container. Walk it with --provider kind."
    )]
    NeedsContainer,
    #[error("This cluster lacks what the package needs.")]
    ClusterLacks,
}

/// Why a walk in which nothing failed is unknown.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Doubt {
    #[error("Every step was left out, so nothing was tested.")]
    NoStep,
    /// In whole sentences.
    #[error("The release was not walked as its files have it. {0}")]
    Unfollowed(String),
    #[error("There was no earlier version to upgrade from.")]
    NoEarlierVersion,
    /// With the chart's name.
    #[error("With these values, {0} does not render, so none of its options was tried.")]
    NothingExplored(String),
    #[error("The old version could not be fetched, so it is unknown which faults are new.")]
    NothingToCompare,
    /// With the releases.
    #[error("With these values, {} renders no object, so there was nothing to test.", listed(.0, 5))]
    NoObjects(Vec<String>),
    /// With how the command ended.
    #[error(
        "The command that is to read the data back never passed, so it is unknown whether the data survives: {0}"
    )]
    DataNeverRead(String),
    /// With the step.
    #[error(
        "The command that is to read the data back passed before “{0}” wrote any, so it proves nothing. Have it fail unless the data is there."
    )]
    DataReadTooEarly(String),
    #[error(
        "The data cannot be read back after “{step}”, and a missing image may be the cause. {obstacle}"
    )]
    DataOutOfReach { step: String, obstacle: String },
    #[error("The operator could not be tried with any of the objects.")]
    NothingExercised,
    /// In whole sentences.
    #[error("{0}")]
    Operator(String),
    #[error("{}", CoverageGap::FreshInstallLacks)]
    FreshInstallLacks,
    #[error("The fresh install fails unless a container runs, and none did.")]
    FreshInstallSimulated,
    #[error(
        "The upgrade is refused unless a hook updates its CRDs, and that hook was only simulated."
    )]
    SimulatedCrdHook,
    /// With the rules that would fail the walk.
    #[error(
        "The walk fails with {} unless a hook prevents that, and the hook was only simulated.",
        in_backticks(.0, 8)
    )]
    SimulatedHook(BTreeSet<&'static str>),
}
