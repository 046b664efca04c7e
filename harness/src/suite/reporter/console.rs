//! All writing to stdout and stderr. A failed write is noted for the exit code, and stops no walk.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use console::{Style, Term, measure_text_width};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget};

use crate::record::Status;
use crate::record::masking::masked_outside_walk;
use crate::report::printable;
use crate::suite::env::is_set;

/// Prose is hard to read in longer lines.
const MAX_WIDTH: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

#[derive(Clone)]
pub struct Console {
    /// Where progress and verdicts go.
    stream: Stream,
    /// The lines that are redrawn, where `stream` is a terminal.
    live: Option<MultiProgress>,
    broken: Arc<AtomicBool>,
    after_blank_line: Arc<AtomicBool>,
}

impl Stream {
    fn term(self) -> Term {
        match self {
            Self::Out => Term::buffered_stdout(),
            Self::Err => Term::buffered_stderr(),
        }
    }

    fn draw_target(self) -> ProgressDrawTarget {
        ProgressDrawTarget::term(self.term(), 12)
    }

    pub fn has_colour(self) -> bool {
        let enabled = match self {
            Self::Out => console::colors_enabled(),
            Self::Err => console::colors_enabled_stderr(),
        };
        enabled && !is_set("NO_COLOR")
    }

    pub fn write(self, text: &str) -> io::Result<()> {
        let term = self.term();
        term.write_str(text).and_then(|()| term.flush())
    }
}

impl Console {
    pub fn new(stream: Stream) -> Self {
        let target = stream.draw_target();
        let can_redraw =
            !target.is_hidden() && std::env::var_os("TERM").is_some_and(|t| t != "dumb");
        Self {
            stream,
            live: can_redraw.then(|| MultiProgress::with_draw_target(target)),
            broken: Arc::default(),
            after_blank_line: Arc::default(),
        }
    }

    /// An empty line at the start is left out if the last text ended with one.
    pub fn say(&self, lines: impl AsRef<str>) {
        let (lines, blank) = (lines.as_ref(), &self.after_blank_line);
        match blank.swap(lines.ends_with('\n'), Ordering::Relaxed) {
            true => self.write(self.stream, lines.trim_start_matches('\n')),
            false => self.write(self.stream, lines),
        }
    }

    /// A paragraph of plain text.
    pub fn prose(&self, text: &str) {
        self.say(self.wrap("", "", &printable(text)));
    }

    pub fn error(&self, message: &str) {
        let style = Style::new().force_styling(Stream::Err.has_colour());
        let label = style.red().bold().apply_to("error:");
        // On GitHub Actions, a line that starts with `::` would be a command.
        let guard = |line: &str| match line.trim_start().starts_with("::") {
            true => format!("| {line}"),
            false => line.to_owned(),
        };
        let message: String = printable(&masked_outside_walk(message, message))
            .split_inclusive('\n')
            .map(guard)
            .collect();
        self.write(Stream::Err, &format!("{label} {message}"));
    }

    /// Writes whole lines, above the live ones if there are any.
    pub fn write(&self, stream: Stream, lines: &str) {
        let written = match self.live.as_ref().filter(|_| stream.term().is_term()) {
            // A last line that is empty would be dropped.
            Some(live) if lines.is_empty() || lines.ends_with('\n') => {
                live.println(format!("{lines} "))
            }
            Some(live) => live.println(lines),
            None => stream.write(&format!("{lines}\n")),
        };
        if written.is_err() {
            self.broken.store(true, Ordering::Relaxed);
        }
    }

    pub fn is_broken(&self) -> bool {
        self.broken.load(Ordering::Relaxed)
    }

    pub fn is_live(&self) -> bool {
        self.live.is_some()
    }

    pub fn paint(&self, style: Style, text: &str) -> String {
        let style = style.force_styling(self.stream.has_colour());
        style.apply_to(text).to_string()
    }

    pub fn dim(&self, text: &str) -> String {
        self.paint(Style::new().dim(), text)
    }

    /// `text` after `first`. On a terminal it is wrapped, and later lines start with `rest`.
    pub fn wrap(&self, first: &str, rest: &str, text: &str) -> String {
        let columns = self.live.as_ref().map(|_| self.stream.term().size().1);
        let width = columns.map_or(usize::MAX, |columns| MAX_WIDTH.min(columns.into()));
        let (mut wrapped, mut used) = (first.to_owned(), measure_text_width(first));
        for (index, word) in text.split(' ').enumerate() {
            let length = measure_text_width(word);
            if index > 0 && used + 1 + length >= width {
                wrapped.extend(["\n", rest]);
                used = measure_text_width(rest);
            } else if index > 0 {
                wrapped.push(' ');
                used += 1;
            }
            wrapped += word;
            used += length;
        }
        wrapped
    }

    /// A line that stays below the others until it is dropped; `None` off a terminal.
    pub(super) fn live_line(&self) -> Option<ProgressBar> {
        Some(self.live.as_ref()?.add(ProgressBar::hidden()))
    }

    /// Until the guard is dropped, only it writes, so that the user can type.
    pub(super) fn pause_live(&self) -> LivePause<'_> {
        self.end_live();
        LivePause(self)
    }

    /// Clears the live lines, and draws no more.
    pub fn end_live(&self) {
        if let Some(live) = &self.live {
            // If this fails, the terminal is closed and shows nothing anyway.
            let _ = live.clear();
            live.set_draw_target(ProgressDrawTarget::hidden());
        }
    }
}

pub(super) struct LivePause<'a>(&'a Console);

impl LivePause<'_> {
    pub fn say(&self, lines: &str) {
        if self.0.stream.write(&format!("{lines}\n")).is_err() {
            self.0.broken.store(true, Ordering::Relaxed);
        }
    }
}

impl Drop for LivePause<'_> {
    fn drop(&mut self) {
        if let Some(live) = &self.0.live {
            live.set_draw_target(self.0.stream.draw_target());
        }
    }
}

pub(super) fn colour(status: Status) -> Style {
    match status {
        Status::Passed => Style::new().green(),
        Status::Failed | Status::Error => Style::new().red(),
        Status::Skipped | Status::Unknown | Status::Interrupted => Style::new().yellow(),
    }
}
