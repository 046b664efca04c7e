//! Passwords that are too short or too common to be masked wherever their letters are.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::find::{is_in_key, is_telling, takes_value_after_space};

/// A shorter word is masked only after its key.
const MIN_DISTINCTIVE_BYTES: usize = 4;
/// How far before a value its key can be.
const MAX_GAP_BYTES: usize = 120;

/// Charts' default passwords, which reports also have as plain words.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "admin", "administrator", "auth", "chart", "cluster", "config", "create", "credentials", "data", "database", "default",
    "demo", "elastic", "empty", "example", "file", "guest", "helm", "http", "https", "install", "kafka", "kind",
    "kubernetes", "local", "localhost", "login", "mariadb", "minio", "mongo", "mongodb", "mysql", "name", "operator",
    "pass", "passwd", "password", "postgres", "postgresql", "public", "rabbitmq", "random", "redis", "release", "root",
    "secret", "secrets", "server", "service", "string", "system", "test", "testing", "token", "upgrade", "user",
    "username", "value", "vault",
];

pub fn is_common(word: &str) -> bool {
    COMMON.iter().any(|it| it.eq_ignore_ascii_case(word))
}

#[derive(Default)]
pub struct Words {
    all: BTreeSet<String>,
    /// Built at first use.
    searcher: Option<AhoCorasick>,
}

impl Words {
    /// Returns whether it was new.
    pub fn insert(&mut self, word: &str) -> bool {
        let is_new = !word.is_empty() && self.all.insert(word.to_owned());
        if is_new {
            self.searcher = None;
        }
        is_new
    }

    pub fn contains(&self, word: &str) -> bool {
        self.all.contains(word)
    }

    /// Where one stands as a word of its own, and whether a key there calls it a secret.
    pub fn find(&mut self, text: &str) -> Option<Vec<(Range<usize>, bool)>> {
        if self.all.is_empty() {
            return Some(Vec::new());
        }
        if self.searcher.is_none() {
            self.searcher = AhoCorasick::new(&self.all).ok();
        }
        let found = self.searcher.as_ref()?.find_overlapping_iter(text);
        let judge = |range: Range<usize>| {
            let (before, after) = (&text[..range.start], &text[range.end..]);
            let word = &text[range.clone()];
            let is_letter = |c: char| c.is_ascii_alphanumeric();
            let is_set_off = ["\\n", "\\t", " -p"].iter().any(|it| before.ends_with(it));
            if after.starts_with(is_letter) || before.ends_with(is_letter) && !is_set_off {
                return None;
            }
            let joined = after.strip_prefix(['-', '_', '.', '/']);
            let goes_on = joined.is_some_and(|it| it.starts_with(is_letter));
            let has_key = !goes_on && ends_with_telling_key(before);
            let is_distinctive = word.len() >= MIN_DISTINCTIVE_BYTES && !is_common(word);
            (has_key || is_distinctive).then_some((range, has_key))
        };
        Some(found.filter_map(|it| judge(it.range())).collect())
    }
}

/// As `password: `, `the password is ` and `"name":"PASSWORD","value":"` do.
fn ends_with_telling_key(text: &str) -> bool {
    let text = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_GAP_BYTES))..];
    let (rest, key, gap) = last_word(text);
    match key {
        _ if gap.is_empty() || gap.contains('\n') => false,
        "value" | "is" => is_telling(last_word(rest).1),
        _ if gap.contains([':', '=', '>']) => is_telling(key),
        _ => {
            is_telling(key)
                && takes_value_after_space(key)
                && (key.starts_with('-') || !gap.contains(','))
        }
    }
}

/// The text before its last word, that word, and the punctuation after it.
fn last_word(text: &str) -> (&str, &str, &str) {
    let is_in_gap = |c| " \t\n\\\"':=>,]".contains(c);
    let (head, gap) = text.split_at(text.trim_end_matches(is_in_gap).len());
    let (rest, word) = head.split_at(head.trim_end_matches(is_in_key).len());
    (rest, word, gap)
}
