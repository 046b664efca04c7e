//! `kindwalk completions`.

use clap_complete::Shell;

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

pub fn run(args: Args, mut cli: clap::Command, console: &Console) -> ExitStatus {
    // Into memory first: the generator panics when a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "kindwalk", &mut script);
    console.say(String::from_utf8_lossy(&script).trim_end());
    ExitStatus::Passed
}
