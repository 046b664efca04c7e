//! Bytes to text, as editors and shells save it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Reads one byte past `limit` at most, which is enough to tell that a file is too large.
pub fn read_at_most(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(limit as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// UTF-8 or UTF-16, without its byte order mark. The error is a line and the cause.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, (usize, &'static str)> {
    const UTF_32: &str = "the text is UTF-32; save it as UTF-8";
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Err((1, UTF_32)),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7F, 0, _, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, 0, _, ..] => utf16(bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => {
            str::from_utf8(rest).map(Cow::Borrowed).map_err(|error| {
                let good = &rest[..error.valid_up_to()];
                let line = 1 + good.iter().filter(|&&byte| byte == b'\n').count();
                (line, "the text is not valid UTF-8; save it as UTF-8")
            })
        }
    }
}

/// What pasting may have left at a line that YAML refuses, or just above it. It ends a message.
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

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'_, str>, (usize, &'static str)> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    match char::decode_utf16(pairs.iter().copied().map(unit)).collect() {
        Ok(text) if odd.is_empty() => Ok(Cow::Owned(text)),
        _ => Err((1, "the text is not valid UTF-16; save it as UTF-8")),
    }
}
