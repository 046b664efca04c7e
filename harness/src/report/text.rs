//! Small tools for text that came from outside.

use aho_corasick::{AhoCorasick, MatchKind};
use chrono::{DateTime, Utc};

use crate::model::{Entry, Event, counted};

const LONGEST_LINE: usize = 220;

/// Replaces the walk's scratch folders with names.
pub struct Scratch {
    searcher: Option<AhoCorasick>,
}

impl Scratch {
    pub fn of(entries: &[Entry]) -> Self {
        let paths = entries.iter().filter_map(|entry| match &entry.event {
            Event::Scratch { path } if path.len() > 1 => Some(path),
            _ => None,
        });
        let mut builder = AhoCorasick::builder();
        let searcher = builder.match_kind(MatchKind::LeftmostLongest).build(paths);
        Self {
            searcher: searcher.ok(),
        }
    }

    pub fn hide(&self, text: &str) -> String {
        let Some(searcher) = &self.searcher else {
            return text.to_owned();
        };
        let mut hidden = String::with_capacity(text.len());
        searcher.replace_all_with(text, &mut hidden, |found, _, out| {
            let own = found.pattern().as_usize() == 0;
            out.push_str(if own { "$SCRATCH" } else { "$FRESH_SCRATCH" });
            true
        });
        hidden
    }
}

/// Lines end in `\n` alone, and nothing is left that could steer a terminal or turn text around.
pub fn printable(text: &str) -> String {
    let safe = |c: char| match c {
        '\n' | '\t' => c,
        '\r' | '\u{2028}' | '\u{2029}' => '\n',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    };
    text.replace("\r\n", "\n").chars().map(safe).collect()
}

pub fn one_line(text: &str) -> String {
    printable(text.trim()).replace(['\n', '\t'], " ")
}

/// The first line, and the lines below it.
pub fn headline(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches('\n').trim_end();
    text.split_once('\n').unwrap_or((text, ""))
}

/// Writes a message, in which a pair of backticks marks code. Other backticks are text.
pub fn with_code(message: &str, text: fn(&str) -> String, code: fn(&str) -> String) -> String {
    let pieces: Vec<_> = message.split('`').collect();
    if pieces.len() % 2 == 0 || message.contains("``") {
        return text(message);
    }
    let write = [text, code].into_iter().cycle();
    write
        .zip(pieces)
        .map(|(write, piece)| write(piece))
        .collect()
}

pub fn is_diff(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("@@ "))
}

pub fn cut_line(line: &str) -> String {
    match line.char_indices().nth(LONGEST_LINE) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}

/// About `most` lines from both ends of `text`, each of a length that can be read.
pub fn excerpt(text: &str, most: usize) -> String {
    let text = printable(text);
    let total = text.lines().count();
    // A marker that stands for a line or two would save nothing.
    let hidden = if total > most + 2 { total - most } else { 0 };
    let head = most / 2;
    let mut kept = String::new();
    for (index, line) in text.lines().enumerate() {
        if index < head || index >= head + hidden {
            kept += &cut_line(line);
            kept.push('\n');
        } else if index == head {
            kept += &format!("[... {hidden} lines left out ...]\n");
        }
    }
    kept
}

/// `06:22:30Z`.
pub fn clock(time: DateTime<Utc>) -> String {
    time.format("%H:%M:%SZ").to_string()
}

/// `2026-03-04`.
pub fn date(time: DateTime<Utc>) -> String {
    time.format("%Y-%m-%d").to_string()
}

/// `40 ms`, `3.2 s`, `47 s`, `2 min 5 s`.
pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        ..0.9995 => format!("{:.0} ms", seconds.max(0.0) * 1000.0),
        ..9.95 => format!("{seconds:.1} s"),
        _ if whole < 120 => format!("{whole} s"),
        _ => format!("{} min {} s", whole / 60, whole % 60),
    }
}

/// A count as prose writes it: `two`, `70`.
pub fn number(count: usize) -> String {
    const WORDS: [&str; 10] = [
        "no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine",
    ];
    WORDS
        .get(count)
        .map_or_else(|| count.to_string(), |word| (*word).to_owned())
}

/// `one CRD`, `two CRDs`, `70 node labels`.
pub fn spelled(count: usize, noun: &str) -> String {
    counted(count, noun).replacen(&count.to_string(), &number(count), 1)
}

pub fn were(count: usize) -> &'static str {
    if count == 1 { "was" } else { "were" }
}

pub fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).collect()
}

/// Ends `text` with a full stop, unless it has an ending.
pub fn closed(text: &str) -> String {
    let text = text.trim_end();
    let ended = text.is_empty() || text.ends_with(['.', '!', '?', ':']);
    format!("{text}{}", if ended { "" } else { "." })
}
