//! What is wrong with a scenario, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::model::listed;

const LONGEST_SOURCE_LINE: usize = 160;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScenarioError {
    pub file: Option<PathBuf>,
    pub line: Option<usize>,
    pub message: String,
    source_line: Option<String>,
}

pub(super) type Result<T, E = ScenarioError> = std::result::Result<T, E>;

impl ScenarioError {
    pub(super) fn new(line: Option<usize>, message: impl Into<String>) -> Self {
        Self {
            file: None,
            line,
            message: message.into(),
            source_line: None,
        }
    }

    /// Names the file, and quotes the line from its `text`.
    pub(super) fn in_file(mut self, file: Option<&Path>, text: &str) -> Self {
        self.file = file.map(Path::to_owned);
        let line = self
            .line
            .and_then(|line| text.lines().nth(line.checked_sub(1)?));
        self.source_line = line.filter(|line| !line.trim().is_empty()).map(|line| {
            let mut chars = line
                .trim_end()
                .chars()
                .map(|c| if c.is_control() { ' ' } else { c });
            let shown: String = chars.by_ref().take(LONGEST_SOURCE_LINE).collect();
            shown + chars.next().map_or("", |_| "...")
        });
        self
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
pub(super) fn unknown<S: AsRef<str>>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let known: Vec<String> = known.into_iter().map(|k| k.as_ref().to_owned()).collect();
    let advice = match nearest(name, &known) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("the choices are {}", quoted(&known)),
    };
    format!("unknown {what} `{name}`; {advice}")
}

pub(super) fn quoted<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    listed(
        names.into_iter().map(|name| format!("`{}`", name.as_ref())),
        24,
    )
}

pub(super) fn either(names: &[&str]) -> String {
    quoted(names).replace("` and `", "` or `")
}

pub(super) fn nearest<'a>(name: &str, known: &'a [String]) -> Option<&'a String> {
    let name: String = name.to_lowercase().chars().take(100).collect();
    let distances = known.iter().map(|candidate| {
        let distance = strsim::osa_distance(&name, &candidate.to_lowercase());
        (distance, candidate)
    });
    let (distance, candidate) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= (name.len() / 3).max(1)).then_some(candidate)
}
