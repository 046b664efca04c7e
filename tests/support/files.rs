//! Finding and listing files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// A path in kindwalk's own repository.
pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Sorted, and none for what is no folder.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names = Vec::from_iter(entries.map(|entry| entry.file_name().display().to_string()));
    names.sort();
    names
}

/// The text of each file, by its path from `folder`. A folder or a device has no text.
pub fn files_under(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for name in names_in(folder).into_iter().map(PathBuf::from) {
        let path = folder.join(&name);
        let within = files_under(&path).into_iter();
        files.extend(within.map(|(inner, text)| (name.join(inner), text)));
        // A walk that still runs may replace the file meanwhile.
        let bytes = path.is_file().then(|| fs::read(path).ok()).flatten();
        let text = String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned();
        files.insert(name, text);
    }
    files
}
