//! On GitHub Actions, a failure becomes an annotation at the scenario's line, and a finding at its template's.

use std::path::{Path, PathBuf};

use super::repeats::Repeats;
use super::{Console, Stream};
use crate::record::{Severity, Status};
use crate::report::{Walk, printable};
use crate::suite::outcome::Outcome;

/// A file, and a line of it.
pub type Location<'a> = (Option<&'a Path>, Option<usize>);

pub fn invalid_scenario(console: &Console, at: Location, message: &str) {
    annotate(console, Severity::Error, at, "Invalid scenario", message);
}

/// An error if the walk fails the run, and a warning if it passes without what it was meant to test.
pub fn verdict(console: &Console, file: Option<&Path>, outcome: &Outcome) {
    let walk = &outcome.walk;
    let level = match walk.end.status {
        Status::Interrupted => return,
        _ if outcome.has_write_failure || walk.fails_the_run() => Severity::Error,
        Status::Passed if walk.lost_upgrade().is_none() => return,
        _ => Severity::Warning,
    };
    let title = format!("{}: {}", walk.info.name, walk.end.status);
    let lines = [vec![walk.headline()], outcome.problems()].concat();
    let at = (file, walk.failure_line());
    annotate(console, level, at, &title, &lines.join("\n"));
}

/// A change is not annotated with what the old version has too.
pub fn findings(console: &Console, walk: &Walk, repeats: &Repeats) {
    for headline in walk.headlines().iter().filter(|it| it.state.is_none()) {
        let (finding, place) = (headline.finding, headline.place);
        if finding.options.preexisting || repeats.has(finding) {
            continue;
        }
        let at = (place.map(|it| Path::new(&it.file)), place.map(|it| it.line));
        let title = format!("{} in {}", finding.rule, walk.info.name);
        let mut lines = vec![headline.sentence.as_str()];
        lines.extend(headline.circumstances.as_deref());
        lines.extend(finding.options.command.as_deref());
        let message = format!("{}\n{}", lines.join("\n"), finding.advice);
        annotate(console, finding.severity, at, &title, &message);
    }
}

fn annotate(console: &Console, level: Severity, at: Location, title: &str, message: &str) {
    if std::env::var_os("GITHUB_ACTIONS").is_none_or(|set| set.is_empty() || set == "false") {
        return;
    }
    let mut location = String::new();
    if let (Some(file), line) = at {
        let file = escape_property(&in_workspace(file).to_string_lossy());
        location = format!("file={file},");
        location.extend(line.map(|line| format!("line={line},")));
    }
    let (title, message) = (escape_property(title), escape_data(message));
    let command = format!("::{level} {location}title={title}::{message}");
    // The runner reads both streams, and stdout may be a list that a program reads.
    console.write(Stream::Err, &command);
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

fn escape_data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
