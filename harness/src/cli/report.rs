//! `kindwalk report`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::paths::relative;
use crate::record::{self, Entry, FILE_NAME};
use crate::report::{IndexEntry, Walk, index_html, index_markdown};
use crate::suite::{Console, ExitStatus, Failure};
use crate::walk::write_reports;
use crate::wording::{counted, listed};

const AFTER_HELP: &str = "\
Examples:
  kindwalk report reports
  kindwalk report tonight --since last-night
  kindwalk report shard-1 shard-2 --out .";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Folders to search for walks, at any depth
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Where index.md and index.html go [default: the first DIR]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// An earlier run's reports; the index then starts with what is new since
    #[arg(long, value_name = "DIR")]
    since: Option<PathBuf>,
}

pub fn run(args: Args, console: &Console) -> Result<ExitStatus, Failure> {
    let (mut found, mut failures) = (BTreeSet::new(), Vec::new());
    for folder in &args.folders {
        let real = folder.canonicalize().map_err(|e| unreadable(folder, &e))?;
        search(&real, &mut found, &mut failures);
    }
    let mut walks = Vec::new();
    for folder in found {
        let rebuilt = read_walk(&folder)
            .and_then(|(entries, _)| write_reports(&folder, &entries).map_err(Failure::machine));
        match rebuilt {
            Ok(walk) => walks.push((walk, folder)),
            Err(failure) => failures.push(failure),
        }
    }
    let earlier = args.since.as_deref().map(earlier_walks_in);
    let earlier = earlier.and_then(|it| it.map_err(|failure| failures.push(failure)).ok());
    let status = failures.iter().map(|failure| failure.print(console)).max();
    match args.out.as_ref().or(args.folders.first()) {
        Some(out) if !walks.is_empty() => {
            write_index(out, &walks, earlier.as_deref())?;
            let (count, index) = (counted(walks.len(), "report"), out.join("index.md"));
            console.say(format!("Rebuilt {count}.\nIndex: {}", index.display()));
            Ok(status.unwrap_or_default())
        }
        _ => status.ok_or_else(|| {
            let folders = listed(args.folders.iter().map(|folder| folder.display()), 5);
            Failure::input(format!(
                "no walk in {folders}; a walk's folder holds {FILE_NAME}"
            ))
        }),
    }
}

/// An empty folder stands for no earlier run.
pub fn earlier_walks_in(folder: &Path) -> Result<Vec<Walk>, Failure> {
    match folder.read_dir().is_ok_and(|mut it| it.next().is_none()) {
        true => Ok(Vec::new()),
        false => walks_in(folder),
    }
}

pub fn walks_in(folder: &Path) -> Result<Vec<Walk>, Failure> {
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

/// The record in a walk's folder, and the walk that it describes.
fn read_walk(folder: &Path) -> Result<(Vec<Entry>, Walk), Failure> {
    let path = folder.join(FILE_NAME);
    let entries = record::read(&path).map_err(Failure::input)?;
    let walk = Walk::from_entries(&entries).ok_or_else(|| {
        let path = path.display();
        Failure::input(format!(
            "{path} does not tell how its walk began, so no report can be made"
        ))
    })?;
    Ok((entries, walk))
}

/// Links are not followed, so the search ends and writes nothing outside `folder`.
fn search(folder: &Path, found: &mut BTreeSet<PathBuf>, failures: &mut Vec<Failure>) {
    if folder.join(FILE_NAME).is_file() {
        found.insert(folder.to_owned());
        return;
    }
    match folder.read_dir() {
        Ok(entries) => entries
            .flatten()
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .for_each(|entry| search(&entry.path(), found, failures)),
        Err(error) => failures.push(unreadable(folder, &error)),
    }
}

fn write_index(
    out: &Path,
    walks: &[(Walk, PathBuf)],
    earlier: Option<&[Walk]>,
) -> Result<(), Failure> {
    let real = fs::create_dir_all(out).and_then(|()| out.canonicalize());
    let real = real.map_err(Failure::writing(out))?;
    let entries = walks.iter().map(|(walk, folder)| IndexEntry {
        walk,
        folder: relative(&real, folder).to_string_lossy().into_owned(),
    });
    let entries: Vec<_> = entries.collect();
    for (name, text) in [
        ("index.md", index_markdown(&entries, earlier)),
        ("index.html", index_html(&entries, earlier)),
    ] {
        let path = out.join(name);
        fs::write(&path, text).map_err(Failure::writing(&path))?;
    }
    Ok(())
}

fn unreadable(folder: &Path, error: &io::Error) -> Failure {
    Failure::input(format!("cannot read {}: {error}", folder.display()))
}
