//! Masks secrets: the values that were learnt, and anything shaped like a key or token.

mod constants;
mod event;
mod find;
mod names;
mod patterns;
mod shapes;
#[cfg(test)]
mod tests;
mod unquote;
mod words;

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

pub use constants::MASK;
use constants::{MAX_CREDENTIAL_BYTES, MIN_SECRET_BYTES};
pub use find::{Secrets, UrlLogin, is_telling, without_login};
use names::Names;
use patterns::Patterns;
use unquote::{source_ranges, unquoted};
use words::Words;

/// What must be left of a value without its quotes, spaces and backslashes.
const MIN_UNQUOTED_BYTES: usize = 4;
/// A line of a longer value is masked by itself too, since programs truncate such values.
const MIN_SECRET_LINE_BYTES: usize = 16;
/// Where the `base64` program breaks its lines.
const BASE64_LINE: usize = 76;

#[derive(Default)]
pub struct Redactor {
    /// Searched for in the text as it is.
    plain: Patterns,
    /// Searched for in the text without its quoting, whichever program quoted it and however often.
    unquoted: Patterns,
    words: Words,
    /// These stay readable, even if a secret is a part of one or all of it.
    pub names: Names,
}

/// For text that no walk records. It may quote `source`, the command line or the environment.
pub fn masked_outside_walk(text: &str, source: &str) -> String {
    let mut secrets = Secrets::of_environment();
    secrets.search_arguments(std::env::args_os().map(|it| it.to_string_lossy().into()));
    secrets.search_text(source);
    Redactor::knowing(&secrets).mask(text)
}

impl Redactor {
    pub fn knowing(secrets: &Secrets) -> Self {
        let mut redactor = Self::default();
        redactor.learn_all(secrets);
        redactor
    }

    /// Returns whether any was new.
    pub fn learn_all(&mut self, secrets: &Secrets) -> bool {
        secrets.names.iter().for_each(|it| self.names.insert(it));
        let mut is_new = false;
        for secret in &secrets.values {
            is_new |= match secret.len() < MIN_SECRET_BYTES {
                true => self.learn_word(secret),
                false => self.learn(secret.as_bytes()),
            };
        }
        is_new
    }

    /// Masks `secret` from now on, however it is written. Returns whether it was new.
    pub fn learn(&mut self, secret: &[u8]) -> bool {
        let text = String::from_utf8_lossy(secret.trim_ascii());
        if secret.trim_ascii().len() < MIN_SECRET_BYTES {
            return false;
        } else if words::is_common(&text) {
            return self.learn_word(&text);
        } else if !self.unquoted.insert(STANDARD.encode(secret)) {
            return false;
        }
        if secret.len() <= MAX_CREDENTIAL_BYTES {
            for part in base64_parts(secret) {
                self.unquoted.insert(part);
            }
        }
        if str::from_utf8(secret).is_ok() || secret.len() <= MAX_CREDENTIAL_BYTES {
            self.learn_text(&text);
            let lines = text.lines().map(str::trim);
            let is_distinctive =
                |l: &&str| l.len() >= MIN_SECRET_LINE_BYTES && !l.starts_with("-----");
            for line in lines.filter(is_distinctive) {
                self.learn_unquoted(line);
            }
            number_forms(&text).iter().for_each(|n| self.learn_text(n));
        }
        true
    }

    fn learn_word(&mut self, word: &str) -> bool {
        let in_url = utf8_percent_encode(word, NON_ALPHANUMERIC).to_string();
        for form in [&in_json(word), &in_url, word] {
            self.words.insert(form);
        }
        self.words.insert(&STANDARD.encode(word))
    }

    fn learn_text(&mut self, text: &str) {
        if text.len() <= MAX_CREDENTIAL_BYTES {
            self.plain.insert(text.to_owned());
            self.plain.insert(in_json(text));
            // As a URL's query has it.
            if text.contains(' ') {
                self.learn_unquoted(&text.replace(' ', "+"));
            }
        }
        // Nothing quotes or folds one short word, and it must not match across two others.
        let is_word =
            text.len() < MIN_SECRET_LINE_BYTES && text.bytes().all(|b| b.is_ascii_alphanumeric());
        // Without its dollar sign, `$DB_PASSWORD` would hide the name of that variable.
        let is_name = |name: &str| name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_');
        if !is_word && !text.strip_prefix('$').is_some_and(is_name) {
            self.learn_unquoted(text);
        }
    }

    fn learn_unquoted(&mut self, text: &str) {
        let bare = unquoted(text);
        if bare.len() >= MIN_UNQUOTED_BYTES {
            self.unquoted.insert(bare);
        }
    }

    pub fn mask(&mut self, text: &str) -> String {
        let (Some(plain), Some(bare), Some(words)) = (
            self.plain.find(text.as_bytes()),
            self.unquoted.find(&unquoted(text)),
            self.words.find(text),
        ) else {
            return MASK.to_owned();
        };
        let mut found: Vec<Range<usize>> = plain;
        found.extend(source_ranges(text, &bare));
        found.retain(|range| range.len() >= MIN_SECRET_BYTES && !self.names.cover(text, range));
        for (range, has_key) in words {
            found.extend((has_key || !self.names.cover(text, &range)).then_some(range));
        }
        found.sort_by_key(|range| range.start);
        let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
        for range in found {
            let start = text.floor_char_boundary(range.start);
            if start >= copied {
                masked.extend([&text[copied..start], MASK]);
            }
            copied = copied.max(text.ceil_char_boundary(range.end));
        }
        masked.push_str(&text[copied..]);
        shapes::mask(masked)
    }
}

/// As it stands between the quotes of a JSON string.
fn in_json(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// Helm holds a number in values as a float, and a template prints 12345678 as `1.2345678e+07`.
fn number_forms(text: &str) -> Vec<String> {
    let number = text.parse::<f64>().ok();
    let Some(number) = number.filter(|number| (1e6..1e21).contains(&number.abs())) else {
        return Vec::new();
    };
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    vec![number.to_string(), format!("{digits}e+{exponent:0>2}")]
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
    let lines = lines.filter(|line| line.len() >= MIN_SECRET_LINE_BYTES);
    let lines: Vec<String> = lines.map(|l| String::from_utf8_lossy(l).into()).collect();
    parts.extend(lines);
    parts
}
