//! Keeps a command's output within a size limit, as plain text.

use std::collections::VecDeque;

/// The first bytes of a command's output that are stored.
const MAX_HEAD_BYTES: usize = 4 << 20;
/// The last bytes that are stored when the output is longer than that.
const MAX_TAIL_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Capture {
    head: Vec<u8>,
    /// How much of `head` was returned.
    returned: usize,
    /// How much of `head` there was at the last [`Capture::take_delayed`].
    previous_len: usize,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Capture {
    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(MAX_HEAD_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(MAX_TAIL_BYTES);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    pub fn is_truncated(&self) -> bool {
        self.dropped > 0
    }

    /// The whole lines that were already here at the last call. The delay lets the walk learn a new
    /// Secret before its value is recorded. A private key is returned only in one piece.
    pub fn take_delayed(&mut self) -> String {
        let previous_len = std::mem::replace(&mut self.previous_len, self.head.len());
        let pending = &self.head[self.returned..previous_len.max(self.returned)];
        let lines = &pending[..whole_lines(pending)];
        let text = clean_text(lines);
        if text.rfind("-----BEGIN") > text.rfind("-----END") {
            return String::new();
        }
        self.returned += lines.len();
        text
    }

    /// All that was not returned yet.
    pub fn take_rest(&mut self) -> String {
        let mut rest = self.head.split_off(self.returned);
        let mut tail = &*self.tail.make_contiguous();
        if self.dropped > 0 {
            // Half a line could be half a secret, which masking would miss.
            let kept = whole_lines(&rest);
            let first_newline = tail.iter().position(|byte| *byte == b'\n');
            let skipped = first_newline.map_or(tail.len(), |at| at + 1);
            let left_out = self.dropped + (rest.len() - kept + skipped) as u64;
            rest.truncate(kept);
            rest.extend(format!("[{left_out} bytes of output are not stored]\n").bytes());
            tail = &tail[skipped..];
        }
        rest.extend_from_slice(tail);
        clean_text(&rest)
    }
}

fn whole_lines(bytes: &[u8]) -> usize {
    let last_newline = bytes.iter().rposition(|byte| *byte == b'\n');
    last_newline.map_or(0, |at| at + 1)
}

/// The last `count` lines, blank ones at the end aside.
pub fn last_lines(text: &str, count: usize) -> &str {
    let start = text.trim_end().rmatch_indices('\n').nth(count - 1);
    start.map_or(text, |(at, _)| &text[at + 1..])
}

/// Valid UTF-8 with no colour codes, and no control characters but newline and tab.
pub fn clean_text(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let mut clean = String::with_capacity(text.len());
    // Piece by piece, so that an escape that never ends swallows no more than its line.
    for piece in text.split_inclusive(['\n', '\t']) {
        let body = piece.trim_end_matches(['\n', '\t']);
        if body.contains(char::is_control) {
            let stripped = strip_ansi_escapes::strip_str(body);
            clean.extend(stripped.chars().filter(|c| !c.is_control()));
        } else {
            clean.push_str(body);
        }
        clean.push_str(&piece[body.len()..]);
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_returns_and_bad_bytes_become_plain_text() {
        assert_eq!(
            clean_text(b"\x1b[31mred\x1b[0m\ta\r\nb\rc\xff\x00\n"),
            "red\ta\nb\nc\u{fffd}\n"
        );
    }

    #[test]
    fn long_output_keeps_both_ends_and_counts_the_rest() {
        let mut capture = Capture::default();
        capture.push(b"first\n");
        (0..100).for_each(|_| capture.push(&b"0123456789abcde\n".repeat(4096)));
        capture.push(b"last\n");
        let text = capture.take_rest();
        assert!(text.starts_with("first\n") && text.ends_with("\nlast\n"));
        let note = text.lines().find(|line| line.starts_with('[')).unwrap();
        let left_out: usize = note[1..].split(' ').next().unwrap().parse().unwrap();
        assert_eq!(text.len() - note.len() - 1 + left_out, 11 + 100 * 65536);
    }
}
