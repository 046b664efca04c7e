//! The flags of `run`. Each is also a variable, which is how `cargo test` takes them.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::variables::{fill, fill_switch, switch};
use super::{Failure, Selection};
use crate::cluster::ProviderChoice;
use crate::model::Severity;
use crate::walk::Keep;

#[derive(Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "How to walk"))]
pub struct Options {
    /// kind (real containers), local (simulated nodes), or auto: kind if Docker or Podman answers [default: auto]
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub provider: Option<ProviderChoice>,

    /// Reports go to DIR/DATE/NAME [default: reports]
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub out: Option<PathBuf>,

    /// How many walks run at once [default: by cores and memory]
    #[cfg_attr(feature = "cli", arg(long, short, value_name = "N", value_parser = jobs))]
    pub jobs: Option<NonZeroUsize>,

    /// Fail on an open finding this grave: error, warning, note or never [default: never; error for audit]
    #[cfg_attr(feature = "cli", arg(long, value_name = "SEVERITY", value_parser = fail_on))]
    pub fail_on: Option<FailOn>,

    /// Leave the cluster running; with =on-failure, only if the walk does not pass
    #[cfg_attr(feature = "cli", arg(long, value_name = "WHEN", value_parser = keep))]
    #[cfg_attr(feature = "cli", arg(num_args = 0..=1, require_equals = true))]
    #[cfg_attr(feature = "cli", arg(default_missing_value = "always"))]
    pub keep: Option<Keep>,

    /// Also write JUnit XML
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub junit: Option<PathBuf>,

    /// Do not fail when the provider cannot run a walk
    #[cfg_attr(feature = "cli", arg(long))]
    pub allow_skip: bool,

    /// Install and download nothing
    #[cfg_attr(feature = "cli", arg(long))]
    pub offline: bool,

    #[cfg_attr(feature = "cli", command(flatten))]
    pub selection: Selection,
}

/// The mildest finding that fails a walk; `None` is `never`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FailOn(pub Option<Severity>);

impl Options {
    /// Takes each flag that was not given from its variable.
    pub fn with_variables(mut self) -> Result<Self, Failure> {
        let path = |text: &str| Ok(PathBuf::from(text));
        fill(&mut self.provider, "KINDWALK_PROVIDER", str::parse)?;
        fill(&mut self.out, "KINDWALK_OUT", path)?;
        fill(&mut self.jobs, "KINDWALK_JOBS", jobs)?;
        fill(&mut self.fail_on, "KINDWALK_FAIL_ON", fail_on)?;
        fill(&mut self.keep, "KINDWALK_KEEP", keep)?;
        fill(&mut self.junit, "KINDWALK_JUNIT", path)?;
        fill_switch(&mut self.allow_skip, "KINDWALK_ALLOW_SKIP")?;
        fill_switch(&mut self.offline, "KINDWALK_OFFLINE")?;
        self.selection = self.selection.with_variables()?;
        Ok(self)
    }
}

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let advice = |_| format!("`{text}` is not a number of walks; use 1 or more");
    text.parse().map_err(advice)
}

fn fail_on(text: &str) -> Result<FailOn, String> {
    let mut severities = [Severity::Error, Severity::Warning, Severity::Note].into_iter();
    match severities.find(|severity| severity.to_string() == text) {
        None if text != "never" => Err(format!(
            "`{text}` is not a severity; use error, warning, note or never"
        )),
        severity => Ok(FailOn(severity)),
    }
}

fn keep(text: &str) -> Result<Keep, String> {
    match (text, switch(text)) {
        ("on-failure", _) => Ok(Keep::OnFailure),
        ("always", _) | (_, Ok(true)) => Ok(Keep::Always),
        ("never", _) | (_, Ok(false)) => Ok(Keep::Never),
        _ => Err(format!(
            "`{text}` does not say when; use always, on-failure or never"
        )),
    }
}
