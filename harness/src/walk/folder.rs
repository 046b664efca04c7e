//! A walk's dated folder, and the files in it that are derived from the record.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use chrono::Utc;
use parking_lot::Mutex;

use crate::record::{self, Entry, Event, Observer};
use crate::report::{self, LogWriter, Walk};

const LOG: &str = "walk.log";

#[derive(Debug, thiserror::Error)]
pub enum WalkError {
    #[error("cannot write {path}: {source}. Free some space, or choose another folder with --out.")]
    Write { path: PathBuf, source: io::Error },
    #[error("the record in {0} ends before its first line does, so there is nothing to report")]
    Empty(PathBuf),
}

impl WalkError {
    pub(super) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self + use<> {
        let path = path.to_owned();
        move |source| Self::Write { path, source }
    }
}

/// `create_dir` is atomic, so two processes never share a folder.
pub(super) fn create(out: &Path, name: &str) -> Result<PathBuf, WalkError> {
    let day = out.join(Utc::now().date_naive().to_string());
    fs::create_dir_all(&day).map_err(WalkError::writing(&day))?;
    let mut folder = day.join(name);
    let mut count = 1;
    loop {
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => count += 1,
            made => return made.map_err(WalkError::writing(&folder)).map(|()| folder),
        }
        folder = day.join(format!("{name}-{count}"));
    }
}

/// Moves a walk's files into the subfolder `name`, so that the next try can have its folder.
pub fn set_aside(folder: &Path, name: &str) -> Result<(), WalkError> {
    let aside = folder.join(name);
    let move_all = || {
        let entries: Vec<_> = folder.read_dir()?.collect::<Result<_, _>>()?;
        fs::create_dir(&aside)?;
        let is_a_try = |it: &fs::DirEntry| it.path().join(record::FILE_NAME).exists();
        let mut own = entries.iter().filter(|it| !is_a_try(it));
        own.try_for_each(|it| fs::rename(it.path(), aside.join(it.file_name())))
    };
    move_all().map_err(WalkError::writing(&aside))
}

pub fn write_reports(folder: &Path, entries: &[Entry]) -> Result<Walk, WalkError> {
    let walk = Walk::from_entries(entries).ok_or_else(|| WalkError::Empty(folder.to_owned()))?;
    let write = |name: &str, text: String| {
        let path = folder.join(name);
        let written = fs::write(&path, text).map_err(WalkError::writing(&path));
        // Half a report could be taken for a whole one.
        written.inspect_err(|_| drop(fs::remove_file(&path)))
    };
    // Each is tried even if another fails, so that none keeps an older verdict.
    let written = [
        write("result.json", report::result_json(&walk)),
        write(LOG, report::log(entries)),
        write("report.md", report::markdown(&walk)),
        write("report.html", report::html(&walk)),
    ];
    written.into_iter().collect::<Result<(), _>>()?;
    for entry in entries {
        if let Event::Finding(finding) = &entry.event
            && let Some(scenario) = &finding.scenario
        {
            write(&finding.scenario_file(), scenario.clone())?;
        }
    }
    Ok(walk)
}

/// Writes `walk.log` as things happen, and keeps enough entries in memory to give a verdict if the disk fills.
pub(super) struct LiveLog(Mutex<(File, LogWriter, Vec<Entry>)>);

impl LiveLog {
    pub fn create(folder: &Path) -> Result<Self, WalkError> {
        let path = folder.join(LOG);
        let file = File::options().append(true).create(true).open(&path);
        let file = file.map_err(WalkError::writing(&path))?;
        Ok(Self(Mutex::new((file, LogWriter::default(), Vec::new()))))
    }

    pub fn take(&self) -> Vec<Entry> {
        std::mem::take(&mut self.0.lock().2)
    }
}

impl Observer for LiveLog {
    fn entry(&self, entry: &Entry) {
        // By then the log has been written whole, with the reports.
        if matches!(entry.event, Event::WalkEnded { .. }) {
            return;
        }
        let (file, writer, entries) = &mut *self.0.lock();
        // The log is written again at the end, and a failure is reported then.
        let _ = file.write_all(writer.push(entry).as_bytes());
        if !matches!(entry.event, Event::Output { .. } | Event::HookLog { .. }) {
            entries.push(entry.clone());
        }
    }

    /// The log is rewritten at once, since the walk may be killed before it ends.
    fn rewritten(&self, entries: &[Entry]) {
        let (file, writer, _) = &mut *self.0.lock();
        *writer = LogWriter::default();
        let log: String = entries.iter().map(|entry| writer.push(entry)).collect();
        let emptied = file.set_len(0);
        let _ = emptied.and_then(|()| file.write_all(log.as_bytes()));
    }
}
