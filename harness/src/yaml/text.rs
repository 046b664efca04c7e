//! Bytes to text, as editors and shells save it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use super::error::{Error, Result};

/// Reads one byte past `limit` at most, which is enough to tell that a file is too large.
pub fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// UTF-8, or UTF-16 if a byte order mark says so. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    let (line, problem) = match bytes {
        // The library knows no UTF-32, and would take one of its marks for that of UTF-16.
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => (1, "is UTF-32"),
        _ if !is_malformed => return Ok(text),
        _ if encoding != UTF_8 => (1, "is not valid UTF-16"),
        _ => {
            let valid = &bytes[..Encoding::utf8_valid_up_to(bytes)];
            let line = valid.split(|&byte| byte == b'\n').count();
            (line, "is not valid UTF-8")
        }
    };
    let message = format!("the text {problem}; save it as UTF-8");
    Err(Error::new(Some(line), message))
}

/// Advice to add to a syntax error, if pasting left something at its line or just above it.
pub fn pasting_hint(text: &str, line: usize) -> &'static str {
    let near = text.lines().take(line).skip(line.saturating_sub(2));
    let hint = |line: &str| match line.trim_start_matches(' ') {
        line if line.starts_with("```") => Some("; remove the Markdown fence"),
        line if line.starts_with('\t') => Some("; indent with spaces, not tabs"),
        line if line.starts_with('\u{a0}') || line.contains(":\u{a0}") => {
            Some("; replace the no-break space (U+00A0) with a plain one")
        }
        _ => None,
    };
    near.filter_map(hint).last().unwrap_or_default()
}
