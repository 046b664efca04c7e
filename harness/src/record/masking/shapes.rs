//! Masks text that looks like a credential, whether or not a Secret holds it.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::constants::MASK;
use super::find::regex;

/// In each shape, `head` and `tail` stay and the rest is masked. A match with `plain` stays whole.
const SHAPES: [&str; 12] = [
    concat!(
        r"(?<plain>create (?:configmap|cm) (?:\\\n|[^\n;|&(`])*)|",
        // A value is one word of the shell, in which quotes may open before the key.
        r#"(?<head>--from-literal[= ])(?:(?<single>'[^\s='"]+=)[^']*'|(?<double>"[^\s='"]+=)(?:\\.|[^"\\])*"|(?<bare>[^\s='"]+=))"#,
        r#"(?:\$'(?:\\.|[^'\\])*'|'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|\\.|[^\s'";|)`])*"#,
    ),
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|\z)",
    r"(?:[A-Za-z0-9+/=]+\s+)+-----END [A-Z ]*PRIVATE KEY-----",
    // PEM in base64, as kubeconfigs and Secrets hold it.
    r"LS0tLS1CRUdJTi[A-Za-z0-9+/=]{20,}",
    // A Helm release, which holds all of its values: gzip in base64, once or twice.
    r"(?:H4sIAAAA|SDRzSUFBQU)[A-Za-z0-9+/=]{40,}",
    r"eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
    // The tokens of GitHub, GitLab and Slack.
    r"(?-u:\b)(?:gh[pousr]_|github_pat_|gl(?:pat|cbt|dt|rt)-|xox[abpr]-)[A-Za-z0-9_-]{20,}",
    r"(?<head>(?i-u:bearer|authorization: (?:basic|token)) +)(?<word>[A-Za-z0-9._~+/=-]{12,})",
    r#"(?<head>://[^/\s:@"]*:)[^/\s"]+(?<tail>@)"#,
    // A token in the place of a URL's user.
    r"(?<head>https?://)[A-Za-z0-9_-]{20,}(?<tail>@)",
    r#"(?<head>--password +["']?)(?<word>[^\s"'\\\[$-][^\s"'\\]{5,})"#,
    concat!(
        // In a chart's values, `secretKey` mostly names the key of a Secret.
        r#"(?<plain>[sS]ecretKey: *["']?(?:[a-z]+[-_.])+(?:password|token|key|secret)(?:[\s"',]|\z))|"#,
        r#"(?<head>(?i-u:password|passwd|token|client-key-data|api[_-]?key|secret[_-]?(?:access[_-]?)?key|client[_-]?secret)\\?"?(?:=|: *)\\?["']?)"#,
        r#"(?<word>[^\s"'\\,\[{$][^\s"'\\,]{5,})"#,
    ),
];

/// What follows `token:` or `Bearer` in a setting or an error message, and is nobody's password.
#[rustfmt::skip]
const ORDINARY_WORDS: &[&str] = &[
    "access", "authentication", "authorization", "cannot", "connection", "context", "credentials", "denied",
    "disabled", "enabled", "expired", "failed", "forbidden", "illegal", "incorrect", "internal", "invalid",
    "malformed", "mismatch", "missing", "optional", "permission", "provided", "rejected", "request", "required",
    "resource", "revoked", "secrets", "server", "serviceaccount", "serviceaccounts", "signature", "timeout",
    "unable", "unauthorized", "unexpected", "unknown", "unsupported",
];

static REGEXES: LazyLock<[Regex; SHAPES.len()]> = LazyLock::new(|| SHAPES.map(regex));

pub fn mask(mut text: String) -> String {
    for regex in &*REGEXES {
        if let Cow::Owned(masked) = regex.replace_all(&text, replacement) {
            text = masked;
        }
    }
    text
}

fn replacement(found: &Captures) -> String {
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let word = part("word").trim_end_matches(['.', ':', ';', ')']);
    let is_ordinary = ORDINARY_WORDS.iter().any(|w| w.eq_ignore_ascii_case(word));
    if is_ordinary || found.name("plain").is_some() {
        return found[0].to_owned();
    }
    let quoted_key = [part("single"), part("double")].concat();
    let quote = quoted_key.get(..1).unwrap_or_default();
    let (head, bare, tail) = (part("head"), part("bare"), part("tail"));
    format!("{head}{bare}{quoted_key}{MASK}{quote}{tail}")
}
