//! Keys and their values in text of any syntax: ini, properties, YAML, XML, a DSN, SQL or a script.

use std::sync::LazyLock;

use regex::Regex;

use super::keys::{Hint, Place, TELLING_PARTS, regex, takes_value_after_space};

const QUOTES: [char; 2] = ['"', '\''];
/// These end a value in a query, a DSN or a list, and are part of it elsewhere.
const DELIMITERS: [char; 9] = [';', '&', ',', '"', '\'', '<', ')', '}', ']'];
/// How far from its key a value is looked for.
const MAX_LINE_BYTES: usize = 4096;

static KEY: LazyLock<Regex> =
    LazyLock::new(|| regex(&format!("[A-Za-z0-9_.-]*{TELLING_PARTS}[A-Za-z0-9_.-]*")));

/// Logins that are told by their order: a MySQL DSN, a line of `.pgpass`, and SQL's grant.
static POSITIONAL: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?m)[A-Za-z0-9_]:([^ \n]+)@(?:tcp|unix)\(",
        r"|^[A-Za-z0-9_.*-]+:(?:[0-9]{4,5}|\*):[A-Za-z0-9_*-]+:[A-Za-z_*][A-Za-z0-9_.-]*:([^ \n]+)$",
        r"|(?:IDENTIFIED BY|identified by) '([^'\n]+)'",
    ))
});

pub struct Assignment<'a> {
    pub key: &'a str,
    pub value: &'a str,
    pub hint: Hint,
}

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    Equals,
    Colon,
    Space,
}

/// Where it is unclear how far a value goes, each reading is given.
pub fn assignments(text: &str) -> Vec<Assignment<'_>> {
    let mut found = Vec::new();
    for key in KEY.find_iter(text) {
        let before = &text[text.ceil_char_boundary(key.start().saturating_sub(80))..key.start()];
        let after = &text[key.end()..text.floor_char_boundary(key.end() + MAX_LINE_BYTES)];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let (key, after) = (key.as_str(), after.lines().next().unwrap_or_default());
        let Some((separator, rest)) = separator(before, key, after) else {
            continue;
        };
        let own = Place::of(key).own;
        let readings = readings(before, key, separator, rest).into_iter();
        found.extend(readings.map(|(value, most)| Assignment {
            key,
            value,
            hint: own.min(most),
        }));
    }
    found
}

pub fn passwords_by_position(text: &str) -> impl Iterator<Item = &str> {
    let logins = POSITIONAL.captures_iter(text);
    logins.filter_map(|login| Some(login.iter().skip(1).flatten().next()?.as_str()))
}

/// What stands between the key and its value, and the line from the value on.
fn separator<'a>(before: &str, key: &str, after: &'a str) -> Option<(Separator, &'a str)> {
    let closed = after.trim_start_matches(['\\', '"', '\'', ']']);
    let (is_quoted, next) = (closed.len() < after.len(), closed.trim_start());
    let is_argument = key.starts_with('-') || before.trim_end_matches(QUOTES).ends_with('(');
    let (separator, rest) = match next.split_at_checked(1) {
        _ if next.is_empty() || next.starts_with("==") => return None,
        _ if next.starts_with("=>") || next.starts_with(":=") => (Separator::Equals, &next[2..]),
        Some(("=", rest)) => (Separator::Equals, rest),
        // In `auth-token:8080` it is a port, a tag or a part of an ID.
        Some((":", rest)) if is_quoted || rest.starts_with([' ', '\t', '"', '\'']) => {
            (Separator::Colon, rest)
        }
        Some((">", rest)) if before.ends_with('<') => (Separator::Equals, rest),
        Some((",", rest)) if is_quoted && is_argument => (Separator::Space, rest),
        _ if !is_quoted && next.len() < closed.len() && takes_value_after_space(key) => {
            (Separator::Space, next)
        }
        _ => return None,
    };
    // `PASSWORD= command` sets none.
    let is_empty = separator == Separator::Equals && next == closed && rest.starts_with(' ');
    let is_flag =
        separator == Separator::Space && rest.trim_start_matches([' ', '"']).starts_with('-');
    (!is_empty && !is_flag).then(|| (separator, rest.trim_start()))
}

/// Each with the strongest hint that its syntax supports.
fn readings<'a>(
    before: &str,
    key: &str,
    separator: Separator,
    rest: &'a str,
) -> Vec<(&'a str, Hint)> {
    if let Some(value) = quoted(rest) {
        return vec![(value, Hint::Strong)];
    }
    // The quotes may be around the key and the value together.
    let opening = before.chars().last().filter(|c| QUOTES.contains(c));
    let rest = opening.map_or(rest, |quote| rest.split(quote).next().unwrap_or(rest));
    let (word, more) = rest.split_once([' ', '\t']).unwrap_or((rest, ""));
    let is_call = |(name, _): (&str, &str)| {
        name.chars()
            .all(|c| c.is_ascii_lowercase() || "._$".contains(c))
    };
    if word.starts_with(['{', '[', '`', '|', '>'])
        || word.starts_with("${")
        || word.split_once('(').is_some_and(is_call)
    {
        return Vec::new();
    }
    let (short, tail) = word.split_at(word.find(DELIMITERS).unwrap_or(word.len()));
    let next = more.split_whitespace().next().unwrap_or_default();
    let ends_here = next.is_empty()
        || next.starts_with(['#', ';', '\\', '-', '|', '&'])
        || next.contains('=')
        || word.ends_with(DELIMITERS);
    let starts_line = opening.is_some() || matches!(before.trim(), "" | "-" | "export");
    let is_sure = match separator {
        Separator::Equals => true,
        Separator::Colon => ends_here,
        Separator::Space => key.starts_with('-') || starts_line && ends_here,
    };
    let hint = if is_sure { Hint::Strong } else { Hint::Weak };
    let mut readings = vec![(short, hint)];
    if !tail.contains(['=', '<', '"']) && !tail.trim_matches(DELIMITERS).is_empty() {
        readings.push((word.trim_end_matches(DELIMITERS), hint));
    }
    // After a shell's `NAME=value` comes a command.
    let is_variable = !key.contains(char::is_lowercase) && separator == Separator::Equals;
    if starts_line && !ends_here && separator != Separator::Space && !is_variable {
        readings.push((rest.trim_end(), Hint::Strong));
    }
    readings
}

/// What is between the quotes that `text` starts with, which may be escaped themselves.
fn quoted(text: &str) -> Option<&str> {
    let backslashes = text.len() - text.trim_start_matches('\\').len();
    let (opening, rest) = text.split_at_checked(backslashes + 1)?;
    if !opening.ends_with(QUOTES) {
        return None;
    }
    let mut closings = rest.match_indices(opening).map(|(at, _)| &rest[..at]);
    let is_escaped = |value: &&str| (value.len() - value.trim_end_matches('\\').len()) % 2 == 1;
    Some(closings.find(|it| !is_escaped(it)).unwrap_or_default())
}
