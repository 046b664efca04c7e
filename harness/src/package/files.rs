//! The files that commands read. Each is numbered, so that none is written twice.

use std::cell::Cell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{PackageError, Result};

const MAX_NAME_LEN: usize = 80;

pub struct Files {
    /// The scratch folder.
    pub folder: PathBuf,
    /// The scenario's folder, in which commands run.
    pub working_dir: PathBuf,
    count: Cell<usize>,
}

impl Files {
    pub fn new(scratch: &Path, working_dir: &Path) -> Self {
        Self {
            folder: scratch.to_owned(),
            working_dir: working_dir.to_owned(),
            count: Cell::new(0),
        }
    }

    /// A new path that ends like `name`, whatever characters that has.
    pub fn path(&self, name: &str) -> PathBuf {
        self.count.set(self.count.get() + 1);
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "-");
        let tail = &name[name.len().saturating_sub(MAX_NAME_LEN)..];
        self.folder.join(format!("{:02}-{tail}", self.count.get()))
    }

    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let path = self.path(name);
        std::fs::create_dir(&path).map_err(failed("create", &path))?;
        Ok(path)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.path(name);
        std::fs::write(&path, content).map_err(failed("write", &path))?;
        Ok(path)
    }

    /// The user's paths are given as the scenario has them, so a report reads the same on any machine.
    pub fn argument(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.working_dir) {
            _ if path.starts_with(&self.folder) => path.to_owned(),
            Ok(relative) if relative.starts_with("..") => relative.to_owned(),
            // Without the dot, Helm could take it for a repository's chart.
            Ok(relative) => Path::new(".").join(relative),
            Err(_) => path.to_owned(),
        }
    }

    /// For `-f` and `--values`, which read their argument as a line of CSV.
    pub fn flag(&self, flag: &str, path: &Path) -> [OsString; 2] {
        let path = self.argument(path);
        let item = match path.to_str() {
            Some(text) if text.contains([',', '"', '\n']) => {
                format!("\"{}\"", text.replace('"', "\"\"")).into()
            }
            _ => path.into(),
        };
        [flag.into(), item]
    }
}

/// The one chart that Helm has written to a new folder.
pub fn only_archive(folder: &Path) -> Result<PathBuf> {
    let entries = folder.read_dir().map_err(failed("read", folder))?;
    let mut paths = entries.flatten().map(|it| it.path());
    let archive = paths.find(|it| it.extension().is_none_or(|it| it != "prov"));
    archive.ok_or_else(|| failed("find the chart in", folder)(std::io::ErrorKind::NotFound.into()))
}

/// For `map_err` on a file operation in the scratch folder.
pub fn failed(verb: &str, path: &Path) -> impl FnOnce(std::io::Error) -> PackageError + use<> {
    let what = format!("cannot {verb} {}", path.display());
    move |error| PackageError::Environment(format!("{what}: {error}. Check the disk's free space."))
}
