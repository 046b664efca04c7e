//! `kindwalk diff`.

use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use super::report::{earlier_walks_in, walks_in};
use crate::record::FILE_NAME;
use crate::report::{Pair, diff, diff_runs, pairs, printable, regressions};
use crate::suite::{Console, ExitStatus, Failure, env};

const AFTER_HELP: &str = "\
Each side is one walk's folder, a folder of many walks, or a day under --out.

Examples:
  kindwalk diff reports/2026-03-04/upgrade reports/2026-03-05/upgrade
  kindwalk diff 2026-03-04 2026-03-05 --fail-on new";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP, mut_args = env::configure)]
pub struct Args {
    /// The earlier walk or walks
    before: PathBuf,
    /// The later walk or walks
    after: PathBuf,
    /// With new, fail on a new error or warning, and on a walk that fails in a new way
    #[arg(long, value_name = "WHAT", default_value = "never")]
    fail_on: FailOn,
    /// Where the days' folders are
    #[arg(long, env = "KINDWALK_OUT", value_name = "DIR")]
    #[arg(default_value = "reports")]
    out: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FailOn {
    New,
    Never,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let folders = [&args.before, &args.after].map(|it| folder_of(it, &args.out));
    let (before, after) = (earlier_walks_in(&folders[0])?, walks_in(&folders[1])?);
    let (lines, pairs) = match (&before[..], &after[..]) {
        ([old], [new]) if folders.iter().all(|it| it.join(FILE_NAME).is_file()) => {
            let pair = Pair {
                label: new.info.name.clone(),
                before: Some(old),
                after: Some(new),
            };
            (diff(old, new), vec![pair])
        }
        _ => {
            let pairs = pairs(&before, &after);
            (diff_runs(&pairs), pairs)
        }
    };
    match &lines[..] {
        [] => console.say("The walks do not differ."),
        lines => console.say(printable(&lines.join("\n"))),
    }
    let mut worse = Vec::new();
    for pair in &pairs {
        let clauses = pair.after.map(|new| regressions(pair.before, new));
        for clause in clauses.unwrap_or_default() {
            worse.push(format!("  {}: {clause}", pair.label));
        }
    }
    if args.fail_on == FailOn::Never || worse.is_empty() {
        return Ok(ExitStatus::Passed);
    }
    console.say("\nThis is new, so --fail-on new fails:");
    console.say(printable(&worse.join("\n")));
    Ok(ExitStatus::Failed)
}

/// A file in the folder will do, since the path that a run prints is that of report.md.
fn folder_of(path: &Path, out: &Path) -> PathBuf {
    match path.parent().filter(|_| path.is_file()) {
        Some(folder) => Path::new(".").join(folder),
        None if !path.exists() && path.to_string_lossy().parse::<NaiveDate>().is_ok() => {
            out.join(path)
        }
        None => path.to_owned(),
    }
}
