//! `kindwalk diff`.

use std::path::{Path, PathBuf};

use super::report::read_walk;
use crate::record::FILE_NAME;
use crate::report::{Walk, diff, printable};
use crate::suite::{Console, ExitStatus, Failure};

const AFTER_HELP: &str = "\
Example:
  kindwalk diff reports/2026-03-04/upgrade reports/2026-03-05/upgrade";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The earlier walk's folder
    before: PathBuf,
    /// The later walk's folder
    after: PathBuf,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    match &diff(&walk_in(&args.before)?, &walk_in(&args.after)?)[..] {
        [] => console.say("The walks do not differ."),
        lines => console.say(printable(&lines.join("\n"))),
    }
    Ok(ExitStatus::Passed)
}

/// A file in the folder will do, since the path that a run prints is that of report.md.
fn walk_in(path: &Path) -> Result<Walk, Failure> {
    let folder = path.parent().filter(|_| path.is_file()).unwrap_or(path);
    if !folder.join(FILE_NAME).exists() {
        return Err(Failure::input(format!(
            "{} has no {FILE_NAME}; name one walk's folder, such as reports/DATE/NAME",
            folder.display()
        )));
    }
    read_walk(folder).map(|(_, walk)| walk)
}
