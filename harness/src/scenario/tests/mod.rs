mod committed;
mod conditions;
mod files;
mod includes;
mod refusals;
mod sample;
mod spellings;
mod vars;

use std::path::{Path, PathBuf};

use super::error::ScenarioError;
use super::plan::one_walk::Template;
use super::*;

const ONE_STEP: &str = "steps: [{name: a, run: 'true'}]\n";

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// The walks of `text`, whether or not its paths exist.
fn plans_with(text: &str, overrides: &Overrides) -> Result<Vec<Plan>, ScenarioError> {
    Template::new(text, "s", Some(Path::new("s.yaml")), Path::new("/in"))?.plans(overrides, false)
}

pub fn plans(text: &str) -> Result<Vec<Plan>, ScenarioError> {
    plans_with(text, &Overrides::default())
}

fn names(plans: &[Plan]) -> Vec<&str> {
    plans.iter().map(|plan| plan.name.as_str()).collect()
}

fn set(pairs: &[(&str, &str)]) -> Overrides {
    Overrides {
        set: pairs
            .iter()
            .map(|&(key, value)| (key.into(), value.into()))
            .collect(),
        kubernetes: Vec::new(),
    }
}
