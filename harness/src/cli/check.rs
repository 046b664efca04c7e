//! `kindwalk check`. It starts no runtime and no program, so it suits a commit hook.

use std::collections::HashSet;

use super::run::Scenarios;
use crate::suite::{Console, ExitStatus, Failure, Selection, preflight};
use crate::wording::counted;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kindwalk check scenarios")]
pub struct Args {
    #[command(flatten)]
    scenarios: Scenarios,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let plans = args.selection.find(&args.scenarios.paths, console)?;
    let ineffective = preflight::ineffective_keys(&plans);
    if !ineffective.is_empty() {
        return Err(preflight::invalid_scenarios(ineffective, console));
    }
    preflight::read_inputs(&plans, None, console)?;
    preflight::read_pins(console)?;
    let files: HashSet<_> = plans.iter().map(|plan| &plan.file).collect();
    let scenarios = counted(files.len(), "scenario");
    let walks = counted(plans.len(), "walk");
    console.say(format!("Valid: {scenarios}, {walks}."));
    Ok(ExitStatus::Passed)
}
