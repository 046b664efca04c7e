//! The files that a kustomization reads.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::values::each_text;
use crate::kube::text;
use crate::package::KUSTOMIZATIONS;
use crate::paths::normalized;
use crate::yaml;

/// The kustomization file of a folder.
pub fn file_in(folder: &Path) -> Option<PathBuf> {
    KUSTOMIZATIONS
        .iter()
        .map(|it| folder.join(it))
        .find(|it| it.is_file())
}

pub fn content(folder: &Path) -> Value {
    let bytes = file_in(folder).and_then(|it| std::fs::read(it).ok());
    yaml::one_value(&bytes.unwrap_or_default()).unwrap_or_default()
}

/// Its own file, and those that it and its bases name. Any text in it that is a file's path counts.
pub fn files_of_kustomization(folder: &Path) -> BTreeSet<PathBuf> {
    let (mut files, mut pending) = (BTreeSet::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        if !file_in(&folder).is_some_and(|it| files.insert(it)) {
            continue;
        }
        each_text(&mut content(&folder), &mut |it| {
            // A generator's file may follow its key.
            let name = text(it).rsplit('=').next().unwrap_or_default();
            match normalized(&folder.join(name)) {
                path if path.is_file() => drop(files.insert(path)),
                path if path.is_dir() => pending.push(path),
                _ => {}
            }
        });
    }
    files
}
