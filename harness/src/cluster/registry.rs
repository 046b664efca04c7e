//! The registry of clusters: one file each, locked for as long as the owning process runs.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::ClusterError;
use super::engine::EngineAddress;
use crate::record::Provider;
use crate::tools::Home;

const FORMAT: u32 = 1;
const FOLDER: &str = "clusters";
const PREFIX: &str = "kindwalk-";
/// Keeps `NAME-control-plane` well within a 63-character label.
const MAX_SLUG_LENGTH: usize = 24;
const MAX_ENTRY_BYTES: u64 = 64 << 10;

/// Later releases must read an entry: add fields with a default, and rename nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    format: u32,
    pub name: String,
    pub provider: Provider,
    pub scratch: PathBuf,
    pub engine: Option<EngineAddress>,
    pub kept: bool,
    /// While the cluster is being created, how many nodes it will have. The engine may finish
    /// creating one after the command was killed.
    #[serde(rename = "nodesDue")]
    pub pending_nodes: usize,
    /// Reserved for the walk's nodes, those of its second cluster included.
    #[serde(default)]
    pub inotify_instances: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// A running kindwalk owns it.
    Live,
    Kept,
    /// Its owner died, or failed to remove it.
    Abandoned,
}

/// A locked entry: only its holder may change or remove the cluster. The lock ends with the process.
pub struct Registration {
    path: PathBuf,
    entry: Entry,
    _lock: File,
}

impl Registration {
    pub fn create(
        home: &Path,
        provider: Provider,
        engine: Option<EngineAddress>,
        walk: &str,
        temp: &Path,
    ) -> Result<Self, ClusterError> {
        let folder = home.join(FOLDER);
        fs::create_dir_all(&folder).map_err(ClusterError::file("create", &folder))?;
        let name = new_name(walk);
        let path = folder.join(format!("{name}.json"));
        let entry = Entry {
            format: FORMAT,
            scratch: temp.join(&name),
            name,
            provider,
            engine,
            kept: false,
            pending_nodes: 0,
            inotify_instances: 0,
        };
        let written = write_temporary(&path, &entry).and_then(|d| Ok(d.persist_noclobber(&path)?));
        let _lock = written.map_err(ClusterError::file("write", &path))?;
        Ok(Self { path, entry, _lock })
    }

    /// Takes over an entry whose owner is dead. `None` if it has an owner, or was removed.
    pub fn adopt(path: &Path) -> Result<Option<Self>, ClusterError> {
        let Some(file) = open(path)? else {
            return Ok(None);
        };
        // `list` holds a shared lock for a moment, which must not be mistaken for an owner's.
        let mut tries = 0;
        while !locked(file.try_lock(), path)? {
            tries += 1;
            if tries > 50 || has_owner(&file, path)? {
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        if !is_current(&file, path) {
            return Ok(None);
        }
        Ok(Some(Self {
            entry: read(&file, path)?,
            path: path.to_owned(),
            _lock: file,
        }))
    }

    pub fn entry(&self) -> &Entry {
        &self.entry
    }

    pub fn update(&mut self, change: impl FnOnce(&mut Entry)) -> Result<(), ClusterError> {
        change(&mut self.entry);
        let written =
            write_temporary(&self.path, &self.entry).and_then(|d| Ok(d.persist(&self.path)?));
        self._lock = written.map_err(ClusterError::file("write", &self.path))?;
        Ok(())
    }

    /// Reserves inotify instances if `has_room` allows it, given the engine's live clusters. No other
    /// process decides at the same time.
    pub fn reserve(
        &mut self,
        instances: u64,
        has_room: impl FnOnce(Vec<Entry>) -> bool,
    ) -> Result<bool, ClusterError> {
        let folder = self.path.parent().unwrap_or(&self.path);
        // NFS cannot lock a folder. Two walks that start at one moment may then both go.
        let _lock = File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
        let entries = files(folder.parent().unwrap_or(folder))?.into_iter();
        let live = entries.filter_map(|file| match inspect(&file) {
            Ok(Some((entry, State::Live))) if entry.engine == self.entry.engine => Some(entry),
            _ => None,
        });
        let has_room = has_room(live.collect());
        if has_room {
            self.update(|entry| entry.inotify_instances = instances)?;
        }
        Ok(has_room)
    }

    pub fn remove(self) -> Result<(), ClusterError> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(ClusterError::file("remove", &self.path)),
        }
    }
}

/// The registered clusters, by name, with an error for each damaged entry.
pub fn list(home: &Home) -> Vec<Result<(Entry, State), ClusterError>> {
    match files(home.path()) {
        Ok(files) => files.iter().flat_map(|f| inspect(f).transpose()).collect(),
        Err(error) => vec![Err(error)],
    }
}

pub fn files(home: &Path) -> Result<Vec<PathBuf>, ClusterError> {
    let folder = home.join(FOLDER);
    let mut files: Vec<PathBuf> = match fs::read_dir(&folder) {
        Ok(found) => found.flatten().map(|file| file.path()).collect(),
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        Err(error) => return Err(ClusterError::file("read", &folder)(error)),
    };
    files.retain(|path| path.extension().is_some_and(|end| end == "json") && path.is_file());
    files.sort();
    Ok(files)
}

pub fn inspect(path: &Path) -> Result<Option<(Entry, State)>, ClusterError> {
    let Some(file) = open(path)? else {
        return Ok(None);
    };
    let is_owned = has_owner(&file, path)?;
    if !is_current(&file, path) {
        return inspect(path);
    }
    let entry = read(&file, path)?;
    let state = match (is_owned, entry.kept) {
        (true, _) => State::Live,
        (false, true) => State::Kept,
        (false, false) => State::Abandoned,
    };
    Ok(Some((entry, state)))
}

/// It is locked and written before it is renamed, so that nobody sees it unlocked or half written.
fn write_temporary(path: &Path, entry: &Entry) -> io::Result<NamedTempFile> {
    let file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.as_file().lock()?;
    serde_json::to_writer_pretty(&file, entry)?;
    Ok(file)
}

fn open(path: &Path) -> Result<Option<File>, ClusterError> {
    // NFS gives an exclusive lock only on a file that is open for writing.
    match File::options().read(true).write(true).open(path) {
        Ok(file) => Ok(Some(file)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(ClusterError::file("open", path)(error)),
    }
}

fn locked(tried: Result<(), TryLockError>, path: &Path) -> Result<bool, ClusterError> {
    match tried {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(ClusterError::file("lock", path)(error)),
    }
}

fn has_owner(file: &File, path: &Path) -> Result<bool, ClusterError> {
    let is_free = locked(file.try_lock_shared(), path)?;
    file.unlock().map_err(ClusterError::file("unlock", path))?;
    Ok(!is_free)
}

/// False if the entry was replaced or removed after `file` was opened.
fn is_current(file: &File, path: &Path) -> bool {
    let inode = |found: io::Result<fs::Metadata>| found.ok().map(|found| found.ino());
    inode(file.metadata()) == inode(fs::metadata(path))
}

fn read(file: &File, path: &Path) -> Result<Entry, ClusterError> {
    let mut bytes = Vec::new();
    let read = file.take(MAX_ENTRY_BYTES).read_to_end(&mut bytes);
    read.map_err(ClusterError::file("read", path))?;
    let path = path.to_owned();
    parse(&bytes, &path).map_err(|why| ClusterError::BadEntry { path, why })
}

/// An entry says what to delete, so anything that kindwalk would not have written is refused.
fn parse(bytes: &[u8], path: &Path) -> Result<Entry, String> {
    let entry: Entry = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
    let name = Some(entry.name.as_ref());
    if entry.format > FORMAT {
        Err("a newer kindwalk wrote it".into())
    } else if !is_our_name(&entry.name) || path.file_stem() != name {
        Err(format!("kindwalk did not give the name `{}`", entry.name))
    } else if !entry.scratch.is_absolute() || entry.scratch.file_name() != name {
        Err(format!("{} is not its folder", entry.scratch.display()))
    } else if entry.engine.is_some() != entry.provider.capabilities().uses_engine {
        Err("its engine does not fit its provider".into())
    } else {
        Ok(entry)
    }
}

fn new_name(walk: &str) -> String {
    let words = walk.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").to_ascii_lowercase();
    slug.truncate(MAX_SLUG_LENGTH);
    let stem = format!("{PREFIX}{slug}");
    // Its seed comes from the system, so two processes that start together get different names.
    let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), walk) as u32;
    format!("{}-{random:08x}", stem.trim_end_matches('-'))
}

fn is_our_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    let random = name.rsplit('-').next().unwrap_or_default();
    name.starts_with(PREFIX)
        && name.chars().all(is_plain)
        && random.len() == 8
        && random.chars().all(|c| c.is_ascii_hexdigit())
}
