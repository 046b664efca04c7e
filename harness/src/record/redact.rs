//! Masks secrets: the values that the walk has learnt, and anything shaped like a key or token.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use regex::{Captures, Regex};
use serde_json::Value;

const MASK: &str = "[masked]";
/// Shorter values, such as `true` or `admin`, are common words: masking them would garble a report.
const SHORTEST_SECRET: usize = 6;
/// A line of a longer value is masked by itself too, since printers indent such values.
const SHORTEST_SECRET_LINE: usize = 16;
/// A longer value is a file, which is looked for in fewer forms.
const LONGEST_CREDENTIAL: usize = 4096;
/// Where the `base64` program breaks its lines.
const BASE64_LINE: usize = 76;
/// What ends a value that was cut for being long.
const CUT: &str = "...";

/// Keys of an event whose values kindwalk chose, and which readers parse.
const STRUCTURAL_KEYS: [&str; 16] = [
    "at", "event", "status", "truth", "rule", "severity", "failOn", "provider", "change", "via",
    "phase", "outcome", "work", "verb", "section", "exit",
];

/// In each shape, group 1 stays and the rest of the match goes.
const SHAPES: [&str; 8] = [
    r"(?s)()-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
    r"()(?:[A-Za-z0-9+/=]+\s+)+-----END [A-Z ]*PRIVATE KEY-----",
    // PEM in base64, as kubeconfigs and Secrets hold it.
    r"()LS0tLS1CRUdJTi[A-Za-z0-9+/=]{20,}",
    // A Helm release, which holds all of its values: gzip in base64, once or twice.
    r"()(?:H4sIAAAA|SDRzSUFBQU)[A-Za-z0-9+/=]{40,}",
    r"()eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    r"((?i-u:bearer|authorization: basic) +)[A-Za-z0-9._~+/=-]{12,}",
    r"(://[^/\s:@]+:)[^/\s@]+(?<tail>@)",
    r#"((?i-u:password|passwd|token|client-key-data|api[_-]?key|secret[_-]?key|client[_-]?secret)\\?"?(?:=|: *)\\?["']?)[^\s"'\\,\[{$][^\s"'\\,]{5,}"#,
];

static SHAPE_REGEXES: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    SHAPES
        .iter()
        .filter_map(|shape| Regex::new(shape).ok())
        .collect()
});

/// A `--from-literal` with its flag and key in group 1, or else a whole command that makes a ConfigMap.
static LITERALS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let config_map = r"create (?:configmap|cm) (?:\\\n|[^\n;|&(`])*";
    let literal = r#"(--from-literal[= ]['"]?[A-Za-z0-9._-]+=)(?:'[^']*'|"[^"]*"|[^\s'"]+)"#;
    Regex::new(&format!("{config_map}|{literal}")).ok()
});

#[derive(Default)]
pub struct Redactor {
    known: BTreeSet<String>,
    /// Built from `known` at first use, since secrets arrive in bursts.
    searchers: Option<Searchers>,
}

struct Searchers {
    whole: AhoCorasick,
    /// Finds the first bytes of each.
    heads: AhoCorasick,
}

impl Searchers {
    fn new(known: &BTreeSet<String>) -> Option<Self> {
        let mut builder = AhoCorasick::builder();
        // The default, a DFA, takes hundreds of bytes for each byte of a secret.
        builder.kind(Some(AhoCorasickKind::ContiguousNFA));
        builder.match_kind(MatchKind::LeftmostLongest);
        // The mask is a pattern too, so that masking twice changes nothing.
        let whole = known.iter().map(String::as_str).chain([MASK]);
        let heads = known.iter();
        let heads = heads.map(|secret| &secret[..secret.ceil_char_boundary(SHORTEST_SECRET)]);
        Some(Self {
            whole: builder.build(whole).ok()?,
            heads: builder.build(heads).ok()?,
        })
    }
}

impl Redactor {
    /// Masks `secret` from now on, plain and in base64. Says whether it was new.
    pub fn learn(&mut self, secret: &[u8]) -> bool {
        let before = self.known.len();
        if secret.trim_ascii().len() >= SHORTEST_SECRET {
            self.known.insert(STANDARD.encode(secret));
            if secret.len() <= LONGEST_CREDENTIAL {
                self.known.extend(base64_parts(secret));
            }
            if let Ok(text) = str::from_utf8(secret.trim_ascii()) {
                let quoted = Value::from(text).to_string();
                self.known.insert(quoted[1..quoted.len() - 1].to_owned());
                self.known.insert(text.to_owned());
                let lines = text.lines().map(str::trim);
                let telling = |l: &&str| l.len() >= SHORTEST_SECRET_LINE && !l.starts_with("-----");
                self.known.extend(lines.filter(telling).map(str::to_owned));
            }
        }
        let learnt = self.known.len() > before;
        if learnt {
            self.searchers = None;
        }
        learnt
    }

    pub fn mask(&mut self, text: &str) -> String {
        if self.searchers.is_none() {
            self.searchers = Searchers::new(&self.known);
        }
        let Some(Searchers { whole, heads }) = &self.searchers else {
            return MASK.to_owned();
        };
        let mut masked = String::with_capacity(text.len());
        whole.replace_all_with(text, &mut masked, |_, _, out| {
            out.push_str(MASK);
            true
        });
        masked = mask_literals(&self.mask_halves(&masked, heads));
        for shape in SHAPE_REGEXES.iter() {
            if let Cow::Owned(changed) = shape.replace_all(&masked, "${1}[masked]${tail}") {
                masked = changed;
            }
        }
        masked
    }

    /// Masks the start of a secret whose end was cut off.
    fn mask_halves(&self, text: &str, heads: &AhoCorasick) -> String {
        let mut masked = String::with_capacity(text.len());
        for piece in text.split_inclusive(CUT) {
            let half = piece.strip_suffix(CUT).and_then(|before| {
                let mut starts = heads.find_iter(before).map(|head| head.start());
                starts.find(|start| {
                    let half = &before[*start..];
                    let from = (Bound::Included(half), Bound::Unbounded);
                    let next = self.known.range::<str, _>(from).next();
                    next.is_some_and(|secret| secret.starts_with(half))
                })
            });
            match half {
                Some(start) => masked.extend([&piece[..start], MASK, CUT]),
                None => masked.push_str(piece),
            }
        }
        masked
    }

    /// Masks every piece of free text in an event.
    pub fn mask_event(&mut self, event: &mut Value) {
        match event {
            Value::String(text) => *text = self.mask(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_event(item)),
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(key, _)| !STRUCTURAL_KEYS.contains(&key.as_str()))
                .for_each(|(_, value)| self.mask_event(value)),
            _ => {}
        }
    }
}

fn mask_literals(text: &str) -> String {
    let Some(literals) = &*LITERALS else {
        return MASK.to_owned();
    };
    let mask = |found: &Captures| match found.get(1) {
        Some(key) => format!("{}{MASK}", key.as_str()),
        None => found[0].to_owned(),
    };
    literals.replace_all(text, mask).into_owned()
}

/// What shows of `secret` when it is encoded within a longer text, or broken into lines.
fn base64_parts(secret: &[u8]) -> Vec<String> {
    let at_offset = |offset: usize| {
        let bytes = [&[0, 0][..offset], secret].concat();
        // The characters at both ends also hold bits of the neighbours.
        STANDARD_NO_PAD.encode(&bytes)[(offset * 8).div_ceil(6)..bytes.len() * 8 / 6].to_owned()
    };
    let mut parts: Vec<String> = (0..3).map(at_offset).collect();
    let lines = parts[0].as_bytes().chunks(BASE64_LINE);
    let lines = lines.filter(|line| line.len() >= SHORTEST_SECRET_LINE);
    let lines: Vec<String> = lines.map(|l| String::from_utf8_lossy(l).into()).collect();
    parts.extend(lines);
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_compiles() {
        assert_eq!(SHAPE_REGEXES.len(), SHAPES.len());
    }

    #[test]
    fn a_learnt_value_is_masked_plain_and_in_base64() {
        let mut redactor = Redactor::default();
        assert!(redactor.learn(b"open \"sesame\""));
        assert!(!redactor.learn(b"true"));
        assert_eq!(
            redactor.mask(r#"open "sesame" b3BlbiAic2VzYW1lIg== open \"sesame\" true"#),
            "[masked] [masked] [masked] true"
        );
    }

    #[test]
    fn a_learnt_value_is_masked_within_other_base64_and_when_cut() {
        let mut redactor = Redactor::default();
        redactor.learn(b"correct horse, battery");
        for user in ["a:", "ab:", "abc:"] {
            let masked = redactor.mask(&STANDARD.encode(format!("{user}correct horse, battery\n")));
            assert!(masked.len() <= MASK.len() + 11, "{masked}");
        }
        assert_eq!(
            redactor.mask("wait... correct, correct horse,... correct..., correct me..."),
            "wait... correct, [masked]... [masked]..., correct me..."
        );
    }

    #[test]
    fn shapes_are_masked_and_plain_text_is_not() {
        let mut redactor = Redactor::default();
        for (text, masked) in [
            (
                "a\n-----BEGIN EC PRIVATE KEY-----\nxyz\n-----END EC PRIVATE KEY-----\nb",
                "a\n[masked]\nb",
            ),
            (
                "Authorization: Bearer abcdefghijklmnop",
                "Authorization: Bearer [masked]",
            ),
            (
                "https://me:hunter2@example.org/x",
                "https://me:[masked]@example.org/x",
            ),
            (
                "--from-literal=pin='1 2' x",
                "--from-literal=pin=[masked] x",
            ),
            (
                "create cm a \\\n --from-literal=b=c; create secret generic a --from-literal=b=c",
                "create cm a \\\n --from-literal=b=c; create secret generic a --from-literal=b=[masked]",
            ),
            (
                "create configmap a --from-literal=token=abcdef123456\n--from-literal=b=c",
                "create configmap a --from-literal=token=[masked]\n--from-literal=b=[masked]",
            ),
            ("  token: abcdef123456", "  token: [masked]"),
            (
                "automountServiceAccountToken: false",
                "automountServiceAccountToken: false",
            ),
        ] {
            assert_eq!(redactor.mask(text), masked);
            assert_eq!(redactor.mask(masked), masked);
        }
    }
}
