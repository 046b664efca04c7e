//! `kindwalk completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::suite::{Console, ExitStatus};

const AFTER_HELP: &str = "\
Examples:
  source <(kindwalk completions bash)
  kindwalk completions fish > ~/.config/fish/completions/kindwalk.fish";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, console: &Console) -> ExitStatus {
    // Into memory first: the generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "kindwalk", &mut script);
    console.say(String::from_utf8_lossy(&script).trim_end());
    ExitStatus::Passed
}
