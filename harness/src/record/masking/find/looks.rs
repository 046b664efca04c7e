//! What a value itself says: whether it is a name, a path or a placeholder, or was drawn at random.

use heck::ToSnakeCase;

use super::keys::{Hint, Place, is_telling};
use crate::record::masking::constants::MASK;

/// A longer word is no part of a name, but a key in hex.
const MAX_WORD_BYTES: usize = 24;

/// What a setting may be, and is nobody's password.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "true", "false", "yes", "no", "on", "off", "null", "nil", "none", "auto", "always", "never", "enabled", "disabled",
    "optional", "required", "include", "omit", "0", "1",
];
/// They mix letters and digits, as a generated value does.
#[rustfmt::skip]
const TECHNICAL_WORDS: &[&str] = &[
    "aes128", "aes256", "argon2id", "chacha20", "ed25519", "pbkdf2", "pkcs12", "rsa2048", "rsa4096", "sha256", "sha384",
    "sha512", "v1alpha1", "v1alpha2", "v1beta1", "v1beta2", "route53",
];

pub fn is_secret(value: &str, hint: Hint) -> bool {
    let is_likely = match hint {
        Hint::None => false,
        Hint::Reference => is_generated(value) && !is_name(value),
        Hint::Weak => is_generated(value),
        Hint::Strong => value.len() > 3 || value.contains(char::is_alphanumeric),
    };
    is_likely
        && !is_among(SETTINGS, value)
        && !is_placeholder(value)
        && !is_path(value)
        && !is_url(value)
}

fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|it| it.eq_ignore_ascii_case(word))
}

fn is_generated(value: &str) -> bool {
    let is_random = |word: &str| {
        let count = |class: fn(&u8) -> bool| word.bytes().filter(class).count();
        let (upper, digits) = (count(u8::is_ascii_uppercase), count(u8::is_ascii_digit));
        let (length, lower) = (word.len(), count(u8::is_ascii_lowercase));
        let has_digits = digits > 0 && digits < length && length >= if upper > 0 { 6 } else { 7 };
        let is_mixed = length >= 8 && lower > 0 && upper * 5 >= length * 2;
        (has_digits || is_mixed) && !is_among(TECHNICAL_WORDS, word)
    };
    let mut words = value.split(|c: char| !c.is_ascii_alphanumeric());
    !value.contains(char::is_whitespace)
        && (words.any(is_random) || value.len() >= 6 && value.contains(['!', '#']))
}

/// Whether an object would be called so, with or without its namespace.
fn is_name(value: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-./".contains(c);
    let mut words = value.split(['-', '.', '/']);
    value.chars().all(is_allowed) && words.all(|word| word.len() <= MAX_WORD_BYTES)
}

/// `secretKey` is a secret in some charts, and in others says which entry of a Secret holds one.
pub fn names_an_entry(key: &str, value: &str) -> bool {
    let key = key.to_snake_case();
    let subject = key.strip_suffix("secret_key");
    let Some(subject) = subject.filter(|_| !is_generated(value)) else {
        return false;
    };
    let words = value.to_snake_case();
    let is_file = value.contains('.') && is_name(value);
    let is_key = is_telling(value) && !words.contains("secret");
    is_file || is_key || subject.ends_with(&format!("{words}_"))
}

/// Whether a script would fill it in. A password may start with a dollar sign too.
pub fn is_variable(value: &str) -> bool {
    let is_words = |name: &str| name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    let is_likely = |name: &str| name.contains('_') || Place::of(name).own != Hint::None;
    (value.strip_prefix('$'))
        .is_some_and(|name| name.len() == 1 || is_words(name) && is_likely(name))
}

fn is_placeholder(value: &str) -> bool {
    let pairs = [
        ("${", "}"),
        ("$(", ")"),
        ("$__", "}"),
        ("<", ">"),
        ("%(", ")s"),
        ("`", "`"),
    ];
    let is_enclosed =
        |(open, close): &(&str, &str)| value.starts_with(open) && value.ends_with(close);
    pairs.iter().any(is_enclosed)
        || value.starts_with("{{") && value.ends_with("}}")
        || value.contains(MASK)
}

/// Base64 can start with a slash too, but seldom goes on with a lower-case word.
fn is_path(value: &str) -> bool {
    let starts = ["/", "./", "../", "~/"];
    let rest = starts.iter().find_map(|it| value.strip_prefix(it));
    let first = rest.map(|rest| rest.split('/').next().unwrap_or_default());
    let is_in_name = |c: char| c.is_ascii_lowercase() || "-_.".contains(c);
    let is_folder = |it: &str| it == "Users" || it.chars().all(is_in_name);
    first.is_some_and(is_folder) && !value.contains(['+', '='])
}

/// Only a part of a URL is secret.
fn is_url(value: &str) -> bool {
    let is_in_scheme = |c: char| c.is_ascii_lowercase() || "+:3".contains(c);
    let parts = value.split_once("://");
    parts.is_some_and(|(scheme, _)| scheme.chars().all(is_in_scheme))
}
