//! On GitHub Actions, a failure becomes an annotation at the scenario's line.

use std::path::{Path, PathBuf};

use super::{Console, Stream};
use crate::report::printable;

/// Marks bad input.
pub fn refusal(console: &Console, file: Option<&Path>, line: Option<usize>, message: &str) {
    annotate(console, file, line, "Invalid scenario", message);
}

pub(super) fn annotate(
    console: &Console,
    file: Option<&Path>,
    line: Option<usize>,
    title: &str,
    message: &str,
) {
    if std::env::var_os("GITHUB_ACTIONS").is_none_or(|set| set.is_empty() || set == "false") {
        return;
    }
    let mut place = String::new();
    if let Some(file) = file {
        place += &format!("file={},", property(&in_workspace(file).to_string_lossy()));
        place.extend(line.map(|line| format!("line={line},")));
    }
    let (title, message) = (property(title), data(message));
    // The runner reads both streams, and stdout may be a list that a program reads.
    console.write(
        Stream::Err,
        &format!("::error {place}title={title}::{message}"),
    );
}

/// GitHub places an annotation only by a path from the repository's root.
fn in_workspace(file: &Path) -> PathBuf {
    let from_root = || {
        let root = std::env::var_os("GITHUB_WORKSPACE").unwrap_or_else(|| ".".into());
        let root = Path::new(&root).canonicalize().ok()?;
        Some(file.canonicalize().ok()?.strip_prefix(root).ok()?.into())
    };
    from_root().unwrap_or_else(|| file.into())
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
