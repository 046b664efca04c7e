//! `kindwalk diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use chrono::NaiveDate;

use super::report::{read_walk, search};
use crate::record::FILE_NAME;
use crate::report::{Walk, diff, diff_runs, printable, regressions};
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
    #[arg(
        long,
        env = "KINDWALK_OUT",
        value_name = "DIR",
        default_value = "reports"
    )]
    out: PathBuf,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FailOn {
    New,
    Never,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let folders = [&args.before, &args.after].map(|it| folder_of(it, &args.out));
    let is_first_run = folders[0]
        .read_dir()
        .is_ok_and(|mut it| it.next().is_none());
    let before = if is_first_run {
        Vec::new()
    } else {
        walks_in(&folders[0])?
    };
    let after = walks_in(&folders[1])?;
    let (earlier, later) = (latest_by_name(&before), latest_by_name(&after));
    let (lines, pairs) = match (&before[..], &after[..]) {
        ([old], [new]) if folders.iter().all(|it| it.join(FILE_NAME).is_file()) => {
            (diff(old, new), vec![(Some(old), new)])
        }
        _ => {
            let pairs = later
                .iter()
                .map(|(name, new)| (earlier.get(name).copied(), *new));
            (diff_runs(&earlier, &later), pairs.collect())
        }
    };
    match &lines[..] {
        [] => console.say("The walks do not differ."),
        lines => console.say(printable(&lines.join("\n"))),
    }
    let worse = pairs.into_iter().flat_map(|(old, new)| {
        regressions(old, new)
            .into_iter()
            .map(|it| format!("  {}: {it}", new.info.name))
    });
    let worse = Vec::from_iter(worse);
    if args.fail_on == FailOn::Never || worse.is_empty() {
        return Ok(ExitStatus::Passed);
    }
    console.say(printable(&format!(
        "\nThis is new, so --fail-on new fails:\n{}",
        worse.join("\n")
    )));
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

fn walks_in(folder: &Path) -> Result<Vec<Walk>, Failure> {
    let (mut found, mut failures) = (BTreeSet::new(), Vec::new());
    search(folder, &mut found, &mut failures);
    if found.is_empty() {
        return Err(Failure::input(format!(
            "{} has no {FILE_NAME}; name a folder of reports, such as reports/DATE or reports/DATE/NAME",
            folder.display()
        )));
    }
    failures.into_iter().try_for_each(Err)?;
    found.iter().map(|it| Ok(read_walk(it)?.1)).collect()
}

/// Of a walk that was repeated, the last one counts.
fn latest_by_name(walks: &[Walk]) -> BTreeMap<&str, &Walk> {
    let mut walks = Vec::from_iter(walks);
    walks.sort_by_key(|walk| walk.started);
    walks.into_iter().map(|it| (&*it.info.name, it)).collect()
}
