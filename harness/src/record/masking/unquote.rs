//! Text without its quoting. JSON, Go, YAML, URLs and the shell quote a value by adding quotes,
//! backslashes and line breaks, and by spelling a character as a number. With that undone in both
//! a secret and a text, the one is found in the other.

use std::ops::Range;

pub fn unquoted(text: &str) -> Vec<u8> {
    let mut bare = Vec::with_capacity(text.len());
    each_byte(text, |byte, _| bare.push(byte));
    bare
}

/// The parts of `text` that these parts of its unquoted form came from.
pub fn source_ranges(text: &str, ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    if ranges.is_empty() {
        return Vec::new();
    }
    let ends = ranges.iter().flat_map(|range| [range.start, range.end - 1]);
    let mut wanted: Vec<usize> = ends.collect();
    wanted.sort_unstable();
    wanted.dedup();
    let (mut sources, mut position) = (Vec::with_capacity(wanted.len()), 0);
    each_byte(text, |_, source| {
        if wanted.get(sources.len()) == Some(&position) {
            sources.push(source);
        }
        position += 1;
    });
    let source = |position| sources.get(wanted.binary_search(&position).ok()?);
    let map = |range: &Range<usize>| Some(source(range.start)?.start..source(range.end - 1)?.end);
    ranges.iter().filter_map(map).collect()
}

/// Gives each byte of the unquoted text, with the part of `text` that spells it.
fn each_byte(text: &str, mut take: impl FnMut(u8, Range<usize>)) {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        let start = at;
        // Each round of quoting doubles the backslashes.
        while at < bytes.len() && bytes[at] == b'\\' {
            at += 1;
        }
        match (at > start).then(|| escape(&text[at..])).flatten() {
            Some((decoded, length)) => {
                at += length;
                let kept = decoded.into_iter().filter(|byte| is_kept(*byte));
                kept.for_each(|byte| take(byte, start..at));
            }
            None if at < bytes.len() => {
                let (byte, length) = match bytes[at] {
                    b'%' => percent_escape(&bytes[at..]),
                    byte => (byte, 1),
                };
                at += length;
                if is_kept(byte) {
                    take(byte, start..at);
                }
            }
            None => {}
        }
    }
}

/// `$` is dropped too, since the shell starts some quotes with `$'`.
fn is_kept(byte: u8) -> bool {
    !matches!(byte, 0..=b' ' | 0x7f | b'"' | b'\'' | b'\\' | b'$')
}

/// What the `%` that `text` starts with stands for, and how long that is.
fn percent_escape(text: &[u8]) -> (u8, usize) {
    let (mut byte, mut length) = ([b'%'], 1);
    // Each round of encoding spells the percent sign itself as `%25`.
    while byte == *b"%"
        && let Some(digits) = text.get(length..length + 2)
        && digits.iter().all(u8::is_ascii_hexdigit)
        && hex::decode_to_slice(digits, &mut byte).is_ok()
    {
        length += 2;
    }
    (byte[0], length)
}

/// What the escape after a backslash stands for, and how long it is.
fn escape(text: &str) -> Option<(Vec<u8>, usize)> {
    let digits = |range: Range<usize>, radix| {
        let digits = text.get(range).filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, radix).ok()
    };
    let (code, length) = match text.as_bytes() {
        [control, ..] if b"abeEfnrtv".contains(control) => (0, 1),
        // YAML's own.
        [b'N', ..] => (0x85, 1),
        [b'_', ..] => (0xa0, 1),
        [b'L', ..] => (0x2028, 1),
        [b'P', ..] => (0x2029, 1),
        [b'0'..=b'3', ..] => return Some((vec![digits(0..3, 8)? as u8], 3)),
        [b'x', ..] => (digits(1..3, 16)?, 3),
        [b'U', ..] => (digits(1..9, 16)?, 9),
        [b'u', b'{', rest @ ..] => {
            let close = 2 + rest.iter().take(7).position(|byte| *byte == b'}')?;
            (digits(2..close, 16)?, close + 1)
        }
        [b'u', ..] => match digits(1..5, 16)? {
            high @ 0xd800..0xdc00 => {
                let next = text.len() - text[5..].trim_start_matches('\\').len();
                let low = digits(next + 1..next + 5, 16)?.checked_sub(0xdc00)?;
                (0x10000 + ((high - 0xd800) << 10) + low, next + 5)
            }
            code => (code, 5),
        },
        _ => return None,
    };
    Some((char::from_u32(code)?.to_string().into(), length))
}
