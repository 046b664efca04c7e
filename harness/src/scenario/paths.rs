//! Paths and URLs, relative to the scenario's folder.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::define::*;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Location {
    Path(PathBuf),
    Url(String),
}

pub fn read_path(node: &Node, context: &mut Context) -> Result<PathBuf> {
    read_path_with_hint(node, context, "")
}

/// `hint` ends the advice for a missing path that is no misspelling.
pub fn read_path_with_hint(node: &Node, context: &Context, hint: &str) -> Result<PathBuf> {
    let written = node.non_blank()?;
    let path: PathBuf = context.folder.join(&written).components().collect();
    if !context.check_paths || path.starts_with(&context.scratch) {
        return Ok(path);
    }
    existing(node, path, hint)
}

/// `path` is what `node` names.
pub fn existing(node: &Node, path: PathBuf, hint: &str) -> Result<PathBuf> {
    let written = node.text()?;
    match path.try_exists() {
        Ok(true) => Ok(path),
        Ok(false) => Err(node.error(format!(
            "`{written}` does not exist; {}",
            advice(&path, hint)
        ))),
        Err(error) => Err(node.error(format!("`{written}` cannot be read: {error}"))),
    }
}

/// The folder of the file that has the key, in which its shell commands run.
pub fn folder() -> Keys<PathBuf> {
    computed(|_, context| context.folder.clone())
}

pub fn path() -> Format<PathBuf> {
    Format::new(text_form(), read_path)
}

pub fn file() -> Format<PathBuf> {
    path().wrap(|node, context, read| match read(node, context)? {
        path if context.check_paths && path.is_dir() => Err(node.expected("a file, not a folder")),
        path => Ok(path),
    })
}

pub fn locations() -> Format<Vec<Location>> {
    let read = |node: &Node, context: &mut Context| match scheme(node.text()?) {
        None => read_path(node, context).map(Location::Path),
        Some("http" | "https") => node.string().map(Location::Url),
        Some(_) => Err(node.expected("a path, or an http or https URL")),
    };
    Format::new(text_form(), read).one_or_more()
}

pub fn kustomization() -> Format<Location> {
    Format::new(text_form(), |node, context| {
        let text = node.text()?;
        if scheme(text).is_some() || text.starts_with("git@") || text.starts_with("github.com/") {
            return Ok(Location::Url(text.into()));
        }
        read_path(node, context).map(Location::Path)
    })
}

pub fn scheme(text: &str) -> Option<&str> {
    let (scheme, _) = text.split_once("://")?;
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+-.:".contains(c);
    let starts_well = scheme.starts_with(|c: char| c.is_ascii_alphabetic());
    (starts_well && scheme.chars().all(is_allowed)).then_some(scheme)
}

fn advice(path: &Path, hint: &str) -> String {
    let entries = path.parent().and_then(|folder| folder.read_dir().ok());
    let names = entries.into_iter().flatten().flatten();
    let mut siblings: Vec<String> = names.flat_map(|e| e.file_name().into_string()).collect();
    siblings.sort();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, &siblings) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("paths are relative to the scenario file{hint}"),
    }
}
