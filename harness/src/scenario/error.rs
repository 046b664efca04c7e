//! What is wrong with a scenario, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use super::synonyms::key_meant_by;
use crate::record::masking::masked_outside_walk;
use crate::wording::listed;
use crate::yaml;

const MAX_SOURCE_LINE: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScenarioError {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub message: String,
    source_line: Option<String>,
}

impl ScenarioError {
    /// Adds the file's name to `error`, and quotes the line from its `text`.
    pub(super) fn new(error: yaml::Error, file: Option<&Path>, text: &str) -> Self {
        let (file, text) = match &error.origin {
            Some(origin) => (origin.file.as_deref(), origin.text.as_str()),
            None => (file, text),
        };
        let line = error.line;
        let source = line.and_then(|line| text.lines().nth(line.checked_sub(1)?));
        let source_line = source.filter(|line| !line.trim().is_empty()).map(|line| {
            let line = masked_outside_walk(line, text);
            let printable = |c: char| if c.is_control() { ' ' } else { c };
            let mut chars = line.trim_end().chars().map(printable);
            let shown: String = chars.by_ref().take(MAX_SOURCE_LINE).collect();
            shown + chars.next().map_or("", |_| "...")
        });
        Self {
            file: file.map(Path::to_owned),
            line,
            message: masked_outside_walk(&error.message, text),
            source_line,
        }
    }

    pub(super) fn without_line(file: Option<&Path>, message: String) -> Self {
        Self::new(yaml::Error::new(None, message), file, "")
    }

    pub(super) fn unreadable(path: &Path, error: &std::io::Error) -> Self {
        Self::without_line(Some(path), format!("cannot be read: {error}"))
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        match (self.line, &self.source_line) {
            (Some(line), Some(source)) => write!(f, "\n{line:>5} | {source}"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for ScenarioError {}

/// Says that `name` is no known `what`, with the nearest right name or else all of them.
pub fn unknown(what: &str, name: &str, known: impl IntoIterator<Item: AsRef<str>>) -> String {
    let known: Vec<String> = known.into_iter().map(|k| k.as_ref().to_owned()).collect();
    let advice = match nearest(name, &known) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("the choices are {}", quoted(&known)),
    };
    format!("unknown {what} `{name}`; {advice}")
}

/// The same for a key, which may be another tool's word for one of ours.
pub fn unknown_key(name: &str, known: &[&str]) -> String {
    match key_meant_by(name, |key| known.contains(&key)) {
        Some(meant) => format!("unknown key `{name}`; did you mean `{meant}`?"),
        None => unknown("key", name, known),
    }
}

pub fn quoted(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let names = names.into_iter().map(|name| format!("`{}`", name.as_ref()));
    listed(names, 24)
}

pub fn either(names: &[&str]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("`{}` or `{last}`", first.join("`, `")),
        _ => quoted(names),
    }
}

pub fn nearest<'a>(name: &str, known: &'a [String]) -> Option<&'a String> {
    let name: String = name.to_lowercase().chars().take(100).collect();
    let distances = known.iter().map(|candidate| {
        let distance = strsim::osa_distance(&name, &candidate.to_lowercase());
        (distance, candidate)
    });
    let (distance, candidate) = distances.min_by_key(|&(distance, _)| distance)?;
    // `uninstall` is near `install`, and means the opposite.
    let is_opposite = name.strip_prefix("un") == Some(candidate);
    (!is_opposite && distance <= (name.len() / 3).max(1)).then_some(candidate)
}
