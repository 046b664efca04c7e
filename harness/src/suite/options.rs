//! The flags of `run`. Each is also a variable, which is how `cargo test` takes them.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::{Selection, env};
use crate::cluster::ProviderChoice;
use crate::record::{Acceptance, Severity};
use crate::scenario::read_acceptances;
use crate::walk::Keep;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "How to walk", mut_args = env::configure)]
pub struct Options {
    /// kind (real containers), local (simulated nodes), or auto: kind if Docker or Podman answers [default: auto]
    #[arg(long, env = "KINDWALK_PROVIDER", value_name = "NAME")]
    #[arg(value_parser = env::one(str::parse::<ProviderChoice>))]
    pub provider: Option<ProviderChoice>,

    /// Reports go to DIR/DATE/NAME [default: reports]
    #[arg(long, env = "KINDWALK_OUT", value_name = "DIR")]
    pub out: Option<PathBuf>,

    /// How many walks run at once [default: by cores and memory]
    #[arg(long, short, env = "KINDWALK_JOBS", value_name = "N", value_parser = env::one(jobs))]
    pub jobs: Option<NonZeroUsize>,

    /// Fail on an open finding at least this severe: error, warning, note or never [default: error]
    #[arg(long, env = "KINDWALK_FAIL_ON", value_name = "SEVERITY")]
    #[arg(value_parser = env::one(fail_on))]
    pub fail_on: Option<FailOn>,

    /// A YAML list of known findings, which then fail nothing
    #[arg(long, env = "KINDWALK_ACCEPT", value_name = "FILE", value_parser = env::list(acceptances))]
    accept: Vec<env::List<Vec<Acceptance>>>,

    /// Leave the cluster running, and print how to reach it: always, on-failure or never
    #[arg(long, env = "KINDWALK_KEEP", value_name = "WHEN", value_parser = env::one(keep))]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "always")]
    pub keep: Option<Keep>,

    /// Stop after the step with this name or number, which every walk must have
    #[arg(long, env = "KINDWALK_UNTIL", value_name = "STEP")]
    pub until: Option<String>,

    /// Pause at a failed step with the cluster alive, and offer to retry it
    #[arg(long, env = "KINDWALK_DEBUG", value_parser = env::one(switch))]
    pub debug: bool,

    /// Also write the results to this file, as JUnit XML
    #[arg(long, env = "KINDWALK_JUNIT", value_name = "FILE")]
    pub junit: Option<PathBuf>,

    /// Do not fail on a walk that is skipped, or cannot test what it was asked to
    #[arg(long, env = "KINDWALK_ALLOW_SKIP", value_parser = env::one(switch))]
    pub allow_skip: bool,

    /// Install and download nothing
    #[arg(long, env = "KINDWALK_OFFLINE", value_parser = env::one(switch))]
    pub offline: bool,

    #[command(flatten)]
    pub selection: Selection,
}

impl Options {
    pub fn acceptances(&self) -> Vec<Acceptance> {
        self.accept.concat().concat()
    }
}

/// The lowest severity that fails a walk; `None` is `never`.
#[derive(Clone, Copy, Debug)]
pub struct FailOn(pub Option<Severity>);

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

fn acceptances(file: &str) -> Result<Vec<Acceptance>, String> {
    read_acceptances(file.as_ref()).map_err(|error| error.to_string())
}

fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => Err(format!("`{text}` is neither true nor false; use 1 or 0")),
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
