//! Paths and URLs, relative to the scenario's folder.

use std::path::{Path, PathBuf};

use crate::scenario::Location;
use crate::scenario::error::{Result, nearest};
use crate::scenario::node::Node;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Absolute.
    pub folder: &'a Path,
    /// What lies under it is made during the walk.
    pub scratch: &'a Path,
    pub check_paths: bool,
}

impl Context<'_> {
    pub fn path(&self, node: &Node) -> Result<PathBuf> {
        let written = node.filled()?;
        let path: PathBuf = self.folder.join(&written).components().collect();
        if !self.check_paths || path.starts_with(self.scratch) {
            return Ok(path);
        }
        match path.try_exists() {
            Ok(true) => Ok(path),
            Ok(false) => Err(node.error(format!("`{written}` does not exist{}", advice(&path)))),
            Err(error) => Err(node.error(format!("`{written}` cannot be read: {error}"))),
        }
    }

    pub fn file(&self, node: &Node) -> Result<PathBuf> {
        match self.path(node)? {
            path if self.check_paths && path.is_dir() => Err(node.expected("a file, not a folder")),
            path => Ok(path),
        }
    }

    pub fn location(&self, node: &Node) -> Result<Location> {
        let text = node.text()?;
        match scheme(text) {
            None => self.path(node).map(Location::Path),
            Some("http" | "https") => Ok(Location::Url(text.into())),
            Some(_) => Err(node.expected("a path, or an http or https URL")),
        }
    }
}

pub fn scheme(text: &str) -> Option<&str> {
    let (scheme, _) = text.split_once("://")?;
    let valid = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && scheme
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+-.:".contains(c));
    valid.then_some(scheme)
}

fn advice(path: &Path) -> String {
    let siblings = path.parent().and_then(|folder| folder.read_dir().ok());
    let mut siblings: Vec<String> = siblings
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .collect();
    siblings.sort();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, &siblings) {
        Some(near) => format!("; did you mean `{near}`?"),
        None => "; paths are relative to the scenario file".into(),
    }
}
