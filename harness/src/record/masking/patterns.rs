//! Finds any of many long patterns. An automaton over all their bytes would take a hundred times
//! their size, so it finds only their first bytes, and a sorted set does the rest.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::constants::{MAX_CREDENTIAL_BYTES, MIN_SECRET_BYTES};

/// What ends a truncated value.
const ELLIPSIS: &[u8] = b"...";
/// What truncation can leave of an escape, such as `u002`.
const MAX_PARTIAL_ESCAPE_BYTES: usize = 4;

#[derive(Default)]
pub struct Patterns {
    all: BTreeSet<Vec<u8>>,
    /// Built at first use, since secrets arrive in bursts.
    prefixes: Option<AhoCorasick>,
}

impl Patterns {
    /// Returns whether it was new.
    pub fn insert(&mut self, pattern: impl Into<Vec<u8>>) -> bool {
        let mut pattern = pattern.into();
        pattern.shrink_to_fit();
        let is_new = self.all.insert(pattern);
        if is_new {
            self.prefixes = None;
        }
        is_new
    }

    /// Where a pattern is, whole or truncated. `None` if there are too many to search for.
    pub fn find(&mut self, text: &[u8]) -> Option<Vec<Range<usize>>> {
        if self.prefixes.is_none() {
            let prefixes = self.all.iter().map(|p| &p[..p.len().min(MIN_SECRET_BYTES)]);
            let mut prefixes: Vec<&[u8]> = prefixes.collect();
            prefixes.dedup();
            let mut builder = AhoCorasick::builder();
            // A table for each state would take hundreds of bytes for each pattern.
            builder
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .dense_depth(1);
            self.prefixes = builder.build(prefixes).ok();
        }
        let mut found: Vec<Range<usize>> = Vec::new();
        for head in self.prefixes.as_ref()?.find_overlapping_iter(text) {
            // A long value that repeats itself would be compared again at each of its bytes.
            let is_long = |last: &Range<usize>| last.len() > MAX_CREDENTIAL_BYTES;
            let last = found.last();
            if last.is_some_and(|last| is_long(last) && head.end() <= last.end) {
                continue;
            }
            let rest = &text[head.start()..];
            let length = self.whole_at(rest).max(self.truncated_at(rest));
            found.extend(length.map(|length| head.start()..head.start() + length));
        }
        Some(found)
    }

    /// The length of the longest pattern that `text` starts with.
    fn whole_at(&self, mut text: &[u8]) -> Option<usize> {
        loop {
            let before = self.neighbours(text).0?;
            match shared_length(before, text) {
                0 => return None,
                shared if shared == before.len() => return Some(shared),
                shared => text = &text[..shared],
            }
        }
    }

    /// The length of the start of a pattern, if `text` starts with one followed by an ellipsis.
    fn truncated_at(&self, text: &[u8]) -> Option<usize> {
        let (before, after) = self.neighbours(text);
        let nearest = before.into_iter().chain(after);
        let shared = nearest.map(|pattern| shared_length(pattern, text)).max()?;
        let in_escape = matches!(text.get(shared), Some(b'u' | b'U' | b'x'));
        let last = shared + usize::from(in_escape) * MAX_PARTIAL_ESCAPE_BYTES;
        // The pattern may go on with dots of its own.
        let mut ends = shared.saturating_sub(ELLIPSIS.len() - 1)..=last.min(text.len());
        ends.find(|end| text[*end..].starts_with(ELLIPSIS))
    }

    fn neighbours(&self, text: &[u8]) -> (Option<&Vec<u8>>, Option<&Vec<u8>>) {
        let up_to = (Bound::Unbounded, Bound::Included(text));
        let above = (Bound::Excluded(text), Bound::Unbounded);
        (
            self.all.range::<[u8], _>(up_to).next_back(),
            self.all.range::<[u8], _>(above).next(),
        )
    }
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
