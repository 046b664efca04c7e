//! The command line: one file for each command.

mod audit;
mod check;
mod clean;
mod diff;
mod doctor;
mod explain;
mod init;
mod list;
mod report;
mod run;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::scenario::schema;
use crate::suite::{Console, ExitStatus, Failure, Stream};

const AFTER_HELP: &str = "\
Examples:
  kindwalk audit --from chart-1.0.0.tgz --to ./chart   Find what an upgrade breaks
  kindwalk audit --changed-since origin/main charts    Gate a chart repository
  kindwalk init ./chart                                Write a first scenario
  kindwalk run scenarios                               Walk every scenario

Exit codes:
  0      passed
  1      a step, a check or --fail-on failed
  2      bad input; nothing was started
  3      a tool, a cluster or a teardown failed, or a walk was skipped or could not test what it was asked to
  128+N  stopped by signal N";

const COMPLETIONS_HELP: &str = "\
Examples:
  source <(kindwalk completions bash)
  kindwalk completions fish > ~/.config/fish/completions/kindwalk.fish";

/// Walks a Kubernetes package through install, upgrade, hooks and delete on a throwaway cluster,
/// and reports what broke
#[derive(Parser)]
#[command(name = "kindwalk", bin_name = "kindwalk", version)]
#[command(after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run scenarios, each on a new cluster
    Run(run::Args),
    /// Find what breaks when a chart is installed, upgraded, rolled back or deleted
    Audit(Box<audit::Args>),
    /// Validate scenarios, with their local manifests and values files, and start nothing
    Check(check::Args),
    /// List the walks of scenarios
    List(list::Args),
    /// Rebuild reports from their records, and write an index of them
    Report(report::Args),
    /// Show what differs between two walks, or two runs of many
    Diff(diff::Args),
    /// Explain a rule, or list the rules
    Explain(explain::Args),
    /// Remove the clusters that a killed run or --keep left
    Clean,
    /// Show the container engine, tools and leftover clusters, with a remedy for each problem
    Doctor,
    /// Write a GitHub workflow, pinned tool versions and a first scenario for your chart
    Init(init::Args),
    /// Print the JSON schema of scenarios, for editors
    Schema,
    /// Print a shell's completion script
    #[command(after_help = COMPLETIONS_HELP)]
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let console = Console::new(Stream::Out);
    let result = match Cli::try_parse() {
        Ok(Cli { command }) => execute(command, &console),
        Err(usage) => Ok(ExitStatus::of_usage(&usage)),
    };
    ExitStatus::finish(result, &console)
}

fn execute(command: Command, console: &Console) -> Result<ExitStatus, Failure> {
    match command {
        Command::Run(args) => run::run(args, console),
        Command::Audit(args) => audit::run(*args, console),
        Command::Check(args) => check::run(args, console),
        Command::List(args) => list::run(args, console),
        Command::Report(args) => report::run(args, console),
        Command::Diff(args) => diff::run(args, console),
        Command::Explain(args) => Ok(explain::run(args, console)),
        Command::Clean => clean::run(console),
        Command::Doctor => doctor::run(console),
        Command::Init(args) => init::run(args, console),
        Command::Completions { shell } => {
            // Into memory first: the generator panics when a write fails.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "kindwalk", &mut script);
            console.say(String::from_utf8_lossy(&script).trim_end());
            Ok(ExitStatus::Passed)
        }
        Command::Schema => {
            console.say(format!("{:#}", schema()));
            Ok(ExitStatus::Passed)
        }
    }
}
