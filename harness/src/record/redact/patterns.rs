//! Finds any of many long patterns. An automaton over all their bytes would take a hundred times
//! their size, so it finds only their first bytes, and a sorted set does the rest.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::{LONGEST_CREDENTIAL, SHORTEST_SECRET};

/// What ends a value that was cut for being long.
const CUT: &[u8] = b"...";
/// What a cut can leave of an escape, such as `u002`.
const LONGEST_HALF_ESCAPE: usize = 4;

#[derive(Default)]
pub struct Patterns {
    all: BTreeSet<Vec<u8>>,
    /// Built at first use, since secrets arrive in bursts.
    heads: Option<AhoCorasick>,
}

impl Patterns {
    /// Says whether it was new.
    pub fn insert(&mut self, pattern: impl Into<Vec<u8>>) -> bool {
        let mut pattern = pattern.into();
        pattern.shrink_to_fit();
        let is_new = self.all.insert(pattern);
        if is_new {
            self.heads = None;
        }
        is_new
    }

    /// Where a pattern is, whole or cut short. `None` if there are too many to search for.
    pub fn find(&mut self, text: &[u8]) -> Option<Vec<Range<usize>>> {
        if self.heads.is_none() {
            let heads = self.all.iter().map(|p| &p[..p.len().min(SHORTEST_SECRET)]);
            let mut heads: Vec<&[u8]> = heads.collect();
            heads.dedup();
            let mut builder = AhoCorasick::builder();
            // A table for each state would take hundreds of bytes for each pattern.
            builder
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .dense_depth(1);
            self.heads = builder.build(heads).ok();
        }
        let mut found: Vec<Range<usize>> = Vec::new();
        for head in self.heads.as_ref()?.find_overlapping_iter(text) {
            // A long value that repeats itself would be compared again at each of its bytes.
            let is_long = |last: &Range<usize>| last.len() > LONGEST_CREDENTIAL;
            if found
                .last()
                .is_some_and(|last| is_long(last) && head.end() <= last.end)
            {
                continue;
            }
            let rest = &text[head.start()..];
            let length = self.whole_at(rest).max(self.cut_at(rest));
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

    /// The length of the start of a pattern, if `text` starts with one and then with a cut.
    fn cut_at(&self, text: &[u8]) -> Option<usize> {
        let (before, after) = self.neighbours(text);
        let nearest = before.into_iter().chain(after);
        let shared = nearest.map(|pattern| shared_length(pattern, text)).max()?;
        let in_escape = matches!(text.get(shared), Some(b'u' | b'U' | b'x'));
        let last = shared + if in_escape { LONGEST_HALF_ESCAPE } else { 0 };
        // The pattern may go on with dots of its own.
        let mut ends = shared.saturating_sub(CUT.len() - 1)..=last.min(text.len());
        ends.find(|end| text[*end..].starts_with(CUT))
    }

    fn neighbours(&self, text: &[u8]) -> (Option<&Vec<u8>>, Option<&Vec<u8>>) {
        let up_to = (Bound::Unbounded, Bound::Included(text));
        let beyond = (Bound::Excluded(text), Bound::Unbounded);
        (
            self.all.range::<[u8], _>(up_to).next_back(),
            self.all.range::<[u8], _>(beyond).next(),
        )
    }
}

fn shared_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
