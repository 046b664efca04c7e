//! Cleaning and shortening text from outside, and writing times and counts.

use std::cmp::Reverse;

use chrono::{DateTime, Utc};

use crate::wording::{counted, is_cut};

const MAX_LINE_CHARS: usize = 220;
/// For a line that may say why something failed.
const MAX_ERROR_CHARS: usize = 1200;

/// Replaces names that differ in every walk with placeholders, such as `$SCRATCH`.
#[derive(Default)]
pub struct Placeholders<'a>(Vec<(&'a str, &'static str)>);

impl<'a> Placeholders<'a> {
    pub fn new(mut names: Vec<(&'a str, &'static str)>) -> Self {
        names.retain(|(name, _)| !name.is_empty());
        // The longest first, since a node's name contains its cluster's.
        names.sort_by_key(|(name, _)| Reverse(name.len()));
        Self(names)
    }

    pub fn apply(&self, text: &str) -> String {
        let replace = |text: String, &(name, placeholder)| text.replace(name, placeholder);
        self.0.iter().fold(text.to_owned(), replace)
    }
}

/// Ends lines in `\n` alone, and replaces control characters and bidirectional overrides.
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

pub fn truncated(line: &str) -> String {
    without_middle(line, MAX_LINE_CHARS)
}

/// An error names its cause last, so the end is kept too.
fn without_middle(line: &str, max: usize) -> String {
    let head = line.char_indices().nth(max / 2);
    let tail = line.char_indices().nth_back(max / 2 - 1);
    match head.zip(tail).filter(|_| line.chars().count() > max) {
        Some(((head, _), (tail, _))) => format!("{} [...] {}", &line[..head], &line[tail..]),
        None => line.to_owned(),
    }
}

/// The first line of a problem, and the last error that it quotes.
pub fn gist(problem: &str) -> String {
    let (first, rest) = headline(problem);
    let error = (rest.lines()).rfind(|line| line.to_lowercase().starts_with("error"));
    let error = error.map(|line| format!(" {}", without_middle(line, MAX_ERROR_CHARS / 2)));
    without_middle(first, MAX_ERROR_CHARS / 2) + &error.unwrap_or_default()
}

/// About `max` lines from both ends of text that may explain a failure.
pub fn excerpt(text: &str, max: usize) -> String {
    shortened(text, max, MAX_ERROR_CHARS)
}

/// The same for other text, with each line truncated.
pub fn brief_excerpt(text: &str, max: usize) -> String {
    shortened(text, max, MAX_LINE_CHARS)
}

fn shortened(text: &str, max: usize, max_chars: usize) -> String {
    let text = printable(text);
    let total = text.lines().count();
    // A marker in place of a line or two would save nothing.
    let hidden = if total > max + 2 { total - max } else { 0 };
    let head = max / 2;
    let mut kept = String::new();
    for (index, line) in text.lines().enumerate() {
        if index < head || index >= head + hidden {
            kept += &without_middle(line, max_chars);
            kept.push('\n');
        } else if index == head {
            kept += &format!("[... {hidden} lines left out ...]\n");
        }
    }
    kept
}

/// `3 more rows`, if a list with room for `max` leaves them out.
pub fn excess(count: usize, max: usize, noun: &str) -> Option<String> {
    is_cut(count, max).then(|| counted(count - max, noun))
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
    (WORDS.get(count)).map_or_else(|| count.to_string(), |word| (*word).to_owned())
}

/// `one CRD`, `two CRDs`, `70 node labels`.
pub fn spelled(count: usize, noun: &str) -> String {
    counted(count, noun).replacen(&count.to_string(), &number(count), 1)
}

/// `Both steps`, `All four steps`, `Two of three steps`.
pub fn fraction(count: usize, total: usize, noun: &str) -> String {
    match count {
        2 if total == 2 => format!("Both {noun}s"),
        _ if count == total => format!("All {}", spelled(total, noun)),
        0 => format!("None of {}", spelled(total, noun)),
        _ => capitalized(&format!("{} of {}", number(count), spelled(total, noun))),
    }
}

pub fn were(count: usize) -> &'static str {
    if count == 1 { "was" } else { "were" }
}

pub fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    let first = chars.next().into_iter().flat_map(char::to_uppercase);
    first.chain(chars).collect()
}
